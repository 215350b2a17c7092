"""The container: a zip file of ``manifest.json`` and of arrays in NumPy's ``.npy`` format."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any, TypeAlias
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.io.atomic import replacing
from graphfield.io.files import FilePath, check_archive, naming, read_bytes

FORMAT = "graphfield-posterior"
VERSION = 1

Json: TypeAlias = Any

_MANIFEST = "manifest.json"


class Archive:
    """Arrays by name. Readers name each axis, and axes of one name must be equally long."""

    def __init__(self, arrays: dict[str, Array] | None = None) -> None:
        self._arrays = arrays or {}
        self._lengths: dict[str | int, int] = {}

    def __setitem__(self, name: str, array: Array) -> None:
        self._arrays[name] = array

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def array(self, name: str, kinds: str, *axes: str | int | None) -> Array:
        """An array of one of NumPy's `kinds`. An axis is a name, a length, or None for any."""
        array = self._arrays[name]
        expect(array.dtype.kind in kinds and array.ndim == len(axes), f"{name} has the wrong type")
        for axis, length in zip(axes, array.shape, strict=True):
            if axis is not None:
                wanted = self._lengths.setdefault(axis, length if isinstance(axis, str) else axis)
                expect(length == wanted, f"{name} has the wrong shape")
        return array

    def floats(self, name: str, *axes: str | int | None) -> Array:
        """An array of real numbers."""
        return self.array(name, "f", *axes).astype(np.float64, copy=False)

    def positions(self, name: str, count: int, *axes: str | None) -> Indices:
        """An array of places in a sequence of `count` items."""
        array = self.array(name, "iu", *axes)
        expect(((array >= 0) & (array < count)).all(), f"{name} is out of range")
        return array.astype(np.intp, copy=False)

    def write(self, path: FilePath, manifest: dict[str, Json]) -> None:
        """Members are dated alike, so the same fit gives the same bytes."""
        text = json.dumps({"format": FORMAT, "version": VERSION, **manifest}, allow_nan=False)
        with replacing(path) as draft, ZipFile(draft, "w") as zipped:
            zipped.writestr(ZipInfo(_MANIFEST), text)
            for name, array in self._arrays.items():
                with zipped.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    npy.write_array(member, array, version=(1, 0), allow_pickle=False)


@contextmanager
def opened(path: FilePath) -> Iterator[tuple[Archive, Json]]:
    """Yield a file's arrays and manifest. Whatever the block finds amiss is reported as damage."""
    with naming(path):
        content = read_bytes(path)
        if not content.startswith(b"PK"):
            raise _foreign()
        try:
            check_archive(content)
            with ZipFile(BytesIO(content)) as zipped:
                manifest = _manifest(zipped)
                names = [name for name in zipped.namelist() if name.endswith(".npy")]
                arrays = {name.removesuffix(".npy"): _array(zipped.read(name)) for name in names}
            yield Archive(arrays), manifest
        except (InputError, MemoryError):
            raise
        except Exception as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
            raise InputError(
                f"The saved posterior is damaged or incomplete ({cause}). Copy it again, or "
                "repeat the fit."
            ) from error


def expect(condition: Any, fault: str) -> None:
    """Within `opened`, report the fault as damage unless the condition holds."""
    if not condition:
        raise ValueError(fault)


def _foreign() -> InputError:
    return InputError("This is not a saved posterior. gf.load reads what Posterior.save writes.")


def _manifest(zipped: ZipFile) -> Json:
    manifest = json.loads(zipped.read(_MANIFEST)) if _MANIFEST in zipped.namelist() else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _foreign()
    version = manifest["version"]
    expect(isinstance(version, int) and version >= 1, "its version is unknown")
    if version > VERSION:
        raise InputError(
            f"The file has format version {version}, and this release of graphfield reads up to "
            f"version {VERSION}. Upgrade graphfield to open it."
        )
    return manifest


def _array(member: bytes) -> Array:
    """Unlike `numpy.load`, this allocates for the bytes that are there, not for those claimed."""
    stream = BytesIO(member)
    npy.read_magic(stream)
    shape, fortran, dtype = npy.read_array_header_1_0(stream)
    values = np.frombuffer(member, dtype, offset=stream.tell())
    expect(values.size == math.prod(shape), "an array is not of the size that it claims")
    return values.reshape(shape, order="F" if fortran else "C").astype(dtype.newbyteorder("="))
