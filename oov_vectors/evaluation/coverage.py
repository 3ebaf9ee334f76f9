"""How much of a text a table or a model knows."""

from collections import Counter
from collections.abc import Container
from typing import Any

from ..corpus.documents import Corpus
from ..corpus.parts import Part
from ..errors import InputError
from ..tables.table import Table
from ..tables.variants import Variants
from ..text.word_index import WordIndex, fold_all


def measure_coverage(
    table: Table,
    corpus: Corpus,
    top: int,
    lang: str | None = None,
    terms: Container[str] | None = None,
) -> dict[str, Any]:
    """Count tokens and types: all, the unknown, and those of the unknown that are variants.

    :param terms: A model's remembered words, which are counted apart, and not as unknown.
    """
    lang = lang or table.lang
    counts = corpus.map_reduce(
        _counts, _added, lang=lang or "en", label="Reading the corpus", ranks=_ranks(table)
    )
    if not counts:
        raise InputError("The corpus is empty. Give files of running text.")
    key_for = Variants(table, lang).key_for
    unknown = Counter({word: count for word, count in counts.items() if word not in table})
    remembered = Counter({word: n for word, n in unknown.items() if terms and word in terms})
    unknown -= remembered
    variants = Counter({word: count for word, count in unknown.items() if key_for(word)})
    groups = {"total": counts, "unknown": unknown, "variants": variants}
    if terms is not None:
        groups["remembered"] = remembered
    return {
        "tokens": {name: group.total() for name, group in groups.items()},
        "types": {name: len(group) for name, group in groups.items()},
        "commonest": [{"word": w, "count": n} for w, n in (unknown - variants).most_common(top)],
    }


def _counts(part: Part) -> Counter[str]:
    return Counter({w: n for w, n in zip(part.words, part.counts().tolist(), strict=True) if n})


def _added(total: Counter[str], counts: Counter[str]) -> Counter[str]:
    total.update(counts)
    return total


def _ranks(table: Table) -> WordIndex:
    """As a lexicon has them, which a small table cannot make."""
    keys = map(table.keys.__getitem__, table.commonest_first().tolist())
    return WordIndex(list(dict.fromkeys(fold_all(keys))))
