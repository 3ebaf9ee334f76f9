"""What a pipeline was trained to label, and where a doc keeps those labels."""

from spacy.language import Language
from spacy.tokens import Doc, Token

from oov_vectors.errors import ModelError

from ..labelled.corpora import Task


def task_of(nlp: Language) -> Task:
    task = nlp.config.interpolate()["corpora"].get("task")
    if task not in set(Task):
        raise ModelError(
            "This pipeline was not trained from a config of `oov-vectors tagger`, so its task is "
            "unknown. Use `spacy evaluate` or `spacy apply`."
        )
    return Task(task)


def class_of(doc: Doc) -> str:
    return max(doc.cats, key=doc.cats.__getitem__, default="")


def tag_of(token: Token, task: Task) -> str:
    """Entities are given in IOB2."""
    if task is Task.TAGS:
        return token.tag_
    return f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else token.ent_iob_
