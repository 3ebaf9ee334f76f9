"""A trained pipeline's task, and its labels for a file of raw text."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from oov_vectors.corpus.wrapping import paragraphs
from oov_vectors.errors import InputError, ModelError
from oov_vectors.io.files import read_lines
from oov_vectors.tables.spacy import table_from_vocab

from ..labelled.corpora import Task

_BATCH_SIZE = 64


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


def label_file(nlp: Language, path: Path, *, encoding: str | None, by_line: bool) -> Iterator[Doc]:
    """A doc for each line, or for each paragraph where prose was wrapped to a width."""
    texts: Iterable[str] = read_lines(path, encoding=encoding)
    if not by_line:
        ranks = table_from_vocab(nlp.vocab).index if nlp.vocab.vectors.n_keys > 0 else {}
        texts = paragraphs(texts, ranks)
    checked = (_within_limit(nlp, path, text) for text in texts if text.strip())
    return nlp.pipe(checked, batch_size=_BATCH_SIZE)


def as_rows(doc: Doc, task: Task) -> list[list[str]]:
    """The lines of a file that training can read, each as its fields."""
    if task is Task.CLASSES:
        return [[" ".join(doc.text.split()), class_of(doc)]]
    return [*([token.text, tag_of(token, task)] for token in doc if not token.is_space), []]


def as_record(doc: Doc, task: Task) -> dict[str, Any]:
    """The text with its class, or with the characters that each label covers."""
    if task is Task.CLASSES:
        return {"text": doc.text, "label": class_of(doc), "scores": doc.cats}
    if task is Task.ENTITIES:
        found = [(entity.text, entity.start_char, entity.label_) for entity in doc.ents]
    else:
        found = [(token.text, token.idx, token.tag_) for token in doc if not token.is_space]
    spans = [
        {"text": text, "start": start, "end": start + len(text), "label": label}
        for text, start, label in found
    ]
    return {"text": doc.text, task.value: spans}


def _within_limit(nlp: Language, path: Path, text: str) -> str:
    if len(text) > nlp.max_length:
        raise InputError(
            f"{path} has a text of {len(text):,} characters, over the limit of "
            f"{nlp.max_length:,}. Break it into paragraphs, with blank lines between them."
        )
    return text
