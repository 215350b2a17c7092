"""Show what a long job is doing, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from graphfield.errors import InputError

_PATIENCE = 1.0
"""Nothing is shown for a job of fewer seconds."""

_LOG_INTERVAL = 10.0


@contextmanager
def reporter(progress: Any) -> Iterator[Callable[[str], None]]:
    """Yield a function that takes the current stage.

    A terminal gets a spinner. Elsewhere ``"auto"`` is silent, and True writes a line now and then.
    """
    if progress not in ("auto", True, False, None):
        raise InputError(f"progress is 'auto', True or False, not {progress!r}.")
    terminal = sys.stderr is not None and sys.stderr.isatty()
    start, shown = time.monotonic(), None
    due = start + _PATIENCE if progress is True or (progress and terminal) else float("inf")

    def report(stage: str) -> None:
        nonlocal due, shown
        if (now := time.monotonic()) < due:
            return
        text = f"{stage} ({now - start:.0f} s)"
        if not terminal:
            print(text, file=sys.stderr, flush=True)
            due = now + _LOG_INTERVAL
            return
        from rich.console import Console
        from rich.text import Text

        shown = shown or stack.enter_context(Console(stderr=True).status(Text(text)))
        shown.update(Text(text))

    with ExitStack() as stack:
        yield report
