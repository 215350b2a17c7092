"""Numbers and tables, with as many digits as they deserve."""

import math

import pandas as pd

_MOST_ROWS = 40


def figure(value: float, scale: float = 0.0) -> str:
    """A number, to the third digit of the scale on which it varies, or else to its own fourth.

    >>> figure(1000000.123, 1.5), figure(-4e-9, 2.07), figure(1712.34), figure(2.5e-9)
    ('1,000,000.12', '0', '1,712', '2.5e-09')
    """
    return f"{_rounded(value, _decimals(scale or abs(value) / 10)):,.12g}"


def span(low: float, high: float) -> str:
    """The range of some numbers."""
    if low == high:
        return f"all {figure(low)}"
    return f"from {figure(low, min(abs(low), high - low))} to {figure(high, (high - low) / 10)}"


def table(estimates: pd.DataFrame, **columns: list[str]) -> str:
    """Means, sds and intervals, and further columns of text. What has no sd shows its value."""
    cells = [_cells(*row) for row in estimates.to_numpy()]
    frame = pd.DataFrame(cells, estimates.index, ["mean", "sd", "2.5%", "97.5%"]).assign(**columns)
    if not estimates["sd"].any():
        frame = frame[["mean", *columns]].rename(columns={"mean": "value"})
    widths = [len(name) + 1 for name in frame.columns]  # headings too are two spaces apart
    return frame.to_string(max_rows=_MOST_ROWS, col_space=widths) + "\n"


def _cells(mean: float, sd: float, low: float, high: float) -> list[str]:
    if not sd:
        return [figure(mean), "", "", ""]
    decimals = _decimals(min(sd, max(10 * low, sd / 100)) if low > 0 else sd)
    style = f",.{max(decimals, 0)}f" if abs(decimals) < 8 else ".12g"
    return [format(_rounded(x, decimals), style) for x in (mean, sd, low, high)]


def _decimals(scale: float) -> int:
    """The place of the third digit of a scale."""
    return 2 - math.floor(math.log10(scale)) if 0 < scale < math.inf else 0


def _rounded(value: float, decimals: int) -> float:
    return round(float(value), decimals) + 0.0  # without the sign of −0
