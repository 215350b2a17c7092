"""The largest inputs accepted. Each is checked before memory is spent on it."""

from graphfield.errors import InputError

MAX_NODES = 50_000_000
MAX_EDGES = 500_000_000
"""Both directions of every edge must fit 32-bit indices."""

MAX_CLASSES = 1_000

MAX_FILE_BYTES = 8 * 2**30
"""On disk, and after decompression."""

MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 256 * 2**20
"""A compressed file may unpack to this size, or to MAX_EXPANSION times its own if that is more."""


def check_graph_size(nodes: int, edges: float = 0) -> None:
    """Refuse a graph with too many nodes or edges.

    >>> check_graph_size(10**12)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    graphfield.errors.InputError: The graph has 1,000,000,000,000 nodes, but the limit is ...
    """
    for count, limit, what in (nodes, MAX_NODES, "nodes"), (edges, MAX_EDGES, "edges"):
        if count > limit:
            raise InputError(
                f"The graph has {int(count):,} {what}, but the limit is {limit:,}. "
                "Check that number, or use a part of the graph."
            )


def unpacked_limit(packed: int) -> int:
    """Return the most bytes to which a compressed file of this size may unpack."""
    return min(max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed), MAX_FILE_BYTES)


def check_file_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    """Refuse a file whose contents exceed the limit."""
    if size > limit:
        raise InputError(
            f"The file holds more than {limit // 2**20:,} MiB, which is the limit. If it is "
            f"compressed, unpack it first; a plain file may hold {MAX_FILE_BYTES // 2**30} GiB."
        )
