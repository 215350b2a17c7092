"""Read a table with a row for each observation or node, and find its columns."""

import re
from collections.abc import Hashable
from io import BytesIO

import numpy as np
import pandas as pd

from graphfield.errors import InputError, require
from graphfield.graph.columns import find_name, plain
from graphfield.graph.phrases import listed, shown
from graphfield.graph.spelling import as_index
from graphfield.io.cells import as_ids, as_values, is_blank, is_number, is_word
from graphfield.io.files import FilePath, decode, extension, naming, read_bytes, reading_as
from graphfield.io.sheet import WORKBOOKS, Sheet
from graphfield.limits import check_file_size, unpacked_limit

PARQUET = ".parquet", ".pq"

_UNNAMED = "", "Unnamed: 0"
_ID_NAME = re.compile(r"(node|vertex|area|region|geo|id)(id)?\d*|name|code|key|fips")
_MOST_CODES = 20
_QUANTITY = re.compile(r"-?([$€£¥₹]?) ?-?\d(?:[\d.,' ]*\d)? ?(\D*)")
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)


def read_table(path: FilePath, id_column: str | None = None) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet table, indexed by its first column or by `id_column`.

    Ids keep their spelling and may repeat. A column is numeric if every cell is a number or
    missing, and otherwise text. ``table.attrs["notes"]`` holds sentences on what was assumed.
    """
    with naming(path):
        data, kind = read_bytes(path), extension(path)
        if kind in (".xls", ".ods", ".dbf", ".json"):
            raise InputError("This format cannot be read. Save the table as .xlsx or .csv.")
        if kind in PARQUET:
            table, notes = _indexed(read_parquet(data), id_column), list[str]()
        else:
            sheet = Sheet.from_workbook(data) if kind in WORKBOOKS else Sheet(decode(data))
            table, notes = _from_sheet(sheet, id_column)
        if not len(table):
            raise InputError("The table has a header but no rows. Export it again.")
    table.attrs["notes"] = tuple(notes)
    return table


def find_column(table: pd.DataFrame, name: str, path: FilePath) -> Hashable:
    """Return the label of the column that `name` means, in whatever case it is typed.

    A column of measurements with units or a stray word is refused: it would pass for classes.

    >>> find_column(pd.DataFrame({"Speed": [61.0]}), "speed", "nodes.csv")
    'Speed'
    """
    with naming(path):
        if name == table.index.name and name not in table.columns:
            raise InputError(
                f"Column {shown(name)} was taken for the ids. Name their column with --id."
            )
        label = find_name(list(table.columns), name)
        if table[label].dtype.kind == "O":
            _check_units(table[label].dropna())
            _check_measurements(table[label])
        return label


def names_ids(label: Hashable) -> bool:
    """Tell whether a column is named as ids usually are.

    >>> names_ids("Node ID"), names_ids("2024"), names_ids("speed")
    (True, False, False)
    """
    return bool(_ID_NAME.fullmatch(plain(label)))


def _check_units(column: pd.Series) -> None:
    """Refuse numbers that all carry one unit, unless they repeat, as the doses of a trial do."""
    cells = column.unique()
    if len(cells) <= max(len(column) / 2, 2):
        return
    units = {found and found.groups() for found in map(_QUANTITY.fullmatch, map(str, cells))}
    if len(units) == 1 and (unit := "".join(units.pop() or ())):
        raise InputError(
            f"Column {shown(column.name)} holds numbers with a unit: {listed(cells, 3)}. Remove "
            f"{shown(unit)} from its cells."
        )


def _check_measurements(column: pd.Series) -> None:
    """Refuse text that is mostly numbers, unless they are few and whole, as class codes are."""
    cells = [cell for cell in column.dropna().unique() if isinstance(cell, str)]
    numbers, words = list(filter(is_number, cells)), list(filter(is_word, cells))
    codes = len(numbers) <= _MOST_CODES and all(cell.lstrip("-").isdecimal() for cell in numbers)
    if codes or len(numbers) <= len(words):
        return
    if not words:
        raise InputError(
            f"Column {shown(column.name)} holds numbers as text, or in mixed notations: "
            f"{listed(numbers)}. Save them as numbers, all with one decimal mark."
        )
    raise InputError(
        f"Column {shown(column.name)} holds numbers, but node "
        f"{shown(column.eq(words[0]).idxmax())} has {shown(words[0])}. Write it as a plain number, "
        "or leave the cell empty."
    )


def read_parquet(data: bytes) -> pd.DataFrame:
    """Return a Parquet file's table, with a named index among the columns."""
    parquet = require("pyarrow.parquet", "formats")
    with reading_as("Parquet"):
        file = parquet.ParquetFile(BytesIO(data))
        cells = file.metadata.num_rows * file.metadata.num_columns
        check_file_size(cells, unpacked_limit(len(data)))  # each takes a byte at least
        table: pd.DataFrame = file.read().to_pandas()
        labelled = any(table.index.names) or table.index.dtype.kind == "O"
        return table.reset_index() if labelled else table


def _indexed(table: pd.DataFrame, id_column: str | None) -> pd.DataFrame:
    names = list(table.columns)
    if not names:
        raise InputError("The table has no columns. Export it again.")
    name = names[0] if id_column is None else find_name(names, id_column)
    ids = as_index(table[name])
    if ids.hasnans:
        raise InputError(f"Row {ids.isna().argmax() + 1} lacks an id. Fill it in, or drop the row.")
    return table.drop(columns=[name]).set_axis(ids.rename(name))


def _from_sheet(sheet: Sheet, id_column: str | None) -> tuple[pd.DataFrame, list[str]]:
    # numpy.savetxt writes its header as a comment.
    legend = sheet.legend if any(map(is_number, sheet.head[0])) else None
    given = legend or sheet.head[0]
    names = [f"column {at + 1}" if name in _UNNAMED else name for at, name in enumerate(given)]
    blank = [at for at in range(len(names)) if not any(row[at] for row in sheet.head)]
    chosen = next(at for at in range(len(names)) if at not in blank)
    if id_column is not None:
        chosen = names.index(str(find_name(names, id_column)))
    doubtful = id_column is None and chosen == 0 and given[0] in _UNNAMED and len(names) > 2
    rows, spellings = sheet.rows(header=not legend, ids=[0, 1] if doubtful else [chosen])
    notes = list(sheet.notes)
    unused = [at for at in blank if is_blank(rows[at]).all()]
    if doubtful:
        first, second = ([spellings[code] for code in rows[at]] for at in (0, 1))
        if _counts_rows(first, second, names[1]):
            unused, chosen = [*unused, 0], 1
            notes.append(f"Took the ids from {shown(names[1])}, not the unnamed first column.")
        else:
            rows[1] = np.array(second, dtype=object)

    if len(rows) > 1 and _TOTAL.fullmatch(last := spellings[rows[chosen].iloc[-1]]):
        rows = rows.iloc[:-1]
        notes.append(f"Skipped the last row, {shown(last)}.")
    advice = f"If the ids are not in {shown(names[chosen])}, name their column with --id."
    codes, ids = as_ids(rows[[chosen]].to_numpy().T, spellings, rows.index.to_numpy(), advice)
    kept = [at for at in range(len(names)) if at != chosen and at not in unused]
    table, choices = as_values(
        rows[kept].set_axis([names[at] for at in kept], axis=1), sheet.separator
    )
    return table.set_axis(ids[codes[0]].rename(names[chosen])), notes + choices


def _counts_rows(first: list[str], second: list[str], name: str) -> bool:
    """Tell whether an unnamed first column is the row numbers of pandas or R, and not the ids."""
    if not all(map(str.isdecimal, first)):
        return False
    if names_ids(name):
        return True
    counting = any(first == [str(at + base) for at in range(len(first))] for base in (0, 1))
    if not counting or len(set(second) - {""}) < len(second):
        return False
    if not all(map(str.isdecimal, second)):
        return not any(map(is_number, second))
    if any(re.match("0.", cell) for cell in second):
        return True
    raise InputError(
        f"The ids may be the unnamed first column or {shown(name)}. Choose with "
        f"--id 'column 1' or --id {shown(name)}."
    )
