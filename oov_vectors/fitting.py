"""From a table to an imputer: split, train, calibrate, assess, and take the held-out words in."""

import hashlib
import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ._util.progress import Progress
from .errors import InputError, SettingsError
from .evaluation.report import build_report
from .imputer import Imputer
from .models import DEFAULT_MODEL, model_class
from .models.calibration import Calibration
from .models.settings import Settings
from .persistence.folder import Parts
from .tables.lexicon import Lexicon
from .tables.read import read_table
from .text.corpus import Corpus, CorpusSource
from .text.tokens import tokeniser
from .training.checkpoints import Checkpoints
from .training.devices import choose_device
from .training.loop import Trainer
from .training.process_group import is_leader, join_process_group
from .training.splits import TrainingData, split

logger = logging.getLogger(__name__)


@torch.inference_mode(False)  # the caller may have turned gradients off
def fit(
    table: Any,
    *,
    model: str = DEFAULT_MODEL,
    corpus: Corpus | CorpusSource | None = None,
    lang: str | None = None,
    preset: str = "fast",
    settings: Mapping[str, Any] | None = None,
    epochs: int | None = None,
    synonyms: str | os.PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    checkpoints: str | os.PathLike[str] | None = None,
    resume: bool = False,
    compare: bool = True,
    progress: bool = False,
) -> Imputer:
    """Fit a model that gives unseen words vectors in a table's space.

    :param table: A file, a spaCy pipeline or its name, ``hf:NAME``, or a gensim object.
    :param corpus: Running text: paths, or an iterable of texts, token lists or spaCy documents.
    :param lang: The spaCy code of the language; by default the pipeline's, or else English.
    :param settings: Changes to the preset.
    :param synonyms: For GRM, a file with a set of synonyms on each line, instead of WordNet.
    :param checkpoints: A folder for the training state, from which ``resume`` goes on.
    :param compare: Whether the report scores the cheap baselines too.
    :param progress: Whether to show progress on stderr.
    """
    began = time.monotonic()
    kind = model_class(model)
    changes = {**(settings or {}), **({} if epochs is None else {"epochs": epochs})}
    chosen = kind.settings_class.of(preset, changes)
    torch_device = choose_device(device)
    if corpus is not None and not isinstance(corpus, Corpus):
        corpus = Corpus(corpus)
    if corpus is None and kind.needs_corpus:
        raise SettingsError(
            f"{model} learns from sentences. Give it a corpus with --corpus, or choose a model "
            "that needs only the table: fusion, grm, ngram or neighbours."
        )
    if corpus is not None and not kind.reads_context:
        logger.warning("%s reads spelling only: the corpus can give it words, not context.", model)
    _check_options(model, seed, synonyms, resume and checkpoints is None)
    if lang:
        tokeniser(lang)

    shown = Progress(progress and is_leader())
    lexicon = Lexicon.of(read_table(table))
    lang = lang or lexicon.table.lang or "en"
    sample = None
    if corpus is not None:
        with shown.stage("Reading the corpus"):
            sample = corpus.sample(lexicon, lang=lang, per_word=chosen.contexts_per_word, seed=seed)
    words = split(lexicon, sample if kind.reads_context else None, seed)
    data = TrainingData(
        words.lexicon, words.sample, words.validation, lang, Path(synonyms) if synonyms else None
    )

    with torch.random.fork_rng(devices=[]), join_process_group(torch_device) as group:
        torch.manual_seed(seed)
        trainer = Trainer(seed, torch_device, shown, group=group)
        if checkpoints is not None:
            trainer.checkpoints = Checkpoints(
                Path(checkpoints), _digest(data, chosen, seed), resume
            )
            if group.rank == 0:
                trainer.checkpoints.begin()
        trained = kind.fit(data, chosen, trainer)
        with shown.stage("Assessing held-out words"):
            calibration = Calibration.fit(trained, words.validation)
            report = build_report(trained, calibration, words, compare=compare and is_leader())
        with shown.stage("Taking the held-out words in"):
            final = trained.refit(lexicon)
    report |= {
        "training": trainer.history,
        "seed": seed,
        "seconds": round(time.monotonic() - began),
    }
    return Imputer(Parts(lexicon, final, calibration, lang, report))


def _check_options(model: str, seed: int, synonyms: Any, resumes_from_nowhere: bool) -> None:
    if not isinstance(seed, int) or not 0 <= seed < 2**63:
        raise SettingsError(f"The seed cannot be {seed!r}. Give a whole number, 0 or more.")
    if resumes_from_nowhere:
        raise SettingsError("There is nothing to resume from. Name the checkpoints folder too.")
    if synonyms and model != "grm":
        raise SettingsError(f"{model} does not use synonyms. Leave them out, or choose grm.")
    if synonyms and not Path(synonyms).is_file():
        raise InputError(f"There is no synonyms file at {synonyms}. Check the path.")


def _digest(data: TrainingData, settings: Settings, seed: int) -> str:
    """What must be the same for a checkpoint to belong to this fit."""
    digest = hashlib.sha256(repr((settings, seed, data.lexicon.forms)).encode(errors="replace"))
    digest.update(data.validation.targets.tobytes())
    if data.sample:
        digest.update(data.sample.counts.tobytes())
    if data.synonyms:
        digest.update(data.synonyms.read_bytes())
    return digest.hexdigest()
