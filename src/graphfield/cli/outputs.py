"""Check where results go before any work is done, and put tables there."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from graphfield.cli.streams import writing
from graphfield.errors import InputError
from graphfield.io.atomic import check_writable
from graphfield.io.export import check_table_path, write_table

_TABLES = "--out", "--ranking"


def check_outputs(outputs: Mapping[str, Path | None], inputs: Sequence[Path]) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = dict.fromkeys(inputs, "the input")
    for option, path in outputs.items():
        if path is None:
            continue
        for other, role in taken.items():
            if _same_file(path, other):
                raise InputError(
                    f"{option} {path} would overwrite {role} {other}. Choose another name."
                )
        taken[path] = option
        (check_table_path if option in _TABLES else check_writable)(path)


def put_table(frame: pd.DataFrame, path: Path | None) -> None:
    """Write a table to a file, or else to standard output."""
    with writing(sys.stdout):
        write_table(frame, path)


def _same_file(first: Path, second: Path) -> bool:
    first, second = first.expanduser(), second.expanduser()
    try:
        return first.samefile(second) and first.is_file()
    except OSError:
        return first.absolute().parent.resolve() / first.name == second.resolve()
