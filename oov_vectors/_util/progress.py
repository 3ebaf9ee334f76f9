"""Progress with a time estimate: a live bar on a terminal, and an occasional line elsewhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 30


def duration(seconds: float) -> str:
    """A time span, as roughly as a person would say it."""
    for size, name in ((86_400, "days"), (3600, "hours"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {name}"
    return f"{seconds:.0f} s"


class Progress:
    """Shows on stderr what is being done, unless ``visible`` is false."""

    def __init__(self, visible: bool = False) -> None:
        from rich.console import Console  # slow to import, and a loaded model never needs it

        self._console = Console(stderr=True, quiet=not visible, markup=False, highlight=False)

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[Callable[..., None]]:
        """Yield a function to call after each of ``total`` steps, or with a number of them."""
        from rich.progress import Progress as Bars

        began = last_line = time.monotonic()
        is_live = self._console.is_terminal and not self._console.quiet
        with Bars(console=self._console, transient=True, disable=not is_live) as bars:
            bar = bars.add_task(name, total=total)

            def advance(n_steps: int = 1) -> None:
                nonlocal last_line
                bars.advance(bar, n_steps)
                if not is_live and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
                    share, last_line = bars.tasks[bar].percentage / 100, time.monotonic()
                    spent = last_line - began
                    if share:
                        self.say(
                            f"{name}: {share:.0%}, about {duration(spent / share - spent)} left"
                        )
                    else:
                        self.say(f"{name}: {duration(spent)} so far")

            yield advance
        self.say(f"{name}: done in {duration(time.monotonic() - began)}")
