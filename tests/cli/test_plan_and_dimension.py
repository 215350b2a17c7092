from pathlib import Path

import pandas as pd
import pytest

import graphfield as gf

PLAN = "plan edges.csv nodes.csv --target price --prior besag --inference empirical --quiet"


@pytest.fixture
def posterior(town):
    return gf.fit("edges.csv", town["price"], prior="besag", inference="empirical")


def test_plan_lists_the_suggested_nodes(run, posterior):
    table = run(f"{PLAN} --next 3").table
    assert table.index.tolist() == posterior.suggest(3).tolist()
    assert table["rank"].tolist() == [1, 2, 3]


def test_plan_lists_no_more_than_are_unobserved(run, town):
    outcome = run(PLAN)
    assert sorted(outcome.table.index) == town.index[::4].tolist()
    assert "6 nodes without an observation" in outcome.err


def test_plan_says_so_when_every_node_is_observed(run, town):
    outcome = run(PLAN.replace("price", "age"))
    assert outcome.table.empty
    assert "Every node has an observation" in outcome.err


def test_plan_counts_the_observations_that_an_error_takes(run, posterior):
    assert f"about {posterior.needed(0.1)} more observations" in run(f"{PLAN} --error 0.1").out
    assert "needs no more" in run(f"{PLAN} --error 50").out
    assert "cannot be reached" in run(f"{PLAN} --error 1e-30").out


def test_both_questions_leave_standard_output_a_table(run, town):
    outcome = run(f"{PLAN} --next 2 --error 50")
    assert len(outcome.table) == 2
    assert "needs no more" in outcome.err


def test_dimension_prints_the_estimate_and_draws_it(run):
    grid = gf.graphs.grid(20, 20)
    source, target = grid.adjacency.nonzero()
    pd.DataFrame({"source": source, "target": target}).to_csv("grid.csv", index=False)
    outcome = run("dimension grid.csv --plot fit.png")
    assert (outcome.status, outcome.out) == (0, f"{gf.dimension(grid)}\n")
    assert Path("fit.png").read_bytes().startswith(b"\x89PNG")
