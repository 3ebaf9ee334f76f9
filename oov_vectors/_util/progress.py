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
    def stage(self, name: str, total: int | None = None) -> Iterator[Callable[[], None]]:
        """Yield a function to call after each of the stage's ``total`` steps."""
        from rich.progress import BarColumn, TextColumn
        from rich.progress import Progress as Bars

        began = last_line = time.monotonic()
        done = 0
        is_live = self._console.is_terminal and not self._console.quiet
        columns = (TextColumn(name, markup=False), BarColumn(), TextColumn("{task.description}"))
        with Bars(*columns, console=self._console, transient=True, disable=not is_live) as bars:
            bar = bars.add_task("", total=total)

            def advance() -> None:
                nonlocal done, last_line
                done, now = done + 1, time.monotonic()
                share = done / (total or done)
                status = f"{share:.0%}, about {duration((now - began) * (1 / share - 1))} left"
                bars.update(bar, completed=done, description=status)
                if not is_live and now - last_line >= _SECONDS_BETWEEN_LINES:
                    self.say(f"{name}: {status}")
                    last_line = now

            yield advance
        self.say(f"{name}: done in {duration(time.monotonic() - began)}")
