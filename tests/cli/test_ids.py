"""A table's ids meet the graph's, or the command says why they do not."""

from pathlib import Path

import pytest
from openpyxl import load_workbook
from pandas.testing import assert_frame_equal

FIT = "nodes.csv --target y --prior besag --noise-sd 0.3 --inference empirical"
COUNTIES = {
    "edges.csv": "source,target\n01001,01003\n01003,10001\n",
    "edges.gal": "3\n01001 1\n01003\n01003 2\n01001 10001\n10001 1\n01003\n",
}


def write_nodes(*ids):
    rows = [f"{node},{at + 0.5}" for at, node in enumerate(ids)]
    Path("nodes.csv").write_text("\n".join(["id,y", *rows]))


@pytest.mark.parametrize("graph", COUNTIES)
@pytest.mark.parametrize("spell", [int, float])
def test_ids_that_lost_their_zeros_are_matched(run, graph, spell):
    Path(graph).write_text(COUNTIES[graph])
    ids = ["01001", "01003", "10001"]
    write_nodes(*ids)
    exact = run(f"fit {graph} {FIT}").table
    write_nodes(*map(spell, ids))
    assert_frame_equal(run(f"fit {graph} {FIT}").table, exact)
    assert exact.index.tolist() == ids


def test_ids_that_differ_by_a_zero_stay_apart(run):
    Path("edges.csv").write_text("source,target\n01,2\n2,1\n")
    write_nodes("01", "2", "1")
    mean = run(f"fit edges.csv {FIT}").table["mean"]
    assert mean["01"] < mean["2"] < mean["1"]


def test_a_row_in_no_edge_is_an_island(run):
    Path("edges.csv").write_text("source,target\na,b\nb,c\n")
    write_nodes("a", "b", "d")
    outcome = run(f"fit edges.csv {FIT}")
    assert outcome.table.index.tolist() == ["a", "b", "c", "d"]
    assert (outcome.table["sd"] > 0).all()
    assert "1 island" in outcome.err


@pytest.mark.parametrize(
    ("edges", "ids", "cause"),
    [
        ("0,1\n1,2\n2,3", [1, 2, 3, 4], "from 0 and the data from 1"),
        ("1,2\n2,3\n3,4", [0, 1, 2, 3], "from 1 and the data from 0"),
        ("a,b\nb,c", ["a", "x", "z"], "2 of the table's 3 rows"),
        ("a,b\nb,c", ["a", "b", "C"], "'C' may be its 'c'"),
        ("01,001\n001,2\n2,3", [1, 2, 3], "not certain"),
    ],
)
def test_a_table_that_misses_the_graph_is_refused(run, edges, ids, cause):
    Path("edges.csv").write_text(f"source,target\n{edges}\n")
    write_nodes(*ids)
    outcome = run(f"fit edges.csv {FIT}")
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_first_column_that_only_looks_like_ids_is_refused(run):
    Path("edges.csv").write_text("source,target\n1,2\n2,3\n")
    Path("nodes.csv").write_text("floor,y,node\n1,0.5,1\n1,1.5,2\n2,2.5,3\n")
    outcome = run(f"fit edges.csv {FIT}")
    assert outcome.status == 2
    assert "--id 'node'" in outcome.err
    assert run(f"fit edges.csv {FIT} --id floor").status == 0


def test_ids_like_formulas_stay_text_in_a_workbook(run):
    ids = ["+1+1", "-A1", "=1+1", "@B2"]
    Path("edges.csv").write_text("source,target\n+1+1,-A1\n-A1,=1+1\n=1+1,@B2\n")
    write_nodes(*ids)
    assert run(f"fit edges.csv {FIT} --out out.xlsx").status == 0
    cells = load_workbook("out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(node, "s") for node in ids]
