"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphfield.errors import InputError
from graphfield.io.files import FilePath


def check_writable(path: FilePath) -> None:
    """Refuse a path that cannot be written, before any work is spent on its contents."""
    with _draft(path):
        pass


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `path` if the block succeeds.

    >>> with TemporaryDirectory() as folder:
    ...     with replacing(Path(folder, "a.txt")) as draft:
    ...         _ = draft.write_text("whole")
    ...     Path(folder, "a.txt").read_text()
    'whole'
    """
    with _draft(path) as (draft, target):
        yield draft
        if draft != target:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def _draft(path: FilePath) -> Iterator[tuple[Path, Path]]:
    """Yield where to write, and the file that it is to become."""
    given = Path(path).expanduser()
    try:
        if given.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file in it.")
        if given.exists() and not os.access(given, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
        if given.exists() and not given.is_file():  # a device or a pipe cannot be replaced
            yield given, given
            return
        target = given.resolve()
        # A rename is atomic only within one file system, so the draft lies beside its target.
        with TemporaryDirectory(prefix=".graphfield-", dir=target.parent) as folder:
            draft = Path(folder, given.name)
            draft.touch()
            yield draft, target
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check that the folder exists, is writable and has room."
        ) from error
