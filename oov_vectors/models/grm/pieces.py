"""GRM's wordpieces, and their skip-gram vectors."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..._util.arrays import Floats
from ...errors import InputError
from ...tables.lexicon import Lexicon
from ...text.forms import clip, fold
from ...text.wordpieces import Wordpieces, learn_wordpieces
from ...training.splits import TrainingData
from .settings import GrmSettings

_EPOCHS = 3
_CACHED_TOKENS = 500_000


def choose_pieces(data: TrainingData, settings: GrmSettings) -> list[str]:
    """The user's, or else learnt from the keys."""
    if data.pieces is not None:
        return data.pieces
    counts = dict.fromkeys(data.lexicon.forms, 1)
    if data.text and settings.piece_vectors == "skipgram":
        # As in the paper's list, a common word is then one piece, with a vector of its own.
        seen = Counter(chain.from_iterable(_sentences(data.text)))
        counts = {form: seen[form] + 1 for form in counts}
    return learn_wordpieces(counts, settings.n_pieces)


def train_piece_vectors(
    wordpieces: Wordpieces, text: Path, lexicon: Lexicon, settings: GrmSettings, seed: int
) -> Floats:
    """Skip-gram on the text cut into pieces, less the words that are held out of the lexicon.

    :returns: Centred and scaled as the lexicon's vectors are; zeros for a piece that occurs under
        five times. Shape ``(n_pieces, piece_width)``.
    """
    from gensim.models import Word2Vec

    width = min(settings.piece_width or lexicon.width, lexicon.width)
    held_out = set(map(fold, lexicon.table.keys)) - lexicon.ids.keys()

    @lru_cache(_CACHED_TOKENS)
    def numbers(form: str) -> str:
        return "" if form in held_out else " ".join(map(str, wordpieces.split(clip(form))))

    with TemporaryDirectory() as folder:
        with (cut := Path(folder, "pieces.txt")).open("w", encoding="ascii") as file:
            file.writelines(" ".join(map(numbers, forms)) + "\n" for forms in _sentences(text))
        # With more workers, no two runs agree.
        model = Word2Vec(sg=1, vector_size=width, workers=1, seed=seed % 2**32)
        model.build_vocab(corpus_file=str(cut))
        if len(model.wv) < 2:
            raise InputError("The corpus is too short to train piece vectors. Give more, or none.")
        model.train(corpus_file=str(cut), total_words=model.corpus_total_words, epochs=_EPOCHS)
    trained = model.wv.vectors - model.wv.vectors.mean(0)
    vectors = np.zeros((len(wordpieces.pieces), width), np.float32)
    vectors[list(map(int, model.wv.index_to_key))] = trained / (trained.std() * width**0.5)
    return vectors


def _sentences(text: Path) -> Iterator[list[str]]:
    with text.open(encoding="utf-8") as file:
        yield from map(str.split, file)
