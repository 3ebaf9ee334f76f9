"""The remembered words as users see them."""

from collections.abc import Iterator, Mapping

from ..results import Term
from .predictor import Predictor


class Remembered(Mapping[str, Term]):
    """Commonest first. Each is also found as it may be written otherwise."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, self._terms = predictor, predictor.vocabulary.terms

    def __getitem__(self, word: str) -> Term:
        if word not in self:
            raise KeyError(word)
        terms, n = self._terms, self._terms.number(word)
        count, confidence = int(terms.counts[n]), float(terms.confidences[n])
        return Term(count, confidence, terms.definitions[n], self._predictor.term_corrections[n])

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._terms.number(word) >= 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms.words)

    def __len__(self) -> int:
        return len(self._terms)

    def __repr__(self) -> str:
        return f"<Terms: {len(self):,} remembered words>"
