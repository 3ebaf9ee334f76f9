"""Tables whose keys are not bare words."""

import re
from collections import Counter
from collections.abc import Sequence

from .._util.wording import quoted

_AFFIXES = {
    "begin with a prefix": re.compile(r"^/?(?:[A-Za-z]+[/:|])+|^[A-Za-z]+_"),
    "end in a suffix": re.compile(r"[_|/#@][A-Za-z]{1,10}$"),
}
_SAMPLE_SIZE = 2000
_KEYS_PER_AFFIX = 10  # at least; the first words of phrases vary far more
_MIN_SHARE = 0.8


def key_convention(keys: Sequence[str]) -> str | None:
    """A sentence on the affix that most keys have, as in ``/c/en/cat`` or ``cat_NOUN``, if any."""
    sample = keys[:: len(keys) // _SAMPLE_SIZE + 1]
    for position, pattern in _AFFIXES.items():
        affixes = Counter(match[0] for key in sample if (match := pattern.search(key)))
        usual = affixes.most_common(len(sample) // _KEYS_PER_AFFIX)
        if sum(count for _, count in usual) > _MIN_SHARE * len(sample):
            return (
                f"The table's keys {position} such as {quoted(usual[0][0])}, so plain words do "
                "not match them. Remove it from the keys, or add it to your words and tokens."
            )
    return None
