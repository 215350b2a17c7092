"""Whatever a file holds, a reader gives a result or an InputError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphfield as gf
from graphfield.io.tables import read_table

SAMPLES = [
    ("a.csv", "source,target,weight\na,b,1.5\nb,c,2\n"),
    ("a.csv", "Title\n\nnode;y;z\n01;1,5;oak\n02;NA;TRUE\n"),
    ("a.csv", ",a,b\na,0,1\nb,1,0\n"),
    ("a.csv", ",id,y\n0,7,1\n1,8,\n"),
    ("a.txt", "# from to\n0 1 0\n1 0 2\n0 2 0\n"),
    ("a.txt", ""),
    ("a.gal", "0 2 map id\n1 1\n2\n2 1\n1\n"),
    ("a.gwt", "2\n1 2 0.5\n2 1 0.7\n"),
    ("a.adj", "2\n1 1 2\n2 1 1\n"),
    ("a.net", '*Vertices 2\n1 "a" 0 1\n2 b 1 0\n*Edges\n1 2 3\n*Matrix\n0 1\n1 0\n'),
    ("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 1.5\n"),
    ("a.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n"),
]
PIECES = [*',;\t "\n\r#%.-012a\0é²\xa0\x0c', "", "NA", "inf", "1e999", "9" * 20, "True", "\ufeff"]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(PIECES)), max_size=8)


@pytest.mark.parametrize(("name", "sample"), SAMPLES)
@settings(max_examples=60)
@given(edits=EDITS)
def test_damaged_files(tmp_path_factory, name, sample, edits):
    for place, length, piece in edits:
        at = int(place * len(sample))
        sample = sample[:at] + piece + sample[at + length :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(sample.encode())
    with suppress(gf.InputError):
        graph = gf.read_graph(path)
        assert graph.nodes.is_unique
        assert (graph.adjacency != graph.adjacency.T).nnz == 0
        assert np.all(np.isfinite(graph.adjacency.data) & (graph.adjacency.data > 0))
    with suppress(gf.InputError):
        assert not read_table(path).index.hasnans
