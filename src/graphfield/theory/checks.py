"""Check numbers where they enter, and state the valid range when they fail."""

import math

import numpy as np
from numpy.typing import ArrayLike

from graphfield.arrays import Array
from graphfield.errors import InputError


def numbers(
    name: str,
    values: ArrayLike,
    minimum: float = 0,
    *,
    strict: bool = False,
    whole: bool = False,
    infinite: bool = False,
) -> Array:
    """Return `values` as floats, if all are at least `minimum`, or above it when `strict`.

    >>> numbers("density", [0.5, -1])
    Traceback (most recent call last):
    graphfield.errors.InputError: density must be a finite number >= 0, not -1.
    """
    kind = "whole number" if whole else "number" if infinite else "finite number"
    rule = f"{name} must be a {kind}"
    rule += f" {'>' if strict else '>='} {minimum:g}" if minimum > -math.inf else ""
    rule += " or math.inf" if infinite else ""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{rule}, not {values!r}.") from None
    valid = array > minimum if strict else array >= minimum
    if whole:
        valid &= array == np.floor(array)
    if not infinite:
        valid &= np.isfinite(array)
    if not valid.all():
        raise InputError(f"{rule}, not {None if values is None else f'{array[~valid][0]:g}'}.")
    return array


def number(
    name: str,
    value: float,
    minimum: float = 0,
    *,
    strict: bool = False,
    whole: bool = False,
    infinite: bool = False,
) -> float:
    """Return `value` if it is one number that `numbers` accepts."""
    array = numbers(name, value, minimum, strict=strict, whole=whole, infinite=infinite)
    if array.ndim:
        raise InputError(f"{name} must be a single number, not {array.size} of them.")
    return float(array)


def integer(name: str, value: float, minimum: int = 0) -> int:
    """Return `value` if it is one whole number of at least `minimum`."""
    number(name, value, minimum, whole=True)
    return int(value)
