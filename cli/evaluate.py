from pathlib import Path
from typing import Annotated

from typer import Option

from oov_vectors.errors import SettingsError

from . import options
from .output import say, say_json, say_table


def evaluate(
    folder: options.ModelFolder,
    similarity: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Two words and a rating on each line.")
    ] = None,
    analogy: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Four words on each line.")
    ] = None,
    crw: Annotated[
        list[Path] | None, Option(metavar="DIR", help="A Contextual Rare Words folder.")
    ] = None,
    impute_all: Annotated[
        bool, Option("--impute-all", help="Impute every word, without its row or the memory.")
    ] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of the files.")] = None,
    as_json: options.Json = False,
) -> None:
    """Score a model on similarity, analogy or rare-word files. Each option can be repeated."""
    if not (similarity or analogy or crw):
        raise SettingsError("There is nothing to score. Give --similarity, --analogy or --crw.")
    import oov_vectors
    from oov_vectors.evaluation import tasks

    pairs = {path: tasks.read_pairs(path, encoding=encoding) for path in similarity or ()}
    questions = {path: tasks.read_analogies(path, encoding=encoding) for path in analogy or ()}
    rare_words = {path: tasks.read_rare_words(path, encoding=encoding) for path in crw or ()}
    imputer = oov_vectors.load(folder)
    scores = {}
    for path, rated in pairs.items():
        scores[str(path)] = tasks.score_similarity(imputer, rated, impute_all=impute_all)
    for path, asked in questions.items():
        scores[str(path)] = tasks.score_analogies(imputer, asked, impute_all=impute_all)
    for path, data in rare_words.items():  # CRW's pairs can serve as a similarity set too
        name = f"{path} (rare words)" if path in pairs else str(path)
        scores[name] = tasks.score_rare_words(imputer, data)
    if as_json:
        say_json(scores)
        return
    for name, score in scores.items():
        say(
            f"{name}: {score['items']:,} items, "
            f"{score['unknown']:,} of {score['words']:,} words unknown"
        )
        rows = [[key, f"{score[key]:.3f}"] for key in ("spearman", "accuracy") if key in score]
        if by_count := score.get("spearman_by_contexts"):
            rows = [
                ["sentences", *by_count],
                ["spearman", *map("{:.3f}".format, by_count.values())],
            ]
        say_table(rows)
