import gzip
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from scipy import sparse

import graphfield as gf
from graphfield import limits
from graphfield.io import interning

PATH = [[0, 1.5, 0], [1.5, 0, 2], [0, 2, 0]]


def weights(graph):
    links = sparse.triu(graph.adjacency).tocoo()
    ids = graph.nodes.tolist()
    return {(ids[u], ids[v]): w for u, v, w in zip(links.row, links.col, links.data, strict=True)}


def test_public_files_give_their_counts(shared):
    for name, nodes, edges in pd.read_csv(shared / "formats/counts.csv").to_numpy():
        graph = gf.read_graph(shared / "formats" / name)
        assert (len(graph), graph.n_edges) == (nodes, edges), name


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\na,b,1.5\nb,c,2\n",
        "a,b,1.5\nb,c,2",
        "a b 1.5\n  b \t c 2 \n",
        "a\tb\t1,5\r\nb\tc\t2\r\n",
        "\ufeffFrom;To;Weight\ra;b;1,5\rb;c;2\r;;\r",
        "sep=|\nu|v|w\na|b|1.5\nb|c|2\n",
        "Roads of 2024,,\n,,\nsource,target,weight\na , b , 1.5\n \nb,c,2\n\n",
        "Exported,2024\nBy,someone\n\nsource,target,weight\na,b,1.5\nb,c,2\n",
        "# A graph\n#no space\n% more\na b 1.5\n# between\nb c 2\n",
        "# source,target,km,weight\na,b,9,1.5\nb,c,9,2\n",
        "#node1\tnode2\tcombined_score\na\tb\t1.5\nb\tc\t2\n",
        "weight,target,source\n1.5,a,b\n2,b,c\n",
        ",source,target,weight\n0,a,b,1.5\n1,b,c,2\n",
        '"from" "to" "weight"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n',
        "source,target,weight,\na,b,1.5,\nsource,target,weight,\nb,c,2,\n",
        "a b {'weight': 1.5}\nb c {'weight': 2}\n",
        ",a,b,c\na,0,1.5,0\nb,1.5,0,2\nc,0,2,0\n",
        "id;c;b;a\na;0;1,5;0\nb;2;0;1,5\nc;0;2;0\n",
        "a,b,c\n0,1.5,0\n1.5,0,2\n0,2,0\n",
        '"a" "b" "c"\n"a" 0 1.5 0\n"b" 1.5 0 2\n"c" 0 2 0\n',
        "*Vertices 3\n1 a\n2 b\n3 c\n*Arcs\n1 2 1.5 c Blue\n*Edges\n2 3 2\n",
        '*Network x\n*vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Matrix\n0 1.5 0\n0 0 2\n0 0 0\n',
    ],
)
def test_one_graph_in_many_layouts(file, text):
    assert weights(gf.read_graph(file(text))) == {("a", "b"): 1.5, ("b", "c"): 2}


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("10,2\n2,1\n", [1, 2, 10]),
        ("0,1\n1,2\n", [0, 1, 2]),
        ("0,1,2\n1,2,3\n2,3,4\n", [0, 1, 2, 3]),
        ("0,1,2\n1,2,1\n2,0,1\n5,0,1\n", [0, 1, 2, 5]),
        ("01001,01003\n01003,10001\n", ["01001", "01003", "10001"]),
        ("source,target\n01,1\n", ["01", "1"]),
        ("1,2.0\n2,3.0\n", [1, 2, 3]),
        ("NA,ZA\nZA,None\n", ["NA", "None", "ZA"]),
        ("#a,#b\n#b,#c\n", ["#a", "#b", "#c"]),
        ("u,v\nv,x\n", ["u", "v", "x"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("a1,a2\nb1,a3\n", ["a1", "a2", "a3", "b1"]),
        ("node1,node2\nx,y\n", ["x", "y"]),
        ("county,neighbour\nKent,Essex\n", ["Essex", "Kent"]),
        ("left,right\n1,2\n", [1, 2]),
        ("hub,1\n1,2\n", ["1", "2", "hub"]),
        ("New York,New Jersey\nNew York,Ohio\n", ["New Jersey", "New York", "Ohio"]),
        ("Zu\u0308rich,Bern\nZürich,Chur\n", ["Bern", "Chur", "Zürich"]),
        ("a,b\n\nc,d\ne,f\n", list("abcdef")),
        ("a,b\nc,d\n\ne,f,\ng,h\n", list("abcdefgh")),
    ],
)
def test_ids_and_headers(file, text, nodes):
    assert gf.read_graph(file(text)).nodes.tolist() == nodes


def test_a_doubtful_first_line_is_noted(file):
    assert "If it is a header" in gf.read_graph(file("wer,wen\na,b\nb,c\n")).notes[0]


@pytest.mark.parametrize("twin", ["basel", "Basel.", "Ｂａｓｅｌ"])
def test_ids_that_differ_only_in_typing_are_noted(file, twin):
    graph = gf.read_graph(file(f"source,target\nBasel,Bern\n{twin},Chur\n"))
    assert len(graph) == 4
    assert graph.notes[0].endswith(f"kept apart: 'Basel', '{twin}'.")


def test_a_header_that_could_be_an_edge_is_noted(file):
    graph = gf.read_graph(file("n1,n2\nb1,b2\n"))
    assert graph.nodes.tolist() == ["b1", "b2"]
    assert graph.notes == ("Took the ends of each edge from 'n1', 'n2'.",)


@pytest.mark.parametrize("length", [7, 8, 9, 30, 64, 200])
def test_ids_longer_than_those_at_the_top_are_not_cut(file, length):
    late = ["x" * (length - 1) + "1", "x" * (length - 1) + "2"]
    graph = gf.read_graph(file("a,b\n" * 150 + ",".join(late)))
    assert graph.nodes.tolist() == ["a", "b", *late]


def test_ids_with_one_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(interning, "_MIXER", np.uint64(2**62))
    ids = np.random.default_rng(0).integers(50, size=400).astype(str)
    ids = np.char.add("a longer id ", ids)
    codes, spellings = interning.intern([ids.astype("S16")])
    assert [spellings[code] for code in codes[0]] == ids.tolist()
    assert len(spellings) == len(set(ids))


def test_choosing_the_weight(file):
    named, bare = file("source,target,km\na,b,7\n"), file("a b 7 8\n", "bare.txt")
    assert weights(gf.read_graph(named)) == weights(gf.read_graph(bare)) == {("a", "b"): 1}
    assert weights(gf.read_graph(named, weight="KM")) == {("a", "b"): 7}
    assert weights(gf.read_graph(bare, weight="4")) == {("a", "b"): 8}
    assert weights(gf.read_graph(file("a,b,-7\n"), weight=None)) == {("a", "b"): 1}


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
def test_what_networkx_writes(tmp_path, write):
    source = nx.les_miserables_graph()
    source.add_node("Nobody")
    path = tmp_path / write.__name__.replace("write_", "graph.").replace("pajek", "net")
    write(source, path)
    graph = gf.read_graph(path)
    assert graph.nodes.tolist() == list(source)
    assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(source))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.mtx", lambda path: scipy.io.mmwrite(path, sparse.coo_array(PATH))),
        ("a.mtx", lambda path: scipy.io.mmwrite(path, np.array(PATH))),
        ("a.npz", lambda path: sparse.save_npz(path, sparse.csr_array(PATH))),
        ("a.npy", lambda path: np.save(path, PATH)),
        ("a.txt.gz", lambda path: np.savetxt(path, PATH)),
    ],
)
def test_matrices(tmp_path, name, write):
    write(tmp_path / name)
    graph = gf.read_graph(tmp_path / name)
    assert graph.adjacency.toarray().tolist() == PATH
    assert (graph.nodes.tolist(), graph.named) == ([0, 1, 2], False)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("n", [4, 150])
def test_matrices_that_pandas_writes(file, index, n):
    matrix = gf.graphs.ring(n).adjacency.toarray()
    graph = gf.read_graph(file(pd.DataFrame(matrix).to_csv(index=index)))
    assert_array_equal(graph.adjacency.toarray(), matrix)


@pytest.mark.parametrize(("name", "method"), [("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_edges_in_binary_tables(tmp_path, name, method):
    frame = pd.DataFrame({"source": ["01"], "target": ["b"], "weight": [1.5]})
    getattr(frame, method)(tmp_path / name)
    assert weights(gf.read_graph(tmp_path / name)) == {("01", "b"): 1.5}


def test_spatial_formats(file):
    gal = gf.read_graph(file("0 3 map id\n01003 1\n01001\n7 0\n\n01001 1\n01003\n", "a.gal"))
    assert (gal.nodes.tolist(), gal.n_edges) == (["01003", "7", "01001"], 1)
    inla = gf.read_graph(file("3\n3 1 1\n1 1 3\n2 0\n", "a.graph"))
    assert (inla.nodes.tolist(), weights(inla)) == ([1, 2, 3], {(1, 3): 1})
    gwt = file("0 3 map id\n1 2 0.0\n2 3 7.5\n", "a.gwt")
    assert weights(gf.read_graph(gwt)) == {(1, 2): 1, (2, 3): 1}
    assert weights(gf.read_graph(gwt, weight="weight")) == {(2, 3): 7.5}


def test_pajek_lists_and_unlabelled_vertices(file):
    graph = gf.read_graph(file("*Vertices 4\n*Edgeslist\n1 2 3\n", "a.net"))
    assert (len(graph), weights(graph)) == (4, {(1, 2): 1, (1, 3): 1})


MTX = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "source,target\n", "no nodes"),
        ("a.csv", "a\nb\n", "two ids"),
        ("a.csv", "target,weight\na,1\n", "two columns of ids"),
        ("a.csv", "a,b\n\nc,\n", "Line 3 lacks an id"),
        ("a.csv", "1,2\n2,NA\n", "Line 2 lacks an id"),
        ("a.csv", "a,b\n" * 200 + "c,d,e\n", "Line 201 has more fields"),
        ("a.csv", "source,target,weight\na,b,1,5\nb,c,2,5\n", "Line 2 has more fields"),
        ("a.csv", 'a,b\n"c,d\ne",f\n', "quotation mark"),
        ("a.csv", "a;b;1,5\nb;c;high\n", "'b'-'c' has weight 'high'"),
        ("a.csv", "a,b,1\nb,c,-1\n", "'b'-'c'.*similarities"),
        ("a.csv", "a,b\nZürich,c\n".encode("latin-1"), "Line 2 is not UTF-8"),
        ("a.csv", "0,1,0,0,0,0\n1,0,0,0,0,0\n", "square"),
        ("a.csv", ",a,b\na,0,x\nb,1,0\n", "Line 2 has 'x'"),
        ("a.csv.gz", gzip.compress(b"a,b\n" * 99)[:-9], "gzip"),
        ("a.gal", "2\n1 1\n2\n", "promises 2 nodes"),
        ("a.gal", "1\n1 1\n2\n", "no entry"),
        ("a.gal", f"{10**12}\n", "limit"),
        ("a.adj", f"{10**12}\n1 1 2\n", "limit"),
        ("a.net", f"*Vertices {10**12}\n", "limit"),
        ("a.net", "*Vertices 2\n*Edges\n1 3\n", "Line 3"),
        ("a.mtx", f"{MTX}{10**12} {10**12} 1\n1 2 1\n", "limit"),
        ("a.mtx", f"{MTX}2 2 {10**12}\n1 2 1\n", "promises"),
        ("a.mtx", f"{MTX}2 3 1\n1 2 1\n", "square"),
        ("a.graphml", "<graphml", "GraphML"),
        ("a.npz", "text", "save_npz"),
        ("a.shp", "text", "geopandas"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named_with_the_cause(file, name, contents, cause):
    with pytest.raises(gf.InputError, match=f"{name}: .*{cause}"):
        gf.read_graph(file(contents, name))


def test_a_missing_file(tmp_path):
    with pytest.raises(gf.InputError, match=r"absent\.csv: .*Check the path"):
        gf.read_graph(tmp_path / "absent.csv")


def test_unpacking_is_limited(file, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 2**20)
    with pytest.raises(gf.InputError, match="more than 1 MiB"):
        gf.read_graph(file(gzip.compress(b"a,b\n" * 10**6), "a.csv.gz"))


def test_csv_needs_nothing_slow_or_optional(file):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["pyarrow", "networkx", "numba", "openpyxl", "scipy.spatial"]))
import graphfield as gf
from graphfield.io.export import write_table
from graphfield.io.tables import read_table
path = {str(file("source,target" + chr(10) + "b,a"))!r}
assert gf.read_graph(path).nodes.tolist() == ["a", "b"]
write_table(read_table(path), None)
"""
    output = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE)
    assert output.stdout == b"source,target\nb,a\n"


@pytest.mark.parametrize("slip", ["1.003E+03", "#REF!", "１００３"])
def test_a_slip_among_numbered_nodes_is_noted(file, slip):
    graph = gf.read_graph(file(f"source,target\n1001,1002\n1002,1003\n{slip},1004\n"))
    assert any(repr(slip) in note for note in graph.notes)
