"""The report, as a browser shows it."""

import re
import shutil
import subprocess
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import graphfield as gf
from graphfield.report import write_report

PRIOR = gf.priors.Matern(2, 3, 1)
MARKUP = ["<b>bold</b>", "R&D {{ 1 + 1 }}", "$x^2$", "東京", '"quoted"', "</table>"]
MAPS = ["Estimate", "Uncertainty", "Observed", "Where to measure next"]


class Page(HTMLParser):
    """The tags, the pieces of text and the images of a page."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.images = set(), [], {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            self.images[dict(attrs)["alt"]] = dict(attrs)["src"]

    def handle_data(self, data):
        self.texts.append(data)

    def words_in(self, name):
        svg = b64decode(self.images[name].removeprefix("data:image/svg+xml;base64,"))
        return [text.strip() for text in ElementTree.fromstring(svg).itertext()]


@pytest.fixture(scope="module")
def posterior():
    """Ids and classes that look like markup."""
    ring = gf.Graph(pd.DataFrame({"source": MARKUP, "target": np.roll(MARKUP, 1)}))
    return gf.fit(ring, {"$x^2$": "<i>a</i> & b", "東京": "$5 to $9"}, prior=PRIOR)


@pytest.fixture(scope="module")
def report(posterior, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(posterior, path, target="<u>kind</u>")
    return path


@pytest.fixture(scope="module")
def browsed(report):
    """The page as Chromium has parsed it, and a screenshot."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    shot = report.with_suffix(".png")
    flags = "--headless --no-sandbox --disable-background-networking --window-size=1200,2400"
    command = ["chromium", *flags.split(), f"--user-data-dir={report.parent / 'profile'}"]
    command += ["--dump-dom", f"--screenshot={shot}", report.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    return Page(dom.decode()), imread(shot)[..., :3]


def test_the_browser_draws_the_pictures(browsed):
    page, pixels = browsed
    assert list(page.images) == [*MAPS, "Calibration", "Learning curve"]
    for colour in (0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00), (0xD5, 0x5E, 0x00):
        assert (np.abs(255 * pixels - colour).max(axis=2) < 2).sum() > 200


def test_users_text_stays_text(browsed, posterior):
    page, _ = browsed
    assert not page.tags & {"b", "i", "u"}
    assert "Estimate of <u>kind</u>" in page.texts
    assert [text for text in page.texts if text in MARKUP] == posterior.suggest(4).tolist()
    assert set(posterior.classes) <= set(page.words_in("Estimate"))


def test_the_page_needs_nothing_else_and_holds_the_whole_summary(report, posterior):
    html = report.read_text("utf-8")
    page = Page(html)
    assert not re.search(r"<script|<link|href=|url\(", html)
    assert all(source.startswith("data:") for source in page.images.values())
    text = "".join(page.texts)
    assert all(line.strip() in text for line in posterior.summary().splitlines())


def test_the_same_fit_gives_the_same_page(report, posterior, tmp_path):
    write_report(posterior, tmp_path / "again.html", target="<u>kind</u>")
    assert (tmp_path / "again.html").read_bytes() == report.read_bytes()


@pytest.mark.parametrize(
    ("y", "settings", "pictures"),
    [
        (None, {"noise_sd": 0.3}, ["Estimate", "Uncertainty", MAPS[3], "Learning curve"]),
        (
            [0, 0, 3, 7],
            {"exposure": [5, 1, 5, 10], "prior": "besag", "inference": "hierarchical"},
            [*MAPS[:3], "Calibration", "Held-out predictions", "Learning curve", "Hyperparameters"],
        ),
    ],
)
def test_only_the_pictures_that_apply_are_drawn(tmp_path, y, settings, pictures):
    gf.fit(gf.graphs.path(4), y, **{"prior": PRIOR} | settings).report(tmp_path / "report.html")
    assert list(Page((tmp_path / "report.html").read_text("utf-8")).images) == pictures
