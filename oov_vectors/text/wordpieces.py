"""Wordpieces: learnt from a table's keys or listed, and matched greedily, longest first."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..io.files import read_lines
from .forms import fold

CONTINUES = "##"
_START = "\U0010fffd"  # a private-use character stands for the start of a word while learning
_CHUNK = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u205e]+|\S")  # punctuation stands alone
_MAX_PIECE = 24
_MAX_COUNT = 10_000
_SPECIAL = re.compile(r"\[\w+\]")  # such as [UNK] and [unused7]


def learn_wordpieces(counts: Mapping[str, int], n_pieces: int) -> list[str]:
    """About ``n_pieces`` pieces; those that continue a word begin with ``##``.

    :param counts: Of folded words. The commoner a word, the likelier it is to stay whole.
    """
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    # The library's own WordPiece trainer breaks ties by hash order, so that no two runs agree.
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(vocab_size=n_pieces, min_frequency=2, show_progress=False)
    chunks = (
        f"{_START}{chunk} " * min(count, _MAX_COUNT)
        for form, count in counts.items()
        for chunk in _CHUNK.findall(form.encode(errors="ignore").decode())
    )
    tokenizer.train_from_iterator(chunks, trainer)
    learnt = [token for token in tokenizer.get_vocab() if token != _START]
    pieces = {token[1:] if token[0] == _START else CONTINUES + token for token in learnt}
    return sorted(pieces | {token for token in learnt if len(token) == 1})


def read_wordpieces(path: Path) -> list[str]:
    """The folded pieces of a file like BERT's ``vocab.txt``. What follows a piece is ignored."""
    firsts = (line.split()[0] for line in read_lines(path, option=None) if line.split())
    pieces = sorted({fold(piece) for piece in firsts if not _SPECIAL.fullmatch(piece)})
    if not any(piece.startswith(CONTINUES) and piece != CONTINUES for piece in pieces):
        raise InputError(
            f"No line of {path} begins with {CONTINUES}. Give a wordpiece on each line, with "
            f"{CONTINUES} before those that continue a word, as in BERT's vocab.txt."
        )
    return pieces


class Wordpieces:
    """Cuts words into pieces, which are numbered by their place in ``pieces``.

    :param split_whole_words: Never give a word as its own single piece.
    """

    def __init__(self, pieces: list[str], *, split_whole_words: bool) -> None:
        self.pieces, self.split_whole_words = pieces, split_whole_words
        self._first = {piece: number for number, piece in enumerate(pieces)}
        self._later = {
            piece.removeprefix(CONTINUES): number
            for piece, number in self._first.items()
            if piece.startswith(CONTINUES)
        }

    def split(self, form: str) -> list[int]:
        """A folded word's pieces. A character that no piece covers is passed over."""
        longest = min(len(form) - self.split_whole_words, _MAX_PIECE)
        numbers = []
        for chunk in _CHUNK.findall(form):
            start, known = 0, self._first
            while start < len(chunk):
                stop = min(len(chunk), start + longest)
                while stop > start and chunk[start:stop] not in known:
                    stop -= 1
                if stop > start:
                    numbers.append(known[chunk[start:stop]])
                start, known = max(stop, start + 1), self._later
        return numbers
