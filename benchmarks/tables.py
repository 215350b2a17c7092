"""Tables as Markdown."""

import pandas as pd


def markdown(table: pd.DataFrame, digits: int = 3) -> str:
    """Return the table without its index, and with floats to so many significant digits."""
    body = [[_cell(value, digits) for value in row] for row in table.itertuples(index=False)]
    rows = [list(map(str, table.columns)), ["---"] * table.shape[1], *body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:#.{digits}g}".rstrip(".").replace("-", "−")
    return str(value)
