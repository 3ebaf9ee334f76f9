"""Keeping a component with the one pipeline that it is in.

spaCy tells a component nothing when it is sourced or removed, and has no public way to touch the
docs that come back from worker processes. So these replace methods of that pipeline alone, not of
its class.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from oov_vectors.imputer import Imputer

from . import feeding, tokens


class Hosted(Pipe):
    """A component that belongs to one pipeline. ``source=`` gives another a copy of its own."""

    _nlp: Language
    _imputer: Imputer | None  # once it is open, ``initialize`` reads no file

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)  # type: ignore[misc]
        self.join(self._nlp)

    def join(self, nlp: Language) -> None:
        """Make this its pipeline."""
        self._nlp = nlp
        for method, replacement in _PATCHES.items():
            setattr(nlp, method, partial(replacement, nlp))


def _get_pipe(nlp: Language, name: str) -> Any:
    """Run ``nlp.get_pipe``, but give a pipeline that is sourcing the component a copy."""
    component, caller = type(nlp).get_pipe(nlp, name), sys._getframe(1)
    # The caller's frame is all that tells which pipeline that is.
    if isinstance(component, Hosted) and caller.f_code.co_name == "create_pipe_from_source":
        component = copy(component)
        component.join(caller.f_locals["self"])
    return component


def _initialize(nlp: Language, *args: Any, **kwargs: Any) -> Any:
    """Run ``nlp.initialize`` on a sourced component too, which ``spacy train`` disables for it.

    The components after it need its table, and its feeding, from the start.
    """
    sourced = [n for n, own in _hosted(nlp) if own._imputer is not None and n in nlp.disabled]
    for name in sourced:
        nlp.enable_pipe(name)
    try:
        return type(nlp).initialize(nlp, *args, **kwargs)
    finally:
        for name in sourced:
            nlp.disable_pipe(name)


def _pipe_in_processes(
    nlp: Language, texts: Iterable[Any], pipes: Iterable[Any], n_process: int, batch_size: int
) -> Iterator[Doc]:
    """Run ``nlp.pipe(n_process=...)`` so that hooks, which cannot travel, are put back after."""
    for name, component in _hosted(nlp):
        if name not in nlp.disabled:
            component.initialize(get_examples=list)  # once, rather than in every worker
    pipes = [*pipes, partial(map, tokens.detach)]
    return map(
        tokens.attach, type(nlp)._multiprocessing_pipe(nlp, texts, pipes, n_process, batch_size)
    )


def _remove_pipe(nlp: Language, name: str) -> tuple[str, Any]:
    """Run ``nlp.remove_pipe``, and undo what it leaves. Whoever still feeds will do so again."""
    removed = type(nlp).remove_pipe(nlp, name)
    feeding.stop_feeding([removed])
    if isinstance(removed[1], Hosted):
        feeding.stop_feeding(nlp.components)
        if not _hosted(nlp):
            for method in _PATCHES:
                delattr(nlp, method)
    return removed


def _hosted(nlp: Language) -> list[tuple[str, Hosted]]:
    return [(name, own) for name, own in nlp.components if isinstance(own, Hosted)]


_PATCHES: dict[str, Callable[..., Any]] = {
    "get_pipe": _get_pipe,
    "initialize": _initialize,
    "_multiprocessing_pipe": _pipe_in_processes,
    "remove_pipe": _remove_pipe,
}
