"""The estimate on the graph: each node gets its own colour, at its own place."""

import sys
from io import StringIO

import geopandas
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import graphfield as gf
from graphfield.plots.posterior import Panels

PRIOR = gf.priors.Matern(2, 3, 1)
IDS = list("abcd")
PATH = gf.Graph(pd.DataFrame({"source": IDS[:-1], "target": IDS[1:]}))
XY = pd.DataFrame({"x": [0.0, 1, 2, 3], "y": [0.0, 1, 0, 1]}, IDS)


@pytest.fixture(scope="module")
def posterior():
    return gf.fit(PATH, {"a": 1.5, "c": 3.0}, prior=PRIOR, noise_sd=0.2)


def dots(ax):
    """The places and colours of the coloured dots, from left to right."""
    drawn = ax.collections[-1]
    order = drawn.get_offsets()[:, 0].argsort()
    return drawn.get_offsets()[order], drawn.get_facecolors()[order]


def shades(name, values):
    return mpl.colormaps[name]((values - values.min()) / np.ptp(values))


@pytest.mark.parametrize("positions", [XY.to_numpy(), XY[::-1], XY[::-1].T.to_dict("list")])
def test_dots_show_the_mean_and_the_sd(posterior, positions):
    left, right, *_ = posterior.plot(positions).axes
    assert_allclose(dots(left)[0], XY)
    assert_allclose(dots(left)[1], shades("viridis", posterior.mean))
    assert_allclose(dots(right)[1], shades("magma_r", posterior.sd))


def test_polygons_of_the_graph_are_filled():
    squares = geopandas.GeoDataFrame(geometry=[shapely.box(x, 0, x + 1, 1) for x in (2, 0, 1)])
    posterior = gf.fit(squares, [1.5, 3.0, None], prior=PRIOR, noise_sd=0.2)
    ax = posterior.plot().axes[0]
    [areas] = ax.collections
    assert [path.vertices[:, 0].min() for path in areas.get_paths()] == [2, 0, 1]
    assert_allclose(areas.get_facecolors(), shades("viridis", posterior.mean))
    assert ax.get_xlim()[0] < 0 < 3 < ax.get_xlim()[1]


def test_the_picture_says_what_its_places_are_worth(posterior):
    assert posterior.plot(XY).get_supxlabel() == ""
    assert "not a map" in posterior.plot().get_supxlabel()
    assert "position: 1 node" in posterior.plot(XY[1:]).get_supxlabel()


@pytest.mark.parametrize("positions", [np.zeros((4, 2)), XY * [1, 0], XY * [0, 1], XY + 1e9])
def test_degenerate_positions_are_in_view(posterior, positions):
    figure = posterior.plot(positions)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    assert all(ax.viewLim.contains(*point) for point in np.asarray(positions))


def test_observed_rates_pool_the_rows_of_a_node():
    rows = ["a", "a", "d"]
    counts, exposure = pd.Series([1, 5, 2], rows), pd.Series([1.0, 3.0, 2.0], rows)
    posterior = gf.fit(PATH, counts, exposure=exposure, prior=PRIOR)
    ax, mean = mpl.figure.Figure().subplots(), posterior.to_frame()["mean"]
    Panels(posterior, XY).observed(ax)
    places, colours = dots(ax)
    assert_allclose(places, XY.loc[["a", "d"]])
    assert_allclose(colours, mpl.colormaps["viridis"](([1.5, 1] - mean.min()) / np.ptp(mean)))


def test_numbers_on_one_spot_do_not_hide_each_other(posterior):
    ax = mpl.figure.Figure().subplots()
    Panels(posterior, np.zeros((4, 2))).suggested(ax, pd.Index(IDS))
    assert [text.get_text() for text in ax.texts] == ["1", "2", "3", "4"]
    assert pdist([text.get_position() for text in ax.texts]).min() > 15


def test_class_names_stay_text():
    names = ["$5 to $9", r"$\nonsense{$", "_hidden"]
    figure = gf.fit(PATH, [*names, None], prior=PRIOR).plot(XY)
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := StringIO(), format="svg")
    assert all(f"{name}</text>" in svg.getvalue() for name in names)


def test_the_chance_of_a_wrong_class_has_a_fixed_scale():
    figure = gf.fit(PATH, ["oak", None, None, "elm"], prior=PRIOR).plot(XY)
    assert figure.axes[-1].get_xlim() == (0, 0.5)


def test_rare_classes_share_a_colour():
    labels = [f"class {at}" for at in range(12)] * 2
    figure = gf.fit(gf.graphs.ring(24), sorted(labels), prior=PRIOR).plot()
    assert figure.axes[0].get_legend().get_texts()[-1].get_text() == "3 other classes"


@pytest.mark.parametrize(
    ("positions", "cause"),
    [
        (np.zeros((3, 2)), "3 positions for 4 nodes"),
        (XY.assign(z=0), "Give two"),
        (XY.reset_index(drop=True), "No node has a position"),
        ("xy", "coordinates or polygons"),
    ],
)
def test_bad_positions(posterior, positions, cause):
    with pytest.raises(gf.InputError, match=cause):
        posterior.plot(positions)


def test_without_matplotlib_the_extra_is_named(posterior, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="extra 'plot'"):
        posterior.plot()
