"""`graphfield fit` gives the library's answer."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import graphfield as gf
from graphfield.io.tables import read_table

FIT = "fit edges.csv nodes.csv"
QUICK = "--prior besag --inference empirical"


def quick(y, graph="edges.csv", **settings):
    return gf.fit(graph, y, prior="besag", inference="empirical", **settings)


def test_defaults_give_the_table_and_the_summary(run, town):
    outcome, posterior = run(f"{FIT} --target price"), gf.fit("edges.csv", town["price"])
    assert_frame_equal(outcome.table, posterior.to_frame())
    assert outcome.err.endswith(posterior.summary() + "\n")


@pytest.mark.parametrize(
    ("options", "target", "arguments"),
    [
        ("", "tree", lambda town: {}),
        ("--likelihood probit", "tree", lambda town: {"likelihood": "probit"}),
        ("--exposure people", "cases", lambda town: {"exposure": town["people"]}),
        ("--trials people", "cases", lambda town: {"trials": town["people"]}),
        ("--covariate age --covariate X", "price", lambda town: {"covariates": town[["age", "x"]]}),
        ("--noise-sd 0.5", "price", lambda town: {"noise_sd": 0.5}),
        ("--noise-sd people", "price", lambda town: {"noise_sd": town["people"]}),
        ("--weight trade", "price", lambda _: {"graph": gf.read_graph("edges.csv", None, "trade")}),
    ],
)
def test_options_reach_the_library(run, town, options, target, arguments):
    outcome = run(f"{FIT} --target {target} {options} {QUICK} --quiet")
    assert_frame_equal(outcome.table, quick(town[target], **arguments(town)).to_frame())
    assert outcome.err == ""


def test_level_and_exceedance(run, town):
    table = run(f"{FIT} --target price {QUICK} --level 0.5 --exceed 11").table
    posterior = quick(town["price"])
    assert_frame_equal(table, posterior.to_frame(0.5).assign(exceedance=posterior.exceedance(11)))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.xlsx", "out.parquet"])
def test_out_takes_the_table(run, town, name):
    outcome = run(f"{FIT} --target price {QUICK} --out {name}")
    assert (outcome.status, outcome.out) == (0, "")
    assert_frame_equal(read_table(name), quick(town["price"]).to_frame(), check_index_type=False)


def test_report_names_the_target_and_uses_the_positions(run, town):
    assert run(f"{FIT} --target price {QUICK} --report r.html --position x y").status == 0
    page = Path("r.html").read_text("utf-8")
    assert "<h1>Estimate of price</h1>" in page
    assert "not a map" not in page


def test_ids_in_another_column_and_rows_in_another_order(run, town):
    town.reset_index().iloc[::-1, ::-1].to_csv("nodes.csv", index=False)
    table = run(f"{FIT} --target price --id house {QUICK}").table
    assert_frame_equal(table, quick(town["price"]).to_frame())


def test_repeated_ids_are_further_observations(run, town):
    rows = pd.concat([town, town.assign(price=town["price"] + 0.4)])
    rows.to_csv("nodes.csv")
    table = run(f"{FIT} --target price --covariate age {QUICK}").table
    assert_frame_equal(table, quick(rows["price"], covariates=town[["age"]]).to_frame())


def test_a_node_without_a_row_takes_the_average_covariate(run, town):
    town.iloc[1:].to_csv("nodes.csv")
    outcome = run(f"{FIT} --target price --covariate age {QUICK}")
    town.loc["h00", "age"] = town["age"].iloc[1:].mean()
    assert_allclose(outcome.table["mean"], quick(town["price"], covariates=town[["age"]]).mean)
    assert "no row for 1 node: 'h00'" in outcome.err


def test_several_targets_make_a_long_table_and_a_ranking(run, town):
    table = run(f"{FIT} --target luck --target price {QUICK} --ranking rank.csv").table
    for name in "luck", "price":
        rows = table[table["target"] == name].drop(columns="target")
        assert_frame_equal(rows, quick(town[name]).to_frame())
    assert read_table("rank.csv").index.tolist() == ["price", "luck"]


@pytest.mark.parametrize(
    ("targets", "status"), [("--all-targets", 0), ("--target flat --target price", 2)]
)
def test_a_bad_target_does_not_lose_the_others(run, town, targets, status):
    town[["price"]].assign(flat=2.5).to_csv("nodes.csv")
    outcome = run(f"{FIT} {targets} {QUICK} --out out.csv")
    assert outcome.status == status
    assert "Left out: nodes.csv: Column 'flat'" in outcome.err
    assert read_table("out.csv")["target"].tolist() == ["price"] * 24


def test_a_saved_fit_gives_the_same_table(run, town):
    table = run(f"{FIT} --target price {QUICK} --save fit.gf").table
    assert_frame_equal(gf.load("fit.gf").to_frame(), table)
