"""Counts and lists of ids, as messages spell them."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np


def counted(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "edge"), counted(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(value: Any) -> str:
    """Return an id as the user would type it, cut short if it is long."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def edge(ids: Any, source: int, target: int) -> str:
    """Return the name of the edge between two positions."""
    return f"{shown(ids[source])}-{shown(ids[target])}"


def listed(values: Collection[Any], most: int = 5) -> str:
    """Return the first few values.

    >>> listed(["a", "b", 3, 4], most=3)
    "'a', 'b', 3 and 1 more"
    """
    first = ", ".join(map(shown, islice(values, most)))
    return first if len(values) <= most else f"{first} and {len(values) - most:,} more"
