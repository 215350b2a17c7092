"""Where to measure next, as a table."""

import pandas as pd

from graphfield.posterior.core import Posterior

USUAL_COUNT = 10


def next_nodes(posterior: Posterior, most: int = USUAL_COUNT) -> pd.DataFrame:
    """The best unobserved nodes, in order and with their present estimates; `most` at most."""
    unobserved = len(posterior.graph) - posterior.loo().index.nunique()
    table = posterior.predict(posterior.suggest(min(most, unobserved)))
    table.insert(0, "rank", range(1, len(table) + 1))
    return table
