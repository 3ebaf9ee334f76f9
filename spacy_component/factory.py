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
)
def make_imputer(
    nlp: Language,
    name: str,
    model: str | None = None,
    use_context: bool = True,
    pool_occurrences: bool = False,
    min_confidence: float = 0.0,
    feed_models: bool = False,
    correct_typos: bool = True,
    feed_corrections: bool = False,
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
