"""Standard output and standard error, whose reader may leave early, as ``head`` does."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from graphfield.errors import InputError


@contextmanager
def writing(stream: TextIO) -> Iterator[None]:
    """Drop what a closed pipe no longer takes, so that the command can finish its files."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python flushes the stream once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}.") from error


def say(text: str) -> None:
    """Write a line for the person at the terminal, on standard error."""
    with writing(sys.stderr):
        print(text, file=sys.stderr)


def answer(text: str) -> None:
    """Write a line of the result, on standard output."""
    with writing(sys.stdout):
        encoding = sys.stdout.encoding
        print(text.encode(encoding, "replace").decode(encoding))
