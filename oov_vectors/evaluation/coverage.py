"""How much of a text a table or a model knows."""

from collections import Counter
from collections.abc import Container
from typing import Any

from ..corpus.documents import Corpus
from ..corpus.parts import Part
from ..errors import InputError
from ..tables.ranking import ranked_keys
from ..tables.table import Table
from ..tables.variants import Variants
from ..text.forms import fold
from ..text.word_index import WordIndex, fold_all


def measure_coverage(
    table: Table,
    corpus: Corpus,
    top: int,
    lang: str | None = None,
    terms: Container[str] | None = None,
) -> dict[str, Any]:
    """Count tokens and types: all, the unknown, the variants among them, and those that share rows.

    :param terms: A model's remembered words, which are counted apart, and not as unknown.
    """
    lang = lang or table.lang
    if not (counts := count_tokens(corpus, table, lang or "en")):
        raise InputError("The corpus is empty. Give files of running text.")
    key_for = Variants(table, lang).key_for
    unknown = Counter({word: count for word, count in counts.items() if word not in table})
    remembered = Counter({word: n for word, n in unknown.items() if terms and word in terms})
    unknown -= remembered
    variants = Counter({word: count for word, count in unknown.items() if key_for(word)})
    shared = _with_shared_rows(counts, table, lang)
    groups = {"total": counts, "unknown": unknown, "variants": variants, "shared": shared}
    if terms is not None:
        groups["remembered"] = remembered
    return {
        "tokens": {name: group.total() for name, group in groups.items()},
        "types": {name: len(group) for name, group in groups.items()},
        "commonest": [{"word": w, "count": n} for w, n in (unknown - variants).most_common(top)],
    }


def count_tokens(corpus: Corpus, table: Table, lang: str) -> Counter[str]:
    keys = map(table.keys.__getitem__, table.commonest_first().tolist())
    ranks = WordIndex(list(dict.fromkeys(fold_all(keys))))  # a small table cannot make a lexicon
    total = Counter[str]()
    for counts in corpus.map(_counts, lang=lang, label="Counting words", ranks=ranks):
        total.update(counts)
    return total


def _with_shared_rows(counts: Counter[str], table: Table, lang: str | None) -> Counter[str]:
    """The keys whose row is a commoner word's, as most of a pruned table's are."""
    rarest_first = ranked_keys(table, lang)[0][::-1].tolist()
    owners = {table.key_rows[key]: table.keys[key] for key in rarest_first}
    rows = {word: table.key_rows[table.index[word]] for word in counts if word in table}
    shared = (word for word, row in rows.items() if fold(owners.get(row, word)) != fold(word))
    return Counter({word: counts[word] for word in shared})


def _counts(part: Part) -> Counter[str]:
    return Counter({w: n for w, n in zip(part.words, part.counts().tolist(), strict=True) if n})
