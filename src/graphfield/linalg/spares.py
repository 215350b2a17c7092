"""Use large arrays again: fresh pages, which the system must zero, cost a quarter of a factor."""

import threading
import weakref

import numpy as np

from graphfield.arrays import Array

_LEAST = 2**18
"""The allocator keeps smaller arrays by itself."""


class Spares:
    """Arrays whose users have gone. They are kept for as long as anything holds this object."""

    def __init__(self) -> None:
        self._free: list[Array] = []
        self._lock = threading.Lock()

    @classmethod
    def current(cls) -> "Spares":
        """The one that is being held, or a new one."""
        return _living.setdefault(None, cls())

    def empty(self, size: int) -> Array:
        """An uninitialised array. No view of it may outlive it."""
        if size < _LEAST:
            return np.empty(size)
        with self._lock:
            fits = [(len(x), at) for at, x in enumerate(self._free) if size <= len(x) <= 4 * size]
            if not fits:
                self._free.clear()  # so that the peak of memory does not rise
            owner = self._free.pop(min(fits)[1]) if fits else np.empty(size)
        lent = owner[:size]
        weakref.finalize(lent, _hand_back, weakref.ref(self), owner)
        return lent


_living: weakref.WeakValueDictionary[None, Spares] = weakref.WeakValueDictionary()


def _hand_back(reference: weakref.ref[Spares], owner: Array) -> None:
    if (spares := reference()) is not None:
        spares._free.append(owner)
