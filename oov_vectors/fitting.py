"""From a table to an imputer: split, train, calibrate, assess, and take the held-out words in."""

import hashlib
import os
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._util.arrays import default_errstate
from ._util.limits import DEFAULT_MIN_COUNT, require_positive
from ._util.packages import is_installed, require_package
from ._util.progress import Progress
from .corpus.documents import Corpus, CorpusSource, as_corpus
from .errors import InputError, SettingsError, logger
from .evaluation.coverage import count_tokens
from .evaluation.report import build_report
from .imputer import Imputer
from .memory.glossary import GlossarySource, as_glossary
from .memory.state import Memory
from .models import DEFAULT_MODEL, model_class, recipe_for
from .models.fusion.settings import AttentionSettings
from .prediction.calibrating import calibrated, untrained
from .settings import Settings
from .spelling.pairs import SMALLEST_TABLE
from .tables.lexicon import Lexicon
from .tables.matrices import require_workable_scale
from .tables.ranking import UNRANKED, zipf_frequencies
from .tables.read import read_table
from .tables.table import Table
from .text.tokens import tokeniser
from .text.wordpieces import read_wordpieces
from .training.checkpoints import Checkpoints
from .training.splits import TrainingData, hidden_in_place, split

_BASELINES_NEED = ("torch", "scipy", "rapidfuzz")


@default_errstate()
def fit(
    table: Any,
    *,
    model: str = DEFAULT_MODEL,
    corpus: Corpus | CorpusSource | None = None,
    glossary: GlossarySource | None = None,
    min_count: int = DEFAULT_MIN_COUNT,
    lang: str | None = None,
    preset: str = "fast",
    settings: Mapping[str, Any] | None = None,
    epochs: int | None = None,
    synonyms: str | os.PathLike[str] | None = None,
    pieces: str | os.PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    checkpoints: str | os.PathLike[str] | None = None,
    resume: bool = False,
    distributed: bool = False,
    compare: bool = True,
    progress: bool = False,
    trust_pickle: bool = False,
) -> Imputer:
    """Fit a model that gives unseen words vectors in a table's space.

    :param table: A file, a spaCy pipeline or its name, ``hf:NAME``, or a gensim object.
    :param corpus: Running text: paths, or an iterable of texts, token lists or spaCy documents.
        Its words are remembered, with the ``glossary`` and ``min_count`` of :meth:`Imputer.learn`.
    :param lang: The spaCy code of the language; by default the pipeline's, or else English.
    :param settings: Changes to the preset.
    :param synonyms: For GRM, a file with a set of synonyms on each line, instead of WordNet.
    :param pieces: For GRM, a file with a wordpiece on each line, instead of learnt ones.
    :param checkpoints: A folder for the training state, from which ``resume`` goes on.
    :param distributed: Train together with the other processes of a torchrun job, which must all
        make this call.
    :param compare: Whether the report scores the cheap baselines too.
    :param progress: Whether to show progress on stderr.
    :param trust_pickle: Open a gensim file even if it names code, which is then run.
    """
    began = time.monotonic()
    kind = model_class(model)
    require_training(model)
    recipe = recipe_for(model)
    changes = {**(settings or {}), **({} if epochs is None else {"epochs": epochs})}
    chosen = kind.settings_class.of(preset, changes)
    if kind.needs_training:
        from .training.devices import choose_device
        from .training.loop import training

        torch_device = choose_device(device, distributed=distributed)
    is_leader = not distributed or os.environ.get("RANK", "0") == "0"
    corpus = as_corpus(corpus, progress=progress and is_leader)
    listed = as_glossary(glossary)
    require_positive(min_count=min_count)
    if corpus is None and kind.needs_corpus:
        raise SettingsError(
            f"{model} learns from sentences. Give it a corpus with --corpus, or choose a model "
            "that needs only the table: fusion, grm, ngram or neighbours."
        )
    reads_text = corpus is not None and chosen.reads_text
    if reads_text and not is_installed("gensim"):
        logger.warning("Piece vectors will be means of words. To train them, `pip install gensim`.")
        reads_text = False
    files = {"synonyms": synonyms, "pieces": pieces}
    _check_options(model, seed, files, resume and checkpoints is None)
    listed_pieces = read_wordpieces(Path(pieces)) if pieces else None
    seed = int(seed)
    if lang:
        tokeniser(lang)

    shown = Progress(progress and is_leader)
    table = read_table(table, trust_pickle=trust_pickle)
    require_workable_scale(table.vectors)
    lang = lang or table.lang or "en"
    lexicon = _lexicon_of(table, lang, corpus)
    if pieces and lexicon.table.pieces is not None:
        raise SettingsError("This table has wordpieces of its own. Leave the list of pieces out.")
    with ExitStack() as stack:
        sample = text = saved = None
        if reads_text:
            text = Path(stack.enter_context(TemporaryDirectory()), "corpus.txt")
        if corpus is not None:
            sample = corpus.sample(
                lexicon, lang=lang, per_word=chosen.contexts_per_word, seed=seed, copy_to=text
            )
        data = split(lexicon, sample if kind.reads_context else None, seed)
        synonyms = Path(synonyms) if synonyms else None
        data = replace(data, lang=lang, synonyms=synonyms, pieces=listed_pieces, text=text)
        if checkpoints is not None:
            saved = Checkpoints(Path(checkpoints), _digest(data, chosen, seed), resume)
        trainer: Any = None
        if kind.needs_training:
            running = training(seed, torch_device, shown, saved, distributed=distributed)
            trainer = stack.enter_context(running)
        trained = recipe.fit(data, chosen, trainer)
        with shown.stage("Assessing held-out words"):
            assessed = calibrated(
                trained, data.lexicon, data.validation, lang, _listed(lexicon, lang)
            )
            can_compare = is_leader and all(map(is_installed, _BASELINES_NEED))
            report = build_report(assessed, data, compare=compare and can_compare)
        with shown.stage("Taking the held-out words in"):
            final = recipe.refit(trained, lexicon)
    seconds = round(time.monotonic() - began)
    report |= {"training": trainer.history if trainer else [], "seed": seed, "seconds": seconds}
    memory = Memory.empty(lexicon.width)
    imputer = Imputer(lexicon, final, assessed.calibration, lang, report, memory=memory)
    if not (corpus or listed):
        return imputer
    return imputer.learn(corpus, glossary=listed, min_count=min_count)


def fit_without_training(table: Table, lang: str) -> Imputer:
    """The vectors of ``fit(table, model="neighbours")``, in half the time."""
    lexicon = _lexicon_of(table, lang, None)
    found = untrained(lexicon, AttentionSettings(), lang, _listed(lexicon, lang))
    report = build_report(found, hidden_in_place(lexicon), compare=False)
    report |= {"training": [], "seed": 0}
    memory = Memory.empty(lexicon.width)
    return Imputer(lexicon, found.model, found.calibration, lang, report, memory=memory)


def require_training(model: str) -> None:
    """Say what a serving install lacks."""
    for package in ("rich", "torch", "scipy") if model_class(model).needs_training else ("rich",):
        require_package(package, "Fitting")


@default_errstate()
def _lexicon_of(table: Table, lang: str, corpus: Corpus | None) -> Lexicon:
    counts = partial(count_tokens, corpus, table, lang) if corpus else None
    lexicon = Lexicon.of(table, lang, counts)
    if not lexicon.is_ranked:
        logger.warning(UNRANKED)
    return lexicon


def _listed(lexicon: Lexicon, lang: str) -> dict[str, float]:
    return zipf_frequencies(lexicon.forms, lang) if len(lexicon) >= SMALLEST_TABLE else {}


def _check_options(
    model: str, seed: int, grm_files: Mapping[str, Any], resumes_from_nowhere: bool
) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise SettingsError(f"The seed cannot be {seed!r}. Give a whole number, 0 or more.")
    if model == "grm":
        require_package("tokenizers", "Fitting grm")
    if resumes_from_nowhere:
        raise SettingsError("There is nothing to resume from. Name the checkpoints folder too.")
    for name, path in grm_files.items():
        if path and model != "grm":
            raise SettingsError(f"{model} does not use {name}. Leave them out, or choose grm.")
        if path and not Path(path).is_file():
            raise InputError(f"There is no {name} file at {path}. Check the path.")


def _digest(data: TrainingData, settings: Settings, seed: int) -> str:
    """What must be the same for a checkpoint to belong to this fit."""
    digest = hashlib.sha256(
        repr((settings, seed, data.lexicon.forms, data.pieces)).encode(errors="replace")
    )
    digest.update(data.validation.targets.tobytes())
    if data.sample:
        digest.update(data.sample.counts.tobytes())
    for path in filter(None, (data.synonyms, data.text)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
