"""The shipped configs, and training from one."""

import configparser
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from catalogue import RegistryError  # type: ignore[import-untyped]
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import get_model_meta, load_config_from_str, registry, resolve_dot_names
from thinc.api import Config, ConfigValidationError, get_current_ops, require_cpu, require_gpu

from oov_vectors._util.packages import is_installed
from oov_vectors.errors import ModelError, OovVectorsError, SettingsError, TableError, logger
from oov_vectors.io.files import read_lines
from oov_vectors.tables.spacy import find_pipeline
from oov_vectors.text.tokens import blank_pipeline, tokeniser
from oov_vectors.training.failures import device_failures, summary

_CONFIGS = Path(__file__).parents[1] / "configs"
SHIPPED = {file.stem: file for file in sorted(_CONFIGS.glob("*.cfg"))}


class Checkpoint(NamedTuple):
    """An evaluation on the development data. ``score`` is a percentage."""

    step: int
    epoch: int
    score: float


def read_config_text(name: str) -> str:
    """A shipped config with the sections that they all share, or else the file of that name."""
    if name in SHIPPED:
        return "\n".join(
            file.read_text("utf-8") for file in (_CONFIGS / "shared.ini", SHIPPED[name])
        )
    if not Path(name).is_file():
        raise SettingsError(f"There is no config {name}. Give a file, or {', '.join(SHIPPED)}.")
    return "".join(f"{line}\n" for line in read_lines(name, option=None))


def read_config(name: str, overrides: Mapping[str, Any]) -> Config:
    """A config, with values such as ``{"training.dropout": 0.5}`` set."""
    text = read_config_text(name)
    with _config_errors():
        known = Language.default_config.merge(load_config_from_str(text))
        for key in overrides:  # spaCy checks a function's arguments, but ignores other strays
            section, _, rest = key.partition(".")
            if rest.partition(".")[0] not in known.get(section, ()):
                raise SettingsError(f"{name} has no setting {key}. Check its spelling.")
        config: Config = load_config_from_str(text, overrides=dict(overrides))
    return config


@device_failures("Make the batches of training.batcher smaller with --set")
def train(
    config: Config, report: Callable[[Checkpoint], None] | None = None, *, device: str = "cpu"
) -> Language:
    """Train as ``spacy train`` does, and return the pipeline at its best evaluation.

    That command writes the whole table twice at each evaluation. This keeps the weights in memory.
    Like it, this seeds the whole process and moves it to the GPU, so it is for the command alone.
    """
    lang = config.get("nlp", {}).get("lang") or ""
    if "tokenizer" not in config.get("nlp", {}):
        config = config.merge(
            {"nlp": {"tokenizer": blank_pipeline(lang).config["nlp"]["tokenizer"]}}
        )
    tokeniser(lang)  # refuses a language that spaCy lacks
    _require_table(config.get("paths", {}), lang)
    card = _require_device(device)
    with _config_errors():
        nlp = init_nlp(config, use_gpu=card)
    trained = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, TrainablePipe)]
    best_score, best_weights = float("-inf"), []
    for checkpoint in _checkpoints(nlp):
        if checkpoint.score > best_score:
            best_score, best_weights = checkpoint.score, [pipe.model.to_bytes() for pipe in trained]
        if report:
            report(checkpoint)
    if checkpoint.epoch == 0 and config["training"].get("max_epochs", 0) not in (-1, 1):
        logger.warning(
            "Training ended in its first pass over the data. "
            "To use all of it, raise training.max_steps with --set."
        )
    for pipe, weights in zip(trained, best_weights, strict=True):
        pipe.model.from_bytes(weights)
    return nlp


def load_pipeline(path: Path) -> Language:
    if not all((path / name).is_file() for name in ("config.cfg", "meta.json")):
        raise ModelError(f"{path} is not a spaCy pipeline. Give the folder that training wrote.")
    try:
        with _config_errors():
            return spacy.load(path)
    except (OovVectorsError, MemoryError):
        raise
    except Exception as error:  # each of a pipeline's formats fails in its own way
        cause = " ".join(str(error).split())[:120]
        raise ModelError(
            f"{path} is damaged or cut off ({type(error).__name__}: {cause}). "
            "Copy it again, or train it again."
        ) from error


def _require_device(name: str) -> int:
    """Have spaCy build its models there. Returns the card's number, or -1 for the CPU."""
    if name == "cpu" or (name == "auto" and not is_installed("cupy")):
        return -1
    if name == "mps":
        raise SettingsError("Taggers do not train on MPS. Use --device cpu.")
    from torch.version import cuda  # a CNN tagger needs no torch

    from oov_vectors.training.devices import choose_device

    if (device := choose_device(name)).type != "cuda":
        return -1
    try:
        require_gpu(device.index)
        get_current_ops().xp.ones(2).sum()  # CuPy loads its compiler only now
    except Exception as error:  # thinc, the loader and the compiler each have their own
        require_cpu()
        build = f"cupy-cuda{cuda.partition('.')[0]}x" if cuda else "cupy"
        obstacle = f"spaCy needs a CuPy that loads ({summary(error)}). Run `pip install {build}`"
        if name != "auto":
            raise SettingsError(f"{obstacle}, or use --device cpu.") from error
        logger.warning("Using the CPU. %s.", obstacle)
        return -1
    return device.index


def _require_table(paths: Mapping[str, Any], lang: str) -> None:
    imputer, vectors = paths.get("imputer", ""), paths.get("vectors")
    if imputer is None and vectors is None:
        raise SettingsError(
            "There are no vectors to train on. Pass --imputer with a folder from `oov-vectors "
            "fit`, or --vectors with a spaCy pipeline."
        )
    if vectors is None:
        return
    if (folder := find_pipeline(vectors)) is None:
        raise TableError(
            f"{vectors} is not a spaCy pipeline. For any other table, run `oov-vectors fit` on it "
            "and pass the result as --imputer."
        )
    if (theirs := get_model_meta(folder)["lang"]) != lang:
        raise SettingsError(f"{vectors} is in another language than {lang}. Pass --lang {theirs}.")


def _checkpoints(nlp: Language) -> Iterator[Checkpoint]:
    """Run spaCy's loop, yielding at each evaluation while the evaluated weights are in place."""
    config = nlp.config.interpolate()
    settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    examples, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    optimizer = settings["optimizer"]
    evaluate = loop.create_evaluation_callback(nlp, dev, settings["score_weights"])
    same_name = ("dropout", "eval_frequency", "accumulate_gradient", "patience", "max_steps")
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        loop.create_train_batches(nlp, examples, settings["batcher"], settings["max_epochs"]),
        evaluate,
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        before_update=settings["before_update"],
        **{name: settings[name] for name in same_name},
    )
    for _, info, _ in steps:
        if info["score"] is not None:
            with nlp.use_params(optimizer.averages):
                yield Checkpoint(info["step"], info["epoch"], 100 * info["score"])
    if info["score"] is None:  # the steps since the last evaluation may have been the best
        with nlp.use_params(optimizer.averages):
            yield Checkpoint(info["step"], info["epoch"], 100 * evaluate()[0])


@contextmanager
def _config_errors() -> Iterator[None]:
    try:
        yield
    except (ConfigValidationError, configparser.Error, RegistryError) as error:
        cause = " ".join(str(error).split())[:300]
        raise SettingsError(f"The config is not valid: {cause}. Correct that setting.") from error
