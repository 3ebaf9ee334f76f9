"""An entity recogniser that decodes BILUO tags with a CRF."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example, biluo_tags_to_spans, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Floats2d

from oov_vectors._util.arrays import Bools, Floats
from oov_vectors.errors import InputError

from . import crf


class CrfRecognizer(TrainablePipe):  # type: ignore[misc]  # spaCy ships no stub for it
    """Sets ``doc.ents``, keeping any entities that are already there.

    Its model returns each token's emissions and holds the parameter ``transitions``.
    """

    def __init__(self, vocab: Vocab, model: Model[list[Doc], list[Floats2d]], name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, list[str]] = {"labels": []}
        self.scorer = get_ner_prf

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types."""
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    @property
    def tags(self) -> list[str]:
        """The tag of each column of the emissions."""
        return ["O", *(f"{part}-{label}" for label in self.labels for part in "BILU")]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        """Take the entity types from ``labels`` or else the examples, and size the model."""
        validate_get_examples(get_examples, "CrfRecognizer.initialize")
        labels = labels or sorted({ent.label_ for eg in get_examples() for ent in eg.y.ents})
        if not labels:
            raise InputError("The training data holds no entities. Check its tag column.")
        self.cfg["labels"] = list(labels)
        docs = [example.predicted for example in islice(get_examples(), 10)]
        shapes = [self.model.ops.alloc2f(len(doc), len(self.tags)) for doc in docs]
        self.model.initialize(X=docs, Y=shapes)

    def predict(self, docs: Sequence[Doc]) -> list[list[str]]:
        """The best legal tag sequence for each doc. No entity begins or ends in whitespace."""
        found = [["O"] * len(doc) for doc in docs]
        filled = [number for number, doc in enumerate(docs) if len(doc)]
        scores = self.model.predict([docs[number] for number in filled]) if filled else []
        runs = [
            (number, words, self.model.ops.to_numpy(emissions)[words])
            for number, emissions in zip(filled, scores, strict=True)
            for words in _words_by_paragraph(docs[number])
        ]
        paths = crf.best_paths([run[2] for run in runs], self._transitions()) if runs else []
        names = self.tags
        for (number, words, _), path in zip(runs, paths, strict=True):
            for word, following, column in zip(words, [*words[1:], None], path, strict=True):
                found[number][word] = tag = names[column]
                if following and tag[0] in "BI":
                    found[number][word + 1 : following] = [f"I{tag[1:]}"] * (following - word - 1)
        return found

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[str]]) -> None:
        for doc, tags in zip(docs, predictions, strict=True):
            found = biluo_tags_to_spans(doc, tags)
            free = [span for span in found if not any(token.ent_type for token in span)]
            doc.set_ents([*doc.ents, *free])

    def get_loss(
        self, examples: Sequence[Example], scores: list[Floats2d]
    ) -> tuple[float, list[Floats2d]]:
        """The loss and the emissions' gradient. The transitions' gradient goes to the model."""
        ops: Any = self.model.ops
        loss = crf.negative_log_likelihood(
            [ops.to_numpy(emissions) for emissions in scores if len(emissions)],
            self._transitions(),
            [self._gold(example) for example in examples if len(example)],
        )
        self.model.inc_grad("transitions", ops.asarray_f(loss.d_transitions))
        gradients = map(ops.asarray_f, loss.d_emissions)
        return loss.value, [next(gradients) if len(empty) else empty for empty in scores]

    def _transitions(self) -> Floats:
        learned = self.model.ops.to_numpy(self.model.get_param("transitions"))
        return np.where(legal_transitions(self.tags), learned, -np.inf)

    def _gold(self, example: Example) -> Bools:
        """The tags that each token may take: any, if its annotation is missing or misaligned."""
        tags = np.array(self.tags)
        gold = np.array([tag or "-" for tag in example.get_aligned_ner()])[:, None] == tags
        return np.asarray(gold | ~gold.any(1, keepdims=True))


def legal_transitions(tags: Sequence[str]) -> Bools:
    """Which BILUO tag may follow which. The sequence's edge comes last, and behaves as ``O``."""
    parts, labels = np.array([(tag[0], tag[2:]) for tag in [*tags, "O"]]).T
    leaves_open, continues = np.isin(parts, ["B", "I"]), np.isin(parts, ["I", "L"])
    return np.where(leaves_open[:, None], continues & (labels[:, None] == labels), ~continues)


def _words_by_paragraph(doc: Doc) -> list[list[int]]:
    """The positions of the tokens that are not whitespace, between blank lines."""
    paragraphs = groupby(doc, lambda token: token.is_space and token.text.count("\n") > 1)
    words = ([token.i for token in tokens if not token.is_space] for _, tokens in paragraphs)
    return list(filter(None, words))
