"""Bad input exits with status 2, names its cause, and leaves the folder as it was."""

import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

FIT = "fit edges.csv nodes.csv"


@pytest.fixture
def refusal(run, town):
    """Run a command that must be refused, and return its message on one line."""
    Path("out.csv").write_text("an earlier result")

    def message(line):
        before = {path: path.read_bytes() for path in Path().iterdir()}
        outcome = run(line)
        assert (outcome.status, outcome.out) == (2, "")
        assert {path: path.read_bytes() for path in Path().iterdir()} == before
        return " ".join(outcome.err.replace("│", " ").split())

    return message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--target: 'price', 'luck'"),
        ("--target prise", "'price'"),
        ("--target house", "--id"),
        ("--target price --id nobody", "'nobody'"),
        ("--target price --all-targets", "not both"),
        ("--target price --covariate price", "cannot also explain"),
        ("--target price --covariate luck", "'luck'"),
        ("--target price --weight cost", "'cost'"),
        ("--target price --likelihood poisson", "Column 'price'"),
        ("--target cases --likelihood binomial", "--trials"),
        ("--target people --trials cases", "Column 'people'"),
        ("--target price --prior smooth", "'smooth' is not one of"),
        ("--target price --noise-sd -1", "positive"),
        ("--target price --level 95", "between 0 and 1"),
        ("--target price --target luck --jobs 0", "--jobs must be"),
        ("--target price --target luck --report r.html", "single fit"),
        ("--target price --report nowhere/r.html", "nowhere"),
        ("--target price --report out.csv", "would overwrite --out"),
        ("--target price --save nodes.csv", "would overwrite the input"),
        ("--target price --report r.html --position x tree", "No node has a position"),
    ],
)
def test_bad_options(refusal, options, cause):
    assert cause in refusal(f"{FIT} {options} --out out.csv")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit missing.csv nodes.csv --target price", "missing.csv"),
        ("fit edges.csv . --target price", "directory"),
        (f"{FIT} --target price --out out.docx", ".xlsx"),
        ("plan edges.csv nodes.csv --target price --next 0", "--next"),
        ("plan edges.csv nodes.csv --target price --error 0", "positive"),
        ("dimension edges.csv --plot fit.txt", ".png"),
    ],
)
def test_bad_commands(refusal, line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize(
    ("name", "text", "causes"),
    [
        ("edges.csv", "", ["edges.csv", "empty"]),
        ("edges.csv", "source,target,weight\na,b,1\nb,c,-1", ["'b'-'c'", "similarities"]),
        ("edges.csv", "source,target,weight\na,b,1\nb,c,inf", ["'b'-'c'", "inf"]),
        ("nodes.csv", "id,price", ["nodes.csv", "no rows"]),
        ("nodes.csv", "id,price\nh01,\nh02,", ["'price'", "no observation"]),
        ("nodes.csv", "id,price\nh01,2.5\nh02,2.5", ["'price'", "does not vary"]),
        ("nodes.csv", "id,price\nh01,2.5\nh02,inf\nh03,1.5", ["'price'", "'h02'"]),
        ("nodes.csv", "id,price\nh01,2.5\nh02,sold\nh03,1.5", ["'h02'", "'sold'"]),
    ],
)
def test_bad_files(refusal, name, text, causes):
    Path(name).write_text(text)
    message = refusal(f"{FIT} --target price --out out.csv --report r.html")
    assert all(cause in message for cause in causes), message


def test_a_graph_too_small_for_a_dimension(refusal):
    Path("edges.csv").write_text("source,target\na,b\nb,c\n")
    assert refusal("dimension edges.csv").endswith("too few for a dimension: it takes 18.")


def test_a_scheduler_that_does_not_answer(refusal, monkeypatch):
    monkeypatch.setattr("distributed.Client", Mock(side_effect=OSError("timed out")))
    assert "No Dask scheduler answers" in refusal(f"{FIT} --target price --scheduler unused")


@pytest.mark.parametrize(
    ("module", "options", "extra"),
    [
        ("matplotlib", "--report r.html", "plot"),
        ("jinja2", "--report r.html", "plot"),
        ("openpyxl", "--out out.xlsx", "formats"),
        ("joblib", "--target luck --jobs 2", "parallel"),
        ("distributed", "--scheduler unused", "parallel"),
    ],
)
def test_a_missing_library_names_its_extra(refusal, monkeypatch, module, options, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"extra '{extra}'" in refusal(f"{FIT} --target price {options}")
