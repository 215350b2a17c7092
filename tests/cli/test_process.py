"""What shows only in a process of its own: imports, pipes and the exit status."""

import os
import subprocess
import sys
from pathlib import Path

FIT = "fit edges.csv nodes.csv --target price --prior besag --quiet"


def python(*arguments, stdout=subprocess.PIPE):
    command = [sys.executable, *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=120)


def imported_by(line):
    process = python("-X", "importtime", "-m", "graphfield", *line.split())
    assert process.returncode == 0
    return {row.rpartition("|")[2].strip() for row in process.stderr.splitlines()}


def test_help_loads_no_numerics():
    modules = imported_by("fit --help")
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "scipy"}


def test_a_small_fit_loads_only_what_it_needs(town):
    heavy = {"numba", "matplotlib", "scipy.stats", "sklearn", "joblib", "networkx", "rich.console"}
    assert not imported_by(FIT) & heavy


def test_bad_input_gives_one_line_and_status_2(town):
    process = python("-m", "graphfield", *FIT.split(), "--id", "nobody")
    assert (process.returncode, process.stdout) == (2, "")
    [line] = process.stderr.splitlines()
    assert line.startswith("Error: nodes.csv")


def test_files_are_finished_when_the_reader_of_the_table_has_left(town):
    reader, writer = os.pipe()
    os.close(reader)
    process = python("-m", "graphfield", *FIT.split(), "--save", "fit.gf", stdout=writer)
    os.close(writer)
    assert (process.returncode, process.stderr) == (0, "")
    assert Path("fit.gf").exists()
