"""Rough kinds of word, told apart by spelling alone."""

from ..tables.lexicon import Lexicon

KINDS = (
    "a known word plus an ending",
    "known words joined",
    "a common word, less or plus a letter",
    "with digits",
    "other",
)
_MIN_PART = 4
_MAX_ENDING = 3
_MAX_LENGTH = 100  # a form's deletions take memory by the square of its length


class Kinds:
    """Sorts words into :data:`KINDS`, by how they relate to a lexicon's commoner words."""

    def __init__(self, lexicon: Lexicon) -> None:
        common = lexicon.forms[: max(len(lexicon) // 5, 5000)]
        self._common = {form for form in common if _MIN_PART <= len(form) <= _MAX_LENGTH}
        self._shortened = {short for form in self._common for short in _deletions(form)}

    def of(self, form: str) -> str:
        ending, joined, slip, digits, other = KINDS
        if len(form) > _MAX_LENGTH:
            return other
        cuts = [cut for cut in range(len(form)) if form[:cut] in self._common]
        if any(character.isdigit() for character in form):
            return digits
        if any(form[cut:].lstrip("-_./ ") in self._common for cut in cuts) or "-" in form[1:-1]:
            return joined
        if cuts and len(form) - cuts[-1] <= _MAX_ENDING:
            return ending
        is_near = form in self._shortened or not self._common.isdisjoint(_deletions(form))
        return slip if is_near and len(form) > _MIN_PART else other


def _deletions(form: str) -> list[str]:
    return [form[:cut] + form[cut + 1 :] for cut in range(len(form))]
