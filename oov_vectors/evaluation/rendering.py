"""The report as a self-contained page, with what was learnt from the user's documents."""

from itertools import islice
from typing import Any

import numpy as np

from ..memory.occurrences import may_be_term
from ..persistence.formats import Fitted
from ..prediction.nearest import nearest_words

_N_SHOWN = 30
_N_NEIGHBOURS = 5


def render_report(imputer: Fitted, before: Fitted | None = None) -> str:
    """:param before: The words that it lacks are marked, and the commonest of them are shown."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    optional = dict.fromkeys(("by_contexts", "examples", "graph", "training"))
    page = templates.get_template("report.html.jinja")
    return page.render(optional | imputer.report, memory=_describe_memory(imputer, before))


def _describe_memory(imputer: Fitted, before: Fitted | None) -> dict[str, Any]:
    """Coverage before and after, the commonest new words, and those that were read as typos."""
    terms, (n_words, n_known, n_remembered) = imputer.terms, imputer.memory.coverage.tolist()
    new = {word for word in terms if word not in before.terms} if before and before.terms else set()

    def shown(words: list[str]) -> list[str]:
        newest = islice(filter(new.__contains__, words), _N_SHOWN)
        return list(dict.fromkeys([*words[:_N_SHOWN], *newest]))

    words = shown([word for word in terms if not terms[word].correction])
    typos = [word for word in terms if terms[word].correction]
    vectors = imputer.predictor.run(words).vectors
    near = nearest_words(words, vectors, imputer.predictor, _N_NEIGHBOURS, None) if words else []
    return {
        "documents": imputer.memory.usage.n_documents,
        "words": n_words,
        "coverage": [n_known / n_words, (n_known + n_remembered) / n_words] if n_words else None,
        "sharing": _n_sharing(imputer) / max(n_words, 1),
        "new": new,
        "n_terms": len(terms),
        "n_typos": len(typos),
        "terms": [
            {"word": word, **terms[word]._asdict(), "neighbours": [other.text for other in others]}
            for word, others in zip(words, near, strict=True)
        ],
        "typos": [{"word": word, **terms[word]._asdict()} for word in shown(typos)],
    }


def _n_sharing(imputer: Fitted) -> int:
    """The documents' words whose row is a commoner word's, as in a pruned table."""
    lexicon, counts = imputer.lexicon, imputer.predictor.vocabulary.counts
    used = np.setdiff1d(np.flatnonzero(counts[: len(lexicon)]), lexicon.row_owners).tolist()
    return sum(int(counts[n]) for n in used if may_be_term(lexicon.words[n]))
