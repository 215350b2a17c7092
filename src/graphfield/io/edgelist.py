"""Edge lists, with or without a header."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from graphfield.arrays import Indices
from graphfield.errors import InputError
from graphfield.graph.columns import as_weights, choose_weight, is_similarity, named_ends, plain
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import listed, shown
from graphfield.io.cells import as_ids, as_values, is_number, is_word, note_strays, note_twins
from graphfield.io.sheet import Row, Sheet

_WIDEST = 5
"""Columns without a header. More are likelier to be a damaged matrix than a list of edges."""

_KIND_OF_NODE = re.compile(
    r"(node|vertex|id|name|from|to|source|target|origin|parent|child|neighbou?r|adjacent|gene"
    r"|protein|user|friend|follower|area|region|county|state|country|city|station|citing|cited"
    r"|start|end)+s?"
)


def read_edge_list(sheet: Sheet, weight: str | None) -> Parts:
    r"""Read a table with an edge in each row.

    >>> read_edge_list(Sheet("b a 2\nb c 3\n"), "auto").nodes.tolist()
    ['a', 'b', 'c']
    """
    header = _is_header(sheet.head)
    names = _names(sheet, header)
    first, second = ends = named_ends(names) or _leading_columns(names)
    notes = list(sheet.notes)
    # Names such as n1 and n2 could also be ids, so the choice is not made in silence.
    if header and (not named_ends(names) or _stem(names[first]) == _stem(names[second])):
        notes.append(f"Took the ends of each edge from {listed([names[at] for at in ends])}.")

    rows, spellings = sheet.rows(header, ends)
    if header and named_ends(names) and all(names[at] in spellings for at in ends):
        # Files that were joined end to end repeat their header.
        again = [rows[at] == spellings.index(names[at]) for at in ends]
        rows = rows[~(again[0] & again[1])]
    codes = np.stack([rows[first].to_numpy(), rows[second].to_numpy()])
    codes, ids = _without_decimals(*as_ids(codes, spellings, rows.index.to_numpy()), notes)
    if ids.dtype.kind == "O":
        notes += note_twins(ids, "The file", "id") + note_strays(ids)
    if not header and len(rows) > 2 and _stands_apart(codes, sheet.head[0]):
        notes.append(
            f"Read the first line, {listed(sheet.head[0])}, as an edge. If it is a header, "
            "change it to source and target."
        )

    place, choice = _weight_column(sheet, names, ends, weight)
    values = None
    if place is not None:
        column = as_values(rows[[place]].set_axis([names[place]], axis=1), sheet.separator)[0]
        values = as_weights(column[names[place]], codes, ids, is_word)
    return Parts.from_edge_list(codes, values, ids).noting([*notes, *choice])


def _weight_column(
    sheet: Sheet, names: list[str], ends: tuple[int, int], weight: str | None
) -> tuple[int | None, list[str]]:
    """Return the place of the weights. A column without a header answers to its number."""
    others = [name for at, name in enumerate(names) if at not in ends]
    if f"column {weight}" in others:
        weight = f"column {weight}"
    elif others == ["column 3"] and weight in ("auto", "weight"):
        weight = "column 3" if any(is_number(row[2]) for row in sheet.head) else weight
    chosen, notes = choose_weight(others, weight)
    places = (at for at, name in enumerate(names) if name == chosen and at not in ends)
    return next(places, None), notes


def _names(sheet: Sheet, header: bool) -> list[str]:
    if sheet.width < 2:
        raise InputError(
            f"An edge list has two ids in each row, but the first is {listed(sheet.head[0])}. "
            "Separate them with a comma, a semicolon, a tab or a space."
        )
    if header:
        return sheet.head[0]
    if sheet.legend and (named_ends(sheet.legend) or any(map(is_similarity, sheet.legend[2:]))):
        return sheet.legend
    if sheet.width > _WIDEST:
        raise InputError(
            f"The table has {sheet.width} columns and no header, and is not a square matrix of "
            "numbers. If it lists edges, add a header that names the columns source and target."
        )
    return [f"column {at + 1}" for at in range(sheet.width)]


def _leading_columns(names: list[str]) -> tuple[int, int]:
    """Return the first two columns that are neither an unnamed index nor a weight."""
    skipped: set[Hashable] = {"", "Unnamed: 0"}
    places = [
        at for at, name in enumerate(names) if name not in skipped and not is_similarity(name)
    ]
    if len(places) < 2:
        raise InputError(
            f"An edge list has two columns of ids, but this one has {listed(names)}. "
            "Name them source and target."
        )
    return places[0], places[1]


def _is_header(head: list[Row]) -> bool:
    """Tell whether the first row names the columns, rather than being an edge."""
    first, *rest = head
    if len(first) < 2:
        return False
    if not first[0] and len(first) > 2:
        return any(row[0] for row in rest) or all(map(is_word, filter(None, first)))
    if any(map(is_similarity, first[2:])) or "weight" in map(plain, first):
        return True
    ids = {cell for row in rest if row != first for cell in row[:2]}
    recurs = not ids.isdisjoint(first[:2])
    if ends := named_ends(first):
        one, other = (first[at] for at in ends)
        if _stem(one) != _stem(other) and len(one) > 1:
            return True
        # "u v" and "node1 node2" may be ids, like the ones below them.
        alike = any(_stem(cell) == _stem(one) and len(cell) <= len(one) + 3 for cell in ids)
        if not recurs and not alike:
            return True
    if recurs or not rest or not (is_word(first[0]) and is_word(first[1])):
        return False
    for name, *cells in list(zip(*head, strict=True))[2:]:
        if is_word(name) and any(map(is_number, cells)) and not any(map(is_word, cells)):
            return True
    if not any(map(_has_digit, first[:2])) and all(map(_has_digit, ids)):
        return True
    return all(_KIND_OF_NODE.fullmatch(plain(name)) for name in first[:2])


def _stem(name: str) -> str:
    """Return a name without its last letter or its final number; all single letters are alike."""
    return re.sub(r"(\d+|.)$", "", name)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _stands_apart(codes: Indices, first: Row) -> bool:
    """Tell whether the first edge joins two words that occur nowhere else."""
    return is_word(first[0]) and is_word(first[1]) and not np.isin(codes[:, 1:], codes[:, 0]).any()


def _without_decimals(codes: Indices, ids: pd.Index, notes: list[str]) -> tuple[Indices, pd.Index]:
    """Merge 12.0 with 12, as happens where one column has been through floating point."""
    if ids.dtype.kind != "O" or not all(
        re.fullmatch(r"(0|[1-9][0-9]{0,14})(\.0)?", s) for s in ids
    ):
        return codes, ids
    merged, numbers = pd.factorize(ids.astype(np.float64).astype(np.int64))
    if len(numbers) == len(ids):
        return codes, ids
    example = next(label for label in ids if "." in label)
    notes.append(f"Took ids such as {shown(example)} for whole numbers, as the others are.")
    return merged[codes], pd.Index(numbers)
