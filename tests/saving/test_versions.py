"""Files of every format version open, and give what they gave when they were written."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import graphfield as gf
from graphfield.saving.archive import VERSION

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("versions/*/*.gf"))
answers = runpy.run_path(str(HERE / "keep_version.py"))["answers"]


def test_every_version_is_kept():
    assert {int(path.parent.name) for path in FILES} == set(range(1, VERSION + 1))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_kept_file_answers_as_it_did(path):
    posterior = gf.load(path)
    found = answers(posterior)
    for name, expected in json.loads(path.with_suffix(".json").read_text()).items():
        numbers = np.asarray(expected).dtype.kind == "f"
        assert found[name] == (pytest.approx(np.array(expected)) if numbers else expected), name
    draws = posterior.sample(4000)
    assert np.abs((draws.mean(axis=0) - posterior.mean) / posterior.sd).max() < 0.1
    assert draws.std(axis=0) == pytest.approx(posterior.sd, rel=0.1)
    assert "6 nodes and 5 edges" in posterior.summary()
