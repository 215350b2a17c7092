"""The experiments' runner, and the fits that their rates rest on."""

from dataclasses import replace

import numpy as np
import pytest

import graphfield as gf
from experiments.__main__ import main
from experiments.families import FAMILIES, GRID
from experiments.rates import Study


@pytest.mark.parametrize("old", ["old\n", ""])
def test_runner_draws_the_figure_and_refreshes_only_its_table(tmp_path, old):
    page = tmp_path / "experiments.md"
    page.write_text(
        f"<!-- tree-shells -->\n{old}<!-- end -->\n<!-- loops -->\nkept\n<!-- end -->\n"
    )
    main(["tree-shells", "--out", str(tmp_path)])
    assert (tmp_path / "figures" / "tree-shells.png").read_bytes().startswith(b"\x89PNG")
    text = page.read_text("utf-8")
    assert "| 5000 | 833.3 | 835 |" in text
    assert "old" not in text
    assert "kept" in text


def test_runner_lists_the_choices_for_an_unknown_name(capsys):
    with pytest.raises(SystemExit):
        main(["nothing"])
    assert "tree-kernel" in capsys.readouterr().err


def test_error_falls_at_the_minimax_rate_and_as_the_closed_form_says():
    study = Study(GRID, beta=1, alpha=2, draws=2)
    assert study.error().slope == pytest.approx(-1 / 4, abs=0.08)
    assert study.error().rms == pytest.approx(study.exact_error().rms, rel=0.2)


@pytest.mark.parametrize(
    "prior", [gf.priors.Power.published(2, r=1), gf.priors.Exponential.published(r=1)]
)
def test_the_highest_peak_in_c_is_found(prior):
    """The evidence rises in steps, one for each eigenvector that a larger c lets in."""
    graph = gf.graphs.path(1024)
    y = gf.theory.smooth_function(graph, 1, 1) + np.random.default_rng(4).standard_normal(1024)

    def evidence(prior):
        return gf.fit(graph, y, prior=prior, noise_sd=1, intercept=False).log_evidence

    assert evidence(prior) > evidence(replace(prior, c=12)) - 12 - 5


def test_labels_on_a_grid_move_the_power_prior_away_from_a_constant():
    study = Study(GRID, beta=1, alpha=2, labels=True)
    squared_error, _ = study.trial(1024, draw=0)
    assert squared_error < 0.15**2  # a constant is off by 0.24


def test_a_field_that_a_small_c_switches_off_is_found_on_a_small_world():
    study = Study(FAMILIES[-1], beta=2, alpha=2)
    errors = [study.trial(1024, draw)[0] ** 0.5 for draw in range(3)]
    assert np.mean(errors) == pytest.approx(study.exact_error().rms[-1], rel=0.2)
