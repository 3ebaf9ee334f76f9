"""How much of a text a table knows."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from ..errors import InputError
from ..tables.table import Table
from ..tables.variants import Variants


def measure_coverage(
    table: Table, sentences: Iterable[list[str]], top: int, lang: str | None = None
) -> dict[str, Any]:
    """Count tokens and types: all, the unknown, and those of the unknown that are variants."""
    counts = Counter(chain.from_iterable(sentences))
    if not counts:
        raise InputError("The corpus is empty. Give files of running text.")
    key_for = Variants(table, lang or table.lang).key_for
    unknown = Counter({word: count for word, count in counts.items() if word not in table})
    variants = Counter({word: count for word, count in unknown.items() if key_for(word)})
    groups = {"total": counts, "unknown": unknown, "variants": variants}
    return {
        "tokens": {name: group.total() for name, group in groups.items()},
        "types": {name: len(group) for name, group in groups.items()},
        "commonest": [{"word": w, "count": n} for w, n in (unknown - variants).most_common(top)],
    }
