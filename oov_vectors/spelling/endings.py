"""The endings with which a table's language makes one word of another."""

from collections import Counter

from ..tables.lexicon import Lexicon

_SAMPLE_SIZE = 3000
_USUAL = 0.004  # of the sample
_LONGEST_ENDING, _SHORTEST_STEM = 3, 4


class Endings:
    def __init__(self, lexicon: Lexicon) -> None:
        self._ids, common = lexicon.ids, set(lexicon.forms[:_SAMPLE_SIZE])
        counts = Counter(
            form[cut:]
            for form in common
            for cut in range(max(len(form) - _LONGEST_ENDING, _SHORTEST_STEM), len(form))
            if form[:cut] in common
        )
        self._usual = tuple(end for end, count in counts.items() if count > _USUAL * len(common))

    def differ_by_one(self, form: str, other: str) -> bool:
        """Whether one of the two is the other with a usual ending."""
        stem, longer = (form, other) if len(form) < len(other) else (other, form)
        return longer.startswith(stem) and longer[len(stem) :] in self._usual

    def is_inflected(self, form: str) -> bool:
        """Whether it is a word of the table's commoner half with a usual ending."""
        if not form.endswith(self._usual):
            return False
        limit = len(self._ids) // 2
        stems = (form.removesuffix(end) for end in self._usual if form.endswith(end))
        return any(len(s) >= _SHORTEST_STEM and self._ids.get(s, limit) < limit for s in stems)
