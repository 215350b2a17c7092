"""What the cells of a table mean: ids, numbers, labels, or nothing."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import compress, islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.graph.phrases import counted, listed, shown
from graphfield.graph.spelling import from_text

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL"})
"""Marks for a missing value in any column but the ids."""

_NO_NUMBER = MISSING | {"None", "none", "null", "na", "NAN", "."}
"""Marks for a missing value among numbers. Elsewhere they may well be labels."""

NO_BREAK = "\N{NO-BREAK SPACE}"

_MOST_STRAYS = 5
_MOST_COMPARED = 20_000
"""More names than this were not typed by hand."""


def _notation(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[+-]?[0-9]+)?"
    return re.compile(rf"[+-]?(?:{digits}|inf|infinity)", re.IGNORECASE | re.ASCII)


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def tidy(cell: str) -> str:
    """Return text without padding or no-break spaces, and with accents joined to letters."""
    return normalize("NFC", cell.strip().replace(NO_BREAK, " "))


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number in either notation.

    >>> is_number("1,5"), is_number("-1 234.5"), is_number("1.5.2")
    (True, True, False)
    """
    return bool(_decimal_marks([cell]))


def is_word(cell: str) -> bool:
    """Tell whether a cell is neither a number nor a mark for a missing one."""
    return cell not in _NO_NUMBER and not is_number(cell)


def is_blank(column: pd.Series) -> Indices:
    """Tell which cells hold nothing at all."""
    blank = column.isna()
    if column.dtype.kind == "O":
        blank |= column.astype(str).str.strip() == ""
    return blank.to_numpy()


def note_twins(names: Collection[str], owner: str, noun: str) -> list[str]:
    """Return a note if some names differ only in case, letter width or a final full stop.

    >>> note_twins(["oak", "elm", "Oak."], "It", "label")
    ["It has 2 labels that differ only in how they are typed, and were kept apart: 'oak', 'Oak.'."]
    """
    if len(names) > _MOST_COMPARED:
        return []
    loose = pd.Index([normalize("NFKC", name).casefold().rstrip(".") for name in names])
    twins = sorted(compress(names, loose.duplicated(keep=False)), key=str.casefold)
    if not twins:
        return []
    return [
        f"{owner} has {counted(len(twins), noun)} that differ only in how they are typed, and "
        f"were kept apart: {listed(twins)}."
    ]


def note_strays(ids: Collection[str]) -> list[str]:
    """Return a note if all but a few ids are whole numbers. The few may be slips.

    >>> note_strays(["1", "2", "3", "4", "5", "#REF!"])
    ["The ids are whole numbers, except for '#REF!'. Each was kept as a node of its own."]
    """
    others = (label for label in ids if not (label.isascii() and label.isdigit()))
    strays = list(islice(others, _MOST_STRAYS + 1))
    if not 0 < len(strays) <= min(_MOST_STRAYS, len(ids) / 4):
        return []
    return [
        f"The ids are whole numbers, except for {listed(strays)}. Each was kept as a node of its "
        "own."
    ]


def as_ids(
    codes: Indices, ids: list[str], lines: Indices, advice: str = ""
) -> tuple[Indices, pd.Index]:
    """Check the ids in use, and return codes into an index of those alone.

    `codes` has a row for each column of ids, and `lines` gives the line of each of its columns.
    `advice` ends any error.
    """
    used = np.zeros(len(ids), dtype=bool)
    used[codes] = True
    if not used.all():
        codes, ids = (np.cumsum(used) - 1)[codes], list(compress(ids, used.tolist()))

    # "NA" is Namibia among other names, and a gap among numbers.
    gaps = MISSING.intersection(ids)
    if gaps and not all(label.isdigit() or label in gaps for label in ids):
        gaps &= {""}
    broken = [label for label in ids if "\n" in label] if "\n" in "".join(ids) else []
    if gaps or broken:
        faulty = pd.Index(ids).isin([*gaps, *broken])[codes].any(axis=0)
        fault = "lacks an id" if gaps else "has a line break in an id, or a stray quotation mark"
        line = lines[faulty.argmax()]
        raise InputError(f"Line {line} {fault}. Correct it, or delete the line. {advice}".rstrip())
    return codes, from_text(ids)


def as_values(table: pd.DataFrame, separator: str) -> tuple[pd.DataFrame, list[str]]:
    """Turn columns of text into numbers, booleans or tidy labels, and note any choice made.

    A column with even one word in it stays text.

    >>> table = pd.DataFrame({"y": ["1,5", "NA"], "z": ["1,5", "high"]}, dtype=object)
    >>> as_values(table, ";")[0].to_numpy().tolist()
    [[1.5, '1,5'], [nan, 'high']]
    """
    columns: dict[int, Any] = {}
    texts = {}
    for at, (_, column) in enumerate(table.items()):
        columns[at] = column.to_numpy()
        if column.dtype.kind == "O":
            codes, distinct = pd.factorize(column.fillna(""))
            cells = [tidy(str(cell)) for cell in distinct.tolist()]
            texts[at] = codes, cells, _decimal_marks(c for c in cells if c not in _NO_NUMBER)

    evident = {marks for _, _, marks in texts.values() if len(marks) == 1}
    notes: list[str] = []
    for at, (codes, cells, marks) in texts.items():
        name = shown(table.columns[at])
        if marks:
            mark = marks if len(marks) == 1 else _likely_mark(cells, evident, separator, name)
            columns[at] = _numbers(cells, mark)[codes]
        else:
            columns[at] = _labels(cells, name, notes)[codes]
    columns = {at: _narrowed(values) for at, values in columns.items()}
    return pd.DataFrame(columns, index=table.index).set_axis(table.columns, axis=1), notes


def _narrowed(values: Array) -> Array:
    """Return whole numbers as integers, however they were written."""
    if values.dtype.kind == "f" and np.all((values == np.trunc(values)) & (np.abs(values) < 2**53)):
        return values.astype(np.int64)
    return values


def _ascii(cell: str) -> str:
    """Replace typographic minus signs, no-break spaces and full-width digits."""
    if cell.isascii():
        return cell
    plain = normalize("NFKC", cell).replace("−", "-")
    return plain if sum(map(str.isdecimal, plain)) == sum(map(str.isdecimal, cell)) else cell


def _decimal_marks(cells: Iterable[str]) -> str:
    """Return the decimal marks under which every cell is a number."""
    marks = ".,"
    for cell in map(_ascii, cells):
        for mark in marks:
            if not _NOTATIONS[mark].fullmatch(cell):
                marks = marks.replace(mark, "")
        if not marks:
            break
    return marks


def _likely_mark(cells: Sequence[str], evident: set[str], separator: str, name: str) -> str:
    """Settle a column such as 1,234 or 1.234 by the rest of the file, or stop."""
    numbers = [_ascii(cell) for cell in cells if cell not in _NO_NUMBER]
    marked = [number for number in numbers if "," in number or "." in number]
    if len(evident) == 1:
        return next(iter(evident))
    if not marked or separator == ",":
        return "."
    # Three decimals in every cell are a number format; in some cells only, they may be thousands.
    if "." in marked[0] and (separator != ";" or len(marked) == len(numbers)):
        return "."
    if "," in marked[0] and separator == ";" and len(marked) == len(numbers):
        return ","
    raise InputError(
        f"In column {name}, {shown(marked[0])} may have a decimal mark or a thousands separator. "
        "Save the numbers without thousands separators, or with another number of decimals."
    )


def _numbers(cells: Sequence[str], mark: str) -> Array:
    table = _TO_PYTHON[mark]
    return np.array(
        [np.nan if c in _NO_NUMBER else float(_ascii(c).translate(table)) for c in cells]
    )


def _labels(cells: Sequence[str], name: str, notes: list[str]) -> Array:
    labels = [cell for cell in dict.fromkeys(cells) if cell not in MISSING]
    if all(label.lower() in ("true", "false") for label in labels):
        truths = [np.nan if cell in MISSING else cell.lower() == "true" for cell in cells]
        return np.array(truths, dtype=object if MISSING.intersection(cells) else bool)

    gaps = set(MISSING.intersection(cells))
    if "NA" in gaps and "" in gaps and all(re.fullmatch("[A-Z]{2}", label) for label in labels):
        gaps.remove("NA")
        notes.append(f"Kept 'NA' as a label in column {name}, where blanks mark what is missing.")
    if marks := sorted(gaps - {""}):
        notes.append(f"Took {listed(marks)} in column {name} to mean missing.")
    words = list(islice(filter(is_word, labels), _MOST_STRAYS + 1))
    if 0 < len(words) <= _MOST_STRAYS and 2 * len(words) < len(labels):
        notes.append(f"Read column {name} as labels, since it has {listed(words)} among numbers.")
    notes += note_twins(labels, f"Column {name}", "label")
    return np.array([np.nan if cell in gaps else cell for cell in cells], dtype=object)
