"""Adjacency matrices: as a table, in Matrix Market's format, and as NumPy or SciPy saves them."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
from scipy import sparse

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.adapters import check_matrix_weight, from_labelled_matrix, from_matrix
from graphfield.graph.columns import named_ends
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import shown
from graphfield.graph.spelling import from_text
from graphfield.io.cells import as_values, is_number, is_word
from graphfield.io.files import check_archive, decode, reading_as
from graphfield.io.sheet import Sheet
from graphfield.limits import check_graph_size

_NARROW = 3
"""Up to this many columns, a square table is as likely to be a short list of edges."""


def read_square(sheet: Sheet, weight: str | None) -> Parts | None:
    r"""Read a table as an adjacency matrix, or return None if it is not one.

    >>> read_square(Sheet(",a,b\na,0,2\nb,2,0\n"), "auto").nodes.tolist()
    ['a', 'b']
    """
    top, *below = sheet.head
    if len(below) > sheet.width or not below or sheet.width < 2:
        return None
    names = [row[0] for row in below]
    corner = not top[0] or (is_word(top[0]) and not any(is_word(row[1]) for row in below))
    if corner and len(set(names) & set(top[1:])) == len(names) > 1:
        return _labelled(sheet, weight)
    if named_ends(top) and not _numbered_by_r(top[not top[0] :]):
        return None
    if not top[0]:
        return _labelled(sheet, weight) if sheet.width > _NARROW + 1 else None
    if any(map(is_word, names)):
        return None

    header = not all(map(is_number, top)) or len(below) == sheet.width
    header = header or top == [str(at) for at in range(sheet.width)] != top[:_NARROW]
    if header and not all(map(is_word, top)) and sheet.width <= _NARROW:
        return None
    rows, _ = sheet.rows(header)
    if len(rows) != sheet.width:
        return None
    try:
        matrix = _entries(rows, sheet)
    except InputError:
        if header or sheet.width <= _NARROW:
            return None
        raise
    diagonal = matrix.diagonal()
    mirrored = np.array_equal(matrix, matrix.T) and (diagonal == diagonal[0]).all()
    if (header or sheet.width <= _NARROW) and diagonal.any() and not mirrored:
        return None
    ids = from_text(top) if header and not _numbered_by_r(top) else None
    return _noted(from_matrix(matrix, weight, ids), sheet)


def _labelled(sheet: Sheet, weight: str | None) -> Parts | None:
    rows, spellings = sheet.rows(header=True, ids=[0])
    ids, columns = [spellings[code] for code in rows[0]], sheet.head[0][1:]
    if len(ids) != len(columns):
        if set(ids) <= set(columns):
            raise InputError(
                f"The matrix has {len(ids)} rows and {len(columns)} columns. Make it square."
            )
        return None
    if _numbered_by_r(columns) or columns == [f"X{label}" for label in ids]:
        columns = ids
    matrix = _entries(rows.iloc[:, 1:], sheet)
    return _noted(from_labelled_matrix(matrix, from_text(ids), from_text(columns), weight), sheet)


def _numbered_by_r(names: list[str]) -> bool:
    return names == [f"V{at + 1}" for at in range(len(names))]


def _entries(rows: pd.DataFrame, sheet: Sheet) -> Array:
    table = as_values(rows.rename(columns=lambda at: at + 1), sheet.separator)[0]
    for place, column in table.items():
        if column.dtype.kind == "O":
            words = column[[isinstance(cell, str) and is_word(cell) for cell in column]]
            line, cell = next(iter((words if len(words) else column).items()))
            raise InputError(
                f"Line {line} has {shown(cell)} in column {place}, but a matrix holds numbers, "
                "all in one notation. Correct it; 0 means no edge."
            )
    return table.to_numpy(dtype=np.float64)


def _noted(parts: Parts, sheet: Sheet) -> Parts:
    return parts.noting([*sheet.notes, "Read the table as an adjacency matrix."])


def read_matrix_market(data: bytes, weight: str | None) -> Parts:
    """Read a Matrix Market file. An entry that is listed twice is one edge, as in any list."""
    from scipy.io import mminfo, mmread

    data = decode(data).encode() + b"\n"
    with reading_as("Matrix Market"):
        rows, columns, entries, *_ = mminfo(BytesIO(data))
        check_graph_size(max(rows, columns))
        # The reader allocates what the header claims. A dense symmetric file stores about half.
        if entries > len(data) + rows:
            raise InputError(
                f"The header promises {entries:,} entries, more than the file can hold. "
                "Check that it is complete."
            )
        matrix = mmread(BytesIO(data), spmatrix=False)
    if not sparse.issparse(matrix) or rows != columns or matrix.dtype.kind == "c":
        return from_matrix(matrix, weight)
    check_matrix_weight(weight)
    values = matrix.data != 0 if weight is None else matrix.data
    parts = Parts.from_links(matrix.row, matrix.col, values.astype(np.float64), pd.RangeIndex(rows))
    return replace(parts, named=False)


def read_npz(data: bytes, weight: str | None) -> Parts:
    """Read a matrix saved by ``scipy.sparse.save_npz``."""
    with reading_as("a matrix from scipy.sparse.save_npz"):
        check_archive(data)
        matrix = sparse.load_npz(BytesIO(data))
        if hasattr(matrix, "check_format"):  # indices out of range would corrupt memory
            matrix.check_format(full_check=True)
    return from_matrix(matrix, weight)


def read_npy(data: bytes, weight: str | None) -> Parts:
    """Read a matrix saved by ``numpy.save``."""
    with reading_as("an array from numpy.save"):
        matrix = np.lib.format.read_array(BytesIO(data), allow_pickle=False)
    return from_matrix(matrix, weight)
