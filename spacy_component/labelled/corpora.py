"""Labelled files as spaCy's docs and examples."""

import random
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from oov_vectors._util.wording import counted
from oov_vectors.corpus.files import read_doc_bin
from oov_vectors.errors import InputError, SettingsError
from oov_vectors.io.folders import is_clutter, report_skipped

from .classified import read_classified
from .rows import Layout
from .tagged import entity_spans, read_tagged

_HOLD_OUT_ONE_IN = 10


class Task(StrEnum):
    ENTITIES = "entities"
    TAGS = "tags"
    CLASSES = "classes"


def labelled_corpora(
    task: str,
    train: str | None,
    dev: str | None = None,
    encoding: str | None = None,
    text_column: int | None = None,
    label_column: int | None = None,
) -> dict[str, Callable[[Language], list[Example]]]:
    """A config's ``[corpora]``. Without ``dev``, a fixed tenth of ``train`` is held out."""
    if task not in set(Task):
        raise SettingsError(f"There is no task {task!r}. Choose from {', '.join(Task)}.")
    layout = Layout(encoding, text_column, label_column)

    @lru_cache(maxsize=2)  # spaCy asks again at each evaluation
    def read(path: str | None, nlp: Language) -> list[Example]:
        if path is None:
            raise SettingsError("No training data is set. Pass --paths.train FILE.")
        docs = read_docs(Path(path), Task(task), nlp, layout)
        if path == train and task == Task.CLASSES and len(docs[0].cats) == 1:
            raise InputError(f"{path} has only one class. Check its label column.")
        return [Example(unlabelled(doc), doc) for doc in docs]

    def split(nlp: Language) -> tuple[list[Example], list[Example]]:
        examples = list(read(train, nlp))
        if (n_held_out := len(examples) // _HOLD_OUT_ONE_IN) == 0:
            raise InputError(
                f"{train} has {counted(len(examples), 'example')}, too few to hold any out. "
                "Give development data too, and check for blank lines between sentences."
            )
        random.Random(0).shuffle(examples)
        return examples[n_held_out:], examples[:n_held_out]

    if dev is None:
        return {"train": lambda nlp: split(nlp)[0], "dev": lambda nlp: split(nlp)[1]}
    return {"train": lambda nlp: list(read(train, nlp)), "dev": lambda nlp: list(read(dev, nlp))}


def read_docs(path: Path, task: Task, nlp: Language, layout: Layout) -> list[Doc]:
    """A doc with gold annotation for each sentence or text of a file or folder."""
    if doc_bins := _doc_bins_at(path):
        docs = [doc for file in doc_bins for doc in read_doc_bin(file, nlp.vocab) if len(doc)]
    elif task is Task.CLASSES:
        docs = list(_classified_docs(path, nlp, layout))
    else:
        docs = list(_tagged_docs(path, task, nlp, layout))
    if not any(_has_labels(doc, task) for doc in docs):
        raise InputError(f"{path} holds no {task}. Check the file, and that the config suits it.")
    return docs


def unlabelled(doc: Doc) -> Doc:
    """The same tokens with no annotation, so that a tokeniser's errors are not a tagger's."""
    return Doc(doc.vocab, words=[t.text for t in doc], spaces=[bool(t.whitespace_) for t in doc])


def _doc_bins_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix == ".spacy" else []
    if files := [file for file in sorted(path.glob("*.spacy")) if not is_clutter(file)]:
        report_skipped(path, sorted(set(path.iterdir()).difference(files)), "what is not a DocBin")
    return files


def _classified_docs(path: Path, nlp: Language, layout: Layout) -> Iterator[Doc]:
    texts = read_classified(path, layout)
    classes = sorted({label for _, label in texts})
    for text, label in texts:
        doc = nlp.make_doc(text)
        doc.cats = {name: float(name == label) for name in classes}
        yield doc


def _tagged_docs(path: Path, task: Task, nlp: Language, layout: Layout) -> Iterator[Doc]:
    for sentence in read_tagged(path, layout):
        tags = [token.tag for token in sentence] if task is Task.TAGS else None
        doc = Doc(nlp.vocab, words=[token.word for token in sentence], tags=tags)
        if task is Task.ENTITIES:
            doc.set_ents([Span(doc, *span) for span in entity_spans(path, sentence)])
        yield doc


def _has_labels(doc: Doc, task: Task) -> bool:
    if task is Task.CLASSES:
        return bool(doc.cats)
    return doc.has_annotation("TAG" if task is Task.TAGS else "ENT_IOB")
