"""Tables as Markdown."""

import pandas as pd


def markdown(table: pd.DataFrame) -> str:
    """Return the table without its index, and with floats to three significant digits."""
    body = [[_cell(value) for value in row] for row in table.itertuples(index=False)]
    rows = [list(map(str, table.columns)), ["---"] * table.shape[1], *body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:#.3g}".rstrip(".").replace("-", "−")
    return str(value)
