"""Write a table as CSV, TSV, Excel or Parquet."""

import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from graphfield.errors import InputError, require
from graphfield.graph.phrases import shown
from graphfield.io.atomic import check_writable, replacing
from graphfield.io.files import FilePath, extension

_SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}
_LIBRARIES = {".xlsx": "openpyxl", ".parquet": "pyarrow", ".pq": "pyarrow"}
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_DIGITS = 1_048_576, 16_384, 15
_FLOAT = "%.14g"
"""The most digits that Python formats by its quick method, at a third of the cost of all 17."""

_CHUNK = 50_000


def check_table_path(path: FilePath, rows: int = 0) -> None:
    """Refuse a path to which `write_table` could not write so many rows."""
    kind, suffix = extension(path), Path(path).suffix.lower()
    if kind == suffix and kind in _LIBRARIES:
        require(_LIBRARIES[kind], "formats")
    elif kind not in _SEPARATORS or suffix not in (kind, ".gz"):
        raise InputError(
            f"Cannot write {path}: end its name in .csv, .tsv, .csv.gz, .xlsx or .parquet."
        )
    if kind == ".xlsx" and rows >= _EXCEL_ROWS:
        raise InputError(f"Cannot write {path}: {rows:,} rows are too many for Excel. Use .csv.")
    check_writable(path)


def write_table(frame: pd.DataFrame, path: FilePath | None) -> None:
    """Write a table whole or not at all; with no path, as CSV to standard output.

    The index is the first column, and is called "node" unless it has a name.
    """
    if not any(frame.index.names):
        frame = frame.rename_axis("node")
    table = frame.reset_index(allow_duplicates=True)
    if path is None:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_delimited(table, ","))
        sys.stdout.buffer.flush()
        return
    check_table_path(path, len(table))
    kind = extension(path)
    with replacing(path) as draft:
        if kind == ".xlsx":
            _write_workbook(table, draft)
        elif kind in _LIBRARIES:
            mixed = [name for name, column in table.items() if _is_mixed(column)]
            table.astype(dict.fromkeys(mixed, "string")).to_parquet(draft, index=False)
        else:
            packed = Path(path).suffix.lower() == ".gz"
            with gzip.GzipFile(draft, "wb", 6, mtime=0) if packed else draft.open("wb") as file:
                file.writelines(_delimited(table, _SEPARATORS[kind]))


def _is_mixed(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer")


def _delimited(table: pd.DataFrame, separator: str) -> Iterator[bytes]:
    """Yield the text in pieces. One template per row is several times as quick as `to_csv`."""
    special = re.compile(f'[{separator}"\r\n]')

    def quoted(values: list[Any]) -> list[str]:
        cells = list(map(str, values))
        if not special.search("".join(cells)):
            return cells
        return ['"' + c.replace('"', '""') + '"' if special.search(c) else c for c in cells]

    def field(column: pd.Series) -> tuple[str, list[Any]]:
        if column.dtype.kind != "f":
            return "%s", quoted(column.astype(object).where(column.notna(), "").tolist())
        if column.hasnans:
            return "%s", ["" if pd.isna(value) else _FLOAT % value for value in column.tolist()]
        return _FLOAT, column.tolist()

    yield (separator.join(quoted(list(table.columns))) + "\n").encode()
    for start in range(0, len(table), _CHUNK):
        chunk = table.iloc[start : start + _CHUNK]
        formats, columns = zip(*(field(column) for _, column in chunk.items()), strict=True)
        template = separator.join(formats) + "\n"
        yield "".join([template % row for row in zip(*columns, strict=True)]).encode()


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def cell(value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        if isinstance(value, float) and abs(value) < float("inf"):
            return value
        if isinstance(value, int) and abs(value) < 10**_EXCEL_DIGITS:
            return value
        text = WriteOnlyCell(sheet, str(value))
        text.data_type = "s"  # otherwise "=A1" is a formula, and "#N/A" an error
        return text

    if table.shape[1] > _EXCEL_COLUMNS:
        raise InputError(f"{table.shape[1]:,} columns are too many for Excel. Use .csv.")
    columns = [[name, *column.tolist()] for name, column in table.items()]
    for value in (value for column in columns for value in column if isinstance(value, str)):
        if ILLEGAL_CHARACTERS_RE.search(value):
            raise InputError(f"Excel cannot hold a control character in {shown(value)}. Use .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("graphfield")
    for row in zip(*columns, strict=True):
        sheet.append(list(map(cell, row)))
    book.save(path)
