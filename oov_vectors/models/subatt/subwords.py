"""SubAtt's first stage: the n-gram vectors that its second keeps frozen."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..._util.arrays import Floats, Ints
from ...layers.blocks import cosine_loss
from ...layers.running import to_device
from ...queries import Estimates, Queries
from ...retrieval.ngrams import Bags, NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ...training.loop import Trainer
from ...training.ridge import ridge_ngrams
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage
from .settings import SubAttSettings

N_FOLDS = 4
_RIDGE_GAIN = 3  # with √width, brings the entries of a ridge n-gram vector to about 1


def learn_vocabulary(lexicon: Lexicon, settings: SubAttSettings) -> NgramVocabulary:
    sizes = {"shortest": settings.shortest, "longest": settings.longest}
    return NgramVocabulary.learn(lexicon.forms, **sizes, min_count=settings.min_count)[0]


def drop_subwords(bags: Bags, probability: float, rng: np.random.Generator) -> Bags:
    keep = rng.random(len(bags.words)) >= probability
    return Bags.of(bags.words[keep], bags.ngrams[keep], len(bags.sizes))


def by_ridge(
    lexicon: Lexicon, settings: SubAttSettings
) -> tuple[NgramVocabulary, QuantisedVectors]:
    sizes, gain = (settings.shortest, settings.longest), _RIDGE_GAIN * lexicon.width**0.5
    return ridge_ngrams(lexicon, *sizes, min_count=settings.min_count, gain=gain)


class Folds(NamedTuple):
    """N-grams fit their own words far better than new ones, so attention must not train on those.

    Its targets are dealt into folds, and each fold's n-grams are fitted on all the other words.

    :param vectors: Each vocabulary's in turn, so that the first vocabulary's numbers hold.
    """

    vocabularies: list[NgramVocabulary]
    vectors: QuantisedVectors | None

    @classmethod
    def by_ridge(cls, lexicon: Lexicon, targets: Ints, settings: SubAttSettings) -> "Folds":
        ids = np.arange(len(lexicon))
        is_target = np.isin(ids, targets)
        folds = [
            by_ridge(lexicon.subset(~is_target | (ids % N_FOLDS != fold)), settings)
            for fold in range(N_FOLDS)
        ]
        codes = np.concatenate([vectors.codes for _, vectors in folds])
        scales = np.concatenate([vectors.scales for _, vectors in folds])
        return cls([vocabulary for vocabulary, _ in folds], QuantisedVectors(codes, scales))

    def bags(self, lexicon: Lexicon, ids: Ints) -> Bags:
        """Each known word's n-grams, from the vocabulary of its fold."""
        words, ngrams, first = [], [], 0
        for fold, vocabulary in enumerate(self.vocabularies):
            members = np.flatnonzero(ids % len(self.vocabularies) == fold)
            bags = vocabulary.bags([lexicon.forms[word] for word in ids[members].tolist()])
            words.append(members[bags.words])
            ngrams.append(first + bags.ngrams)
            first += len(vocabulary)
        return Bags.of(np.concatenate(words), np.concatenate(ngrams), len(ids))


class _MeanOfNgrams(nn.Module):
    def __init__(self, n_ngrams: int, width: int, *, sparse: bool) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(n_ngrams, width, sparse=sparse)

    def forward(self, bags: Any) -> Tensor:
        """From ``Bags`` of tensors to shape ``(n_words, width)``."""
        means: Tensor = self.vectors(bags.ngrams, bags.sizes.cumsum(0) - bags.sizes)
        return means


def by_cosine(
    data: TrainingData, settings: SubAttSettings, schedule: Schedule, trainer: Trainer
) -> Folds:
    """Vectors whose mean has the greatest cosine with the word's, as in the paper."""
    lexicon = data.lexicon
    vocabulary = learn_vocabulary(lexicon, settings)
    with trainer.initialising("subwords"):
        network = _MeanOfNgrams(
            len(vocabulary), lexicon.width, sparse=not trainer.backend.is_accelerator
        )

    def make_batch(ids: Ints, rng: np.random.Generator) -> tuple[Bags, Floats]:
        bags = vocabulary.bags([lexicon.forms[word] for word in ids.tolist()])
        return drop_subwords(bags, settings.subword_dropout, rng), lexicon.centred(ids)

    def estimate(queries: Queries) -> Estimates:
        bags = vocabulary.bags(queries.forms)
        with torch.inference_mode():
            vectors = network(to_device(bags, network.vectors.weight.device)).cpu().numpy()
        return Estimates(vectors, np.empty((len(queries), 0)), bags.sizes > 0)

    trainer.run(
        Stage(
            name="subwords",
            network=network,
            n_examples=len(lexicon),
            make_batch=make_batch,
            loss=cosine_loss,
            validate=lambda: data.validation.without_contexts().score(estimate),
            schedule=schedule,
        )
    )
    return Folds([vocabulary], QuantisedVectors.of(network.vectors.weight.detach().numpy()))
