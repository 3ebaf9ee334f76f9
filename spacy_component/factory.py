"""The factories. spaCy imports this module for every pipeline, so it imports the rest on demand."""

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model


@Language.factory(
    "oov_imputer",
    assigns=[
        "token.vector",
        "token._.is_imputed",
        "token._.vector_confidence",
        "token._.correction",
    ],
    default_config={
        "model": None,
        "use_context": True,
        "pool_occurrences": False,
        "min_confidence": 0.0,
        "feed_models": False,
        "correct_typos": True,
        "feed_corrections": False,
    },
)
def make_imputer(
    nlp: Language,
    name: str,
    model: str | None,
    use_context: bool,
    pool_occurrences: bool,
    min_confidence: float,
    feed_models: bool,
    correct_typos: bool,
    feed_corrections: bool,
) -> Pipe:
    """Give unknown tokens vectors. :class:`.component.OovImputer` describes the settings."""
    from .component import OovImputer

    settings = use_context, pool_occurrences, min_confidence, feed_models
    return OovImputer(nlp, name, model, *settings, correct_typos, feed_corrections)


@Language.factory(
    "oov_crf_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_crf_ner(nlp: Language, name: str, model: Model) -> Pipe:  # type: ignore[type-arg]
    """Find entities with a CRF. ``model`` is an ``oov_vectors.CRF.v1``."""
    from .taggers.recognizer import CrfRecognizer

    return CrfRecognizer(nlp.vocab, model, name)
