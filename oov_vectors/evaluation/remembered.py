"""The part of the report that tells what was learnt from the user's documents."""

from itertools import islice
from typing import Any

from ..imputer import Imputer

_N_SHOWN = 30
_N_NEIGHBOURS = 5


def describe_memory(imputer: Imputer) -> dict[str, Any]:
    """Coverage before and after, the commonest new words, and those that were read as typos."""
    terms, (n_words, n_known, n_remembered) = imputer.terms, imputer.memory.coverage.tolist()
    words = list(islice((w for w in terms if not terms[w].correction), _N_SHOWN))
    typos = [word for word in terms if terms[word].correction]
    near = imputer.nearest(words, topn=_N_NEIGHBOURS) if words else []
    return {
        "documents": imputer.memory.usage.n_documents,
        "words": n_words,
        "coverage": [n_known / n_words, (n_known + n_remembered) / n_words] if n_words else None,
        "n_terms": len(terms),
        "n_typos": len(typos),
        "terms": [
            {"word": word, **terms[word]._asdict(), "neighbours": [other.text for other in others]}
            for word, others in zip(words, near, strict=True)
        ],
        "typos": [{"word": word, **terms[word]._asdict()} for word in typos[:_N_SHOWN]],
    }
