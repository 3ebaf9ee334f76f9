"""The list of commands, and how failures end."""

import signal
import sys
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from oov_vectors import __version__
from oov_vectors.errors import OovVectorsError, logger

from . import add_tokens, augment, coverage, evaluate, fit, impute, learn, tagger, verify
from .options import with_groups
from .output import Notices, warn

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    fit.fit,
    learn.learn,
    learn.forget,
    impute.impute,
    augment.augment,
    add_tokens.add_tokens,
    coverage.coverage,
    evaluate.evaluate,
    verify.verify,
):
    app.command()(with_groups(command))
app.add_typer(tagger.app, name="tagger")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show the traceback of a failure.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Vectors for the words that a word-vector table lacks."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An expected failure is one line on stderr, and the exit status 1."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # --verbose is taken out here, so that it may follow any command.
    n_options = arguments.index("--") if "--" in arguments else len(arguments)
    kept = [a for n, a in enumerate(arguments) if a != "--verbose" or n >= n_options]
    try:
        with ExitStack() as stack:
            _take_over_process(stack)
            app(kept, prog_name="oov-vectors")
    except (OovVectorsError, OSError, MemoryError) as error:
        if kept != arguments:
            raise
        out_of_memory = (
            "There is not enough memory. Take fewer words, or a table's first rows with --limit."
        )
        warn(f"Error: {out_of_memory if isinstance(error, MemoryError) else error}")
        sys.exit(1)


def _take_over_process(stack: ExitStack) -> None:
    """Show notices, and unwind when told to end, so that no draft or temporary file stays."""
    logger.addHandler(notices := Notices())
    stack.callback(logger.removeHandler, notices)
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may
                stack.callback(signal.signal, number, signal.signal(number, _unwind))


def _unwind(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # `timeout` sends it twice
    sys.exit(128 + number)
