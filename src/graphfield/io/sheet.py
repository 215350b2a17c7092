"""Find the table in delimited text or a workbook: its separator, its first row, its cells."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from itertools import islice
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from graphfield.errors import InputError, require
from graphfield.graph.columns import named_ends
from graphfield.graph.phrases import counted, shown
from graphfield.io.cells import MISSING, is_blank, is_number, is_word, tidy
from graphfield.io.files import check_archive, reading_as
from graphfield.io.interning import cell_types, intern, may_be_cut

Row: TypeAlias = list[str]

WORKBOOKS = ".xlsx", ".xlsm"

_HEAD = 100
"""Lines that decide the layout."""

_PREAMBLE = 20
"""Rows that may stand above a table."""

# "#python" may be an id, so a comment's mark is followed by a space or another mark.
_COMMENT = re.compile(r"^(?:[#%](?:[ \t#%].*)?|```\w*)$", re.MULTILINE)
_LINE = re.compile(r".*\n|.+")
_QUOTED_DECIMALS = re.compile(r',(?<=\d,)\d+"')
_SPACES = " "
"""As a separator, any run of spaces and tabs."""


class Sheet:
    r"""A table in text, below any comments and titles.

    Attributes:
        head: The first rows that hold anything, all of one length. The first may be a header.
        legend: The last comment above the table, if it has a field for each column.
        notes: Sentences on what was passed over.

    >>> sheet = Sheet("Survey of 2024\n\nnode;speed\na;1,5\n")
    >>> sheet.separator, sheet.head
    (';', [['node', 'speed'], ['a', '1,5']])
    """

    def __init__(self, text: str, separator: str | None = None) -> None:
        if declared := re.match(r'"?sep=([,;|\t])"?(?=\n)', text):
            text, separator = text[declared.end() :], declared[1]
        original = text
        if any(mark in text for mark in "#%`"):
            text = _COMMENT.sub("", text)  # the line stays, so that line numbers hold
        self._text = text
        above = text[: len(text) - len(text.lstrip())].count("\n")
        lines = [line[0] for line in islice(_LINE.finditer(text), above, above + _HEAD)]
        self.separator = separator or _separator(lines)

        rows, numbers = _split(lines, self.separator)
        if not any(map(any, rows)):
            raise InputError("The file has no rows. Export it again.")
        first = _first_row(rows)
        titles = [" ".join(row).strip() for row in rows[:first] if any(row)]
        self.notes = []
        if titles:
            self.notes.append(
                f"Skipped {counted(len(titles), 'line')} above the table, from {shown(titles[0])}."
            )
        self._starts = above + numbers[first], above + numbers[first + 1]

        head = [row for row in rows[first:] if any(row)]
        # R's write.table gives the column of row names no field in the header.
        like_r = self.separator in "\t " or lines[numbers[first]].startswith('"')
        if like_r and _lacks_corner(head):
            head[0] = ["", *head[0]]
        for row, number in zip(rows[first:], numbers[first:], strict=False):
            if any(row[len(head[0]) :]):
                raise _too_many_fields(above + number + 1)
        self.width = max(map(_extent, head))
        self._fields = max(map(len, [head[0], *rows[first:]]))
        self.head = [(row + [""] * self.width)[: self.width] for row in head]

        comments = [line[0] for line in islice(_LINE.finditer(original), self._starts[0])]
        last = comments[-1] if comments and _COMMENT.match(comments[-1]) else ""
        legend = _split([last.lstrip("#%").strip(" \n")], self.separator)[0][0]
        self.legend = legend if len(legend) == self.width else None

    @classmethod
    def from_workbook(cls, data: bytes) -> Self:
        """Find the table in the first sheet of an Excel workbook that has two columns."""
        require("openpyxl", "formats")
        with reading_as("an Excel workbook"):
            check_archive(data)
            with pd.ExcelFile(BytesIO(data), engine="openpyxl") as book:
                names = book.sheet_names
                for name in names:
                    cells = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
                    if cells.shape[1] > 1:
                        break
                # pandas makes a gap of every error, but only #N/A means one.
                if cells.isna().any(axis=None):
                    cells = cells.where(cells.notna(), pd.DataFrame(book.book[name].values))
        sheet = cls(cells.to_csv(header=False, index=False, quoting=csv.QUOTE_ALL), ",")
        if len(names) > 1:
            sheet.notes.append(f"Read the sheet {shown(name)}, of {len(names)} in the workbook.")
        return sheet

    def rows(self, header: bool, ids: Sequence[int] = ()) -> tuple[pd.DataFrame, list[str]]:
        """Return the rows that hold anything, indexed by line, with the columns numbered.

        The columns `ids` hold codes into the list of spellings that is returned as well. The
        others hold plain numbers, or else text.
        """
        longest = max(
            (len(row[at].encode()) for row in self.head[header:] for at in ids), default=0
        )
        for kind in cell_types(longest):
            table = self._parse(self._starts[header], dict.fromkeys(ids, kind))
            cells = [np.ascontiguousarray(table[at], dtype=kind) for at in ids]
            if not any(map(may_be_cut, cells)):
                break
        codes, spellings = intern(cells) if ids else (np.empty((0, len(table))), [])
        columns = dict(table.items()) | dict(zip(ids, codes, strict=True))
        rows = pd.DataFrame({at: columns[at] for at in range(self.width)}, table.index, copy=False)

        nothing = spellings.index("") if "" in spellings else -1
        blank = np.flatnonzero((codes == nothing).all(axis=0))
        for at in set(range(self.width)).difference(ids):
            blank = blank[is_blank(rows[at].iloc[blank])] if len(blank) else blank
        return rows.drop(rows.index[blank]) if len(blank) else rows, spellings

    def _may_have_decimal_commas(self) -> bool:
        """If so, 1.200 is not a plain number."""
        if self.separator == ",":
            return '"' in self._text and _QUOTED_DECIMALS.search(self._text) is not None
        return self.separator == ";" or "," in self._text

    def _parse(self, start: int, types: dict[int, Any]) -> pd.DataFrame:
        if self._may_have_decimal_commas():
            types = dict.fromkeys(range(self._fields), object) | types
        options: dict[str, Any] = {
            "sep": r"\s+" if self.separator == _SPACES else self.separator,
            "names": range(self._fields),
            "dtype": types,
            "na_values": {at: [""] for at in range(self._fields) if at not in types},
            "keep_default_na": False,
            "skip_blank_lines": False,
            "skipinitialspace": True,
        }
        stream = BytesIO(self._text.encode())
        stream.seek(offset := sum(map(len, islice(stream, start))))
        with reading_as("a table"), warnings.catch_warnings():
            # Reading in pieces is quicker, unless the pieces disagree on a column's type.
            warnings.simplefilter("error", pd.errors.DtypeWarning)
            try:
                try:
                    table: pd.DataFrame = pd.read_csv(stream, **options)
                except pd.errors.DtypeWarning:
                    stream.seek(offset)
                    table = pd.read_csv(stream, low_memory=False, **options)
            except pd.errors.ParserError as error:
                if place := re.search(r"fields in line (\d+)", str(error)):
                    raise _too_many_fields(start + int(place[1])) from error
                raise
        table.index = pd.RangeIndex(start + 1, start + 1 + len(table))
        return table


def _too_many_fields(line: int) -> InputError:
    return InputError(
        f"Line {line} has more fields than the first row of the table. Give every column a name, "
        "and put quotes around any value that contains the separator."
    )


def _split(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """Return rows of tidy cells, and the number of lines before each row and after the last."""
    if separator == _SPACES:
        lines = [line.replace("\t", " ").strip(" \n") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, numbers = [], [0]
    with reading_as("a table"):
        for row in reader:
            rows.append(list(map(tidy, row)))
            numbers.append(reader.line_num)
    return rows, numbers


def _separator(lines: list[str]) -> str:
    """Return the separator that gives most lines one number of fields; spaces as a last resort."""
    filled = [line for line in lines if line.strip()]

    def agreement(separator: str) -> int:
        if separator != _SPACES and not any(separator in line for line in filled):
            return 0
        widths = Counter(len(row) for row in _split(filled, separator)[0] if len(row) > 1)
        return max(widths.values(), default=0)

    best = max("\t;,|", key=agreement)
    return best if 2 * agreement(best) > agreement(_SPACES) else _SPACES


def _extent(row: Row) -> int:
    """Return the number of cells up to the last that holds anything."""
    return next((at + 1 for at in reversed(range(len(row))) if row[at]), 0)


def _first_row(rows: list[Row]) -> int:
    """Return the place of the table's first row, below titles, export details and group names."""
    filled = [at for at, row in enumerate(rows) if any(row)]
    usual = Counter(_extent(rows[at]) for at in reversed(filled)).most_common(1)[0][0]
    for place, at in enumerate(filled[:_PREAMBLE]):
        row, before = rows[at], [rows[other] for other in filled[:place]]
        if not all(map(is_word, filter(None, row))) or _extent(row) < 2:
            continue
        below = [rows[other] for other in filled[place + 1 :]]
        if before and (not below or row in before):
            continue
        if not before and named_ends(row):
            return at
        # A row of words starts the table if it is fuller than all above, or if it follows a gap
        # and names columns.
        fuller = all(sum(map(bool, other)) < sum(map(bool, row)) for other in before)
        unnumbered = not any(is_number(cell) for other in before for cell in other[1:])
        if before and any(rows[at - 1]):
            if fuller and unnumbered and (named_ends(row) or _heads_numbers(row, below)):
                return at
        elif before and (named_ends(row) or _heads_numbers(row, below) or (fuller and place > 1)):
            return at
    for at in filled[:_PREAMBLE]:
        remark = rows[at][0].startswith(("#", "%")) and len(rows[at]) != len(rows[filled[-1]])
        if not remark and (_extent(rows[at]) > 1 or usual == 1 == _extent(rows[filled[-1]])):
            return at if usual > 1 else filled[0]
    return filled[0]


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Tell whether a word of the row stands above a column of numbers."""
    for at, name in enumerate(row):
        cells = [other[at] for other in below if at < len(other) and other[at] not in MISSING]
        if name and cells and all(map(is_number, cells)):
            return True
    return False


def _lacks_corner(head: list[Row]) -> bool:
    """Tell whether a header is one field short of every row, and the rows have distinct names."""
    header, *rows = head
    return (
        len({row[0] for row in rows}) == len(rows) > 0
        and all(_extent(row) == len(header) + 1 for row in rows)
        and all(map(is_word, header))
    )
