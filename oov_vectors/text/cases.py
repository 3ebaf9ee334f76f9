"""Capitals and small letters."""

from difflib import SequenceMatcher

DOTLESS_I_LANGUAGES = ("tr", "az")


def lower_case(word: str, lang: str | None) -> str:
    if lang in DOTLESS_I_LANGUAGES:
        # Tables that were lower-cased without those rules have a second dot on the i.
        word = word.replace("İ", "i").replace("i\u0307", "i").replace("I", "ı")
    return word.lower()


def upper_case(word: str, lang: str | None) -> str:
    return (word.replace("i", "İ") if lang in DOTLESS_I_LANGUAGES else word).upper()


def in_case_of(typo: str, word: str, lang: str | None = None) -> str:
    """The word with the capitals that the writer gave its misspelling: *iPhoen* gives *iPhone*."""
    if typo.isupper() and len(typo) > 1:
        return upper_case(word, lang)
    if any(map(str.isupper, typo[1:])):
        letters = lower_case(word, lang)
        pairs = zip(letters, _capitals(typo, letters), strict=True)
        return "".join(upper_case(c, lang) if is_capital else c for c, is_capital in pairs)
    if not typo[:1].isupper():
        return lower_case(word, lang)
    # One capital may only begin a sentence, so a key such as YouTube keeps its own.
    return upper_case(word[:1], lang) + word[1:] if word.islower() else word


def _capitals(typo: str, letters: str) -> list[bool]:
    """Whether each of the letters is a capital in the typo, or is missing between two."""
    typed = [character.lower()[0] for character in typo]
    edits = SequenceMatcher(None, typed, letters, autojunk=False).get_opcodes()
    moved = {typed[n]: typo[n] for edit, a, b, *_ in edits if edit != "equal" for n in range(a, b)}
    capitals = []
    for edit, start, stop, first, last in edits:
        around = typo[max(start - 1, 0) : start + 1]
        for n, letter in enumerate(letters[first:last], start):
            in_place = typo[n] if n < stop else around
            sources = in_place if edit == "equal" else moved.get(letter, in_place)
            capitals.append(sources.isupper())
    return capitals
