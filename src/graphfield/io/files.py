"""A file's bytes, within the limits, and errors that say which file is meant."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO, TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import TypeAlias
from zipfile import ZipFile

from graphfield.errors import InputError, MissingExtraError
from graphfield.limits import MAX_FILE_BYTES, check_file_size, unpacked_limit

FilePath: TypeAlias = str | PathLike[str]

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def extension(path: FilePath) -> str:
    """Return the suffix that names the format.

    >>> extension("roads.CSV.gz")
    '.csv'
    """
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any complaint about its contents."""
    try:
        yield
    except MissingExtraError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Report the failure of another library's reader, whatever its type, as bad input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The file cannot be read as {kind} ({str(error).strip()[:200] or repr(error)}). "
            "Check that it is complete, and that its extension fits its format."
        ) from error


def read_bytes(path: FilePath) -> bytes:
    """Return a file's contents, unpacked if its name ends in .gz, .bz2 or .xz."""
    path = Path(path).expanduser()
    compression = _COMPRESSIONS.get(path.suffix.lower())
    try:
        size = path.stat().st_size
        check_file_size(size)
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from error
    limit = unpacked_limit(size) if compression else MAX_FILE_BYTES
    chunks, total = [], 0
    with file, reading_as(compression or "a file"):
        stream = import_module(compression).open(file) if compression else file
        while chunk := stream.read(max(size, 2**24)):
            check_file_size(total := total + len(chunk), limit)
            chunks.append(chunk)
    data = b"".join(chunks)
    if not data or data.isspace():
        raise InputError("The file is empty. Export it again.")
    return data


def check_archive(data: bytes) -> None:
    """Refuse a zip archive, such as a workbook, that would unpack to more than the limit."""
    with ZipFile(BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_file_size(size, unpacked_limit(len(data)))


def decode(data: bytes) -> str:
    r"""Return UTF-8 text, with \n at the end of its lines."""
    try:
        text = TextIOWrapper(BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from error
    if (at := text.find("\0")) >= 0:  # pandas and SciPy would take it for the end of a field
        line = text.count("\n", 0, at) + 1
        raise InputError(f"Line {line} holds a NUL character. Save the file as plain UTF-8 text.")
    return text
