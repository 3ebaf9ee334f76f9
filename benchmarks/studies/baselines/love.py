"""LOVE: Chen, Varoquaux and Suchanek (2022), contrastive learning on corrupted words."""

from collections import defaultdict
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, scaled_dot_product_attention

from oov_vectors._util.arrays import Floats, Ints, expand
from oov_vectors.layers.blocks import Dropout, sinusoids
from oov_vectors.models.grm.network import nt_xent
from oov_vectors.models.grm.train import synonym_sets
from oov_vectors.queries import Queries
from oov_vectors.text.forms import MAX_LENGTH, fold
from oov_vectors.text.wordpieces import Wordpieces, learn_wordpieces

from ...misspelling import Misspeller
from .trained import Alphabet, TrainedBaseline

_N_PIECES = 21_257
_KEY_WIDTH = 32
_TEMPERATURE = 0.07
_SLIP, _SYNONYM = 0.28, 0.36  # the odds of each corruption
_N_NEGATIVES = 3
_REACH = 25  # hard negatives are this near in alphabetical order, read forwards or backwards


class _Network(nn.Module):
    def __init__(self, n_symbols: int, width: int) -> None:
        super().__init__()
        self.symbols = nn.Embedding(n_symbols, width, padding_idx=0)
        nn.init.normal_(self.symbols.weight[1:], std=0.1)
        self.queries_keys = nn.Linear(width, 2 * _KEY_WIDTH)
        self.positions = sinusoids(2 * MAX_LENGTH + 3, width)
        self.after_positions = nn.Linear(width, width)
        self.merge = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.LayerNorm(width), Dropout(0.1)
        )

    def forward(self, symbols: Tensor) -> Tensor:
        """:param symbols: 0 pads. Shape ``(n_words, longest)``."""
        visible, values = symbols > 0, self.symbols(symbols)

        def attend(queries: Tensor, keys: Tensor) -> Tensor:
            scale = keys.shape[-1] ** -0.25
            mask = visible[:, None]
            return scaled_dot_product_attention(queries, keys, values, mask, scale=scale)[visible]

        by_content = attend(*self.queries_keys(values).relu().chunk(2, 2))
        positions = self.positions[: symbols.shape[1]].expand_as(values)
        by_position = self.after_positions(attend(positions, positions)).relu()
        merged = self.merge(torch.cat([by_content, by_position], 1))
        return normalize(values.sum(1).index_add(0, visible.nonzero()[:, 0], merged))


class Love(TrainedBaseline):
    name: ClassVar[str] = "love"
    is_contrastive: ClassVar[bool] = True

    def build(self) -> nn.Module:
        forms = self.lexicon.forms
        self.alphabet, self.misspeller = Alphabet(self.lexicon), Misspeller(forms[:10_000])
        self.wordpieces = Wordpieces(
            learn_wordpieces(dict.fromkeys(forms, 1), _N_PIECES), split_whole_words=False
        )
        self.orders = np.stack([np.argsort(forms), np.argsort([form[::-1] for form in forms])])
        self.places = self.orders.argsort(1)
        synonyms = defaultdict(set)
        for words in synonym_sets(self.data.synonyms, self.data.lang):
            known = {form for form in map(fold, words) if form in self.lexicon.ids}
            for form in known:
                synonyms[form] |= known - {form}
        self.synonyms_of = {form: sorted(others) for form, others in synonyms.items() if others}
        return _Network(len(self.alphabet) + len(self.wordpieces.pieces) + 1, self.lexicon.width)

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> Ints:
        """The marked characters, then the wordpieces and a last mark."""
        last_mark = len(self.wordpieces.pieces)
        pieces = [[*self.wordpieces.split(word), last_mark] for word in queries.forms]
        sizes, starts = np.array([len(row) for row in pieces]), queries.lengths + 2
        characters = self.alphabet.encode(queries)
        symbols = np.pad(characters, [(0, 0), (0, (starts + sizes).max() - characters.shape[1])])
        words, places = expand(sizes)
        symbols[words, starts[words] + places] = np.concatenate(pieces) + len(self.alphabet)
        return symbols

    def make_batch(self, ids: Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """A quarter of the words stay, and their hard negatives take the others' places."""
        anchors = ids[: len(ids) // (_N_NEGATIVES + 1) + 1]
        shape = (_N_NEGATIVES, len(anchors))
        directions, steps = rng.integers(2, size=shape), rng.integers(-_REACH, _REACH + 1, shape)
        places = (self.places[directions, anchors] + steps) % len(self.lexicon)
        ids = np.union1d(anchors, self.orders[directions, places])
        words = [self._corrupt(self.lexicon.forms[word], rng) for word in ids.tolist()]
        return self.inputs(Queries.of(words)), self.lexicon.centred(ids)

    def _corrupt(self, form: str, rng: np.random.Generator) -> str:
        draw = rng.random()
        if draw < _SLIP and len(form) > 1:
            return self.misspeller.misspell([form], rng)[0]
        if draw > 1 - _SYNONYM and (synonyms := self.synonyms_of.get(form)):
            return synonyms[rng.integers(len(synonyms))]
        return form

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return nt_xent(outputs, targets, _TEMPERATURE)
