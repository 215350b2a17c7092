"""Number the distinct ids in columns of text, without a Python string for each cell."""

import re
from collections.abc import Sequence
from functools import reduce
from unicodedata import is_normalized

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.io.cells import NO_BREAK, tidy

_WORD = 8
_WIDEST = 64
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def cell_types(longest: int) -> list[np.dtype[np.generic]]:
    """Return the types in which to try reading ids, given the longest seen so far, in bytes.

    >>> [kind.str for kind in cell_types(8)]
    ['|S16', '|S64', '|O']
    """
    widths = sorted({longest // _WORD * _WORD + _WORD, _WIDEST})
    return [*(np.dtype(f"S{w}") for w in widths if longest < w <= _WIDEST), np.dtype(object)]


def may_be_cut(cells: Array) -> bool:
    """Tell whether any cell fills its fixed width."""
    width = cells.dtype.itemsize
    return cells.dtype.kind == "S" and bool(cells.view(np.uint8)[width - 1 :: width].any())


def intern(columns: Sequence[Array]) -> tuple[Indices, list[str]]:
    """Return a row of codes for each column, and the tidy spelling that each code stands for.

    >>> codes, spellings = intern([np.array([b"a", b"b"], "S8"), np.array([b"b", b"c"], "S8")])
    >>> codes.tolist(), spellings
    ([[0, 1], [1, 2]], ['a', 'b', 'c'])
    """
    if columns[0].dtype.kind == "S":
        codes, distinct = _factorize_bytes(columns)
        text = b"\0".join(distinct.tolist()).decode()
    else:
        codes, distinct = pd.factorize(np.concatenate(columns))
        text = "\0".join(distinct.tolist())
    spellings = text.split("\0") if len(distinct) else []
    if not is_normalized("NFC", text) or NO_BREAK in text or _is_padded(text):
        merged, distinct = pd.factorize(np.array(list(map(tidy, spellings)), dtype=object))
        codes, spellings = merged[codes], distinct.tolist()
    return codes.reshape(len(columns), -1), spellings


def _is_padded(text: str) -> bool:
    spaced = len(text.split(maxsplit=1)) > 1 or text != text.strip()
    return spaced and re.search(r"\0\s|\s\0", f"\0{text}\0") is not None


def _factorize_bytes(columns: Sequence[Array]) -> tuple[Indices, Array]:
    """Factorize fixed-width cells by sorting their hashes, with fewer cache misses than a table.

    The distinct cells come out ordered by their first word, so that sorting them later is cheap.
    """
    blocks = [c.view(np.uint64).reshape(-1, c.dtype.itemsize // _WORD) for c in columns]
    words = [
        np.concatenate([block[:, at] for block in blocks])
        for at in range(blocks[0].shape[1])
        if at == 0 or any(block[:, at].any() for block in blocks)
    ]
    count = len(words[0])
    keys = words[0] * _MIXER
    for word in words[1:]:
        keys ^= (keys >> 32) ^ word
        keys *= _MIXER
    # The low bits carry each cell's position through the sort.
    low = np.uint64(2 ** count.bit_length() - 1)
    keys &= ~low
    keys |= np.arange(count, dtype=np.uint64)
    keys.sort()
    starts = np.flatnonzero(np.append(count > 0, (keys[1:] ^ keys[:-1]) > low))
    keys &= low
    places = keys.view(np.int64)

    examples = places[starts]
    order = np.argsort(words[0][examples].byteswap())
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.arange(len(order))
    codes = np.empty(count, dtype=np.int32)
    codes[places] = np.repeat(ranks, np.diff(starts, append=count))
    distinct = [word[examples[order]] for word in words]

    # Cells that share a hash with another id, a handful at most, are told apart afterwards.
    differs = (few.take(codes) != word for few, word in zip(distinct, words, strict=True))
    clashing = np.flatnonzero(reduce(np.logical_or, differs))
    extra, extra_codes = np.unique(_joined([word[clashing] for word in words]), return_inverse=True)
    codes[clashing] = len(order) + extra_codes
    return codes, np.concatenate([_joined(distinct), extra])


def _joined(words: list[Array]) -> Array:
    return np.column_stack(words).view(f"S{_WORD * len(words)}").ravel()
