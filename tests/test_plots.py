import html
import re
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from cw2v import KeyedVectors
from cw2v.plots.charts import project

TRICKY = ["</script><b>x", "$a_b$", "$\\broken{$", "&lt;", "_hidden", "%{x}"]


@pytest.fixture
def tricky(wv):
    return KeyedVectors.from_arrays(TRICKY, wv.vectors[: len(TRICKY)])


def test_pca_keeps_the_distances_of_a_flat_set():
    angles = np.array([0, 0.3, 1, 2.5])
    flat = np.column_stack([np.cos(angles), np.zeros(4), np.sin(angles)])
    points, *_ = project(flat, "pca")
    np.testing.assert_allclose(*(np.linalg.norm(x[:, None] - x, axis=2) for x in (points, flat)), atol=1e-6)


@pytest.mark.parametrize("method", ["pca", "tsne"])
@pytest.mark.parametrize("count", [1, 2, 5, 50])
def test_every_key_is_labelled_and_no_labels_overlap(wv, method, count):
    figure = wv.plot(wv.index_to_key[:count], method=method)
    figure.draw_without_rendering()
    labels = [text for text in figure.axes[0].texts if text.get_text()]
    assert [label.get_text() for label in labels] == wv.index_to_key[:count]
    assert not any(a.overlaps(b) for a, b in combinations([label.get_window_extent() for label in labels], 2))


def test_groups_get_colours_and_pairs_get_arrows(wv):
    axes = wv.plot({"a": ["w1", "w2"], "b": ["w3"]}, pairs=[("w1", "w3")]).axes[0]
    first, second = axes.lines
    assert first.get_color() != second.get_color()
    (arrow,) = [text for text in axes.texts if not text.get_text()]
    np.testing.assert_array_equal([arrow.xyann, arrow.xy], [first.get_xydata()[0], second.get_xydata()[0]])


def test_markup_stays_text_in_pictures(tricky, tmp_path):
    for name in ("p.svg", "p.png"):
        tricky.plot({key: [key] for key in TRICKY}, tmp_path / name, title=TRICKY[2])
    texts = [element.text for element in ElementTree.parse(tmp_path / "p.svg").findall(".//{*}text")]
    assert all(texts.count(key) >= 2 for key in TRICKY)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_page_draws_markup_as_text_in_a_browser(tricky, tmp_path, browser):
    tricky.plot({key: [key] for key in TRICKY}, tmp_path / "p.html")
    page = browser(tmp_path / "p.html")
    for kind in ("annotation-text", "legendtext"):
        shown = re.findall(f'<text class="{kind}"(?:[^>"]|"[^"]*")*>([^<]*)</text>', page)
        assert list(map(html.unescape, shown)) == TRICKY
    assert not re.search(r"<script[^>]* src=", (tmp_path / "p.html").read_text(encoding="utf-8")[:2000])


def test_the_loss_curve_shows_the_history(model):
    losses = [epoch.loss for epoch in model.history]
    assert model.plot_loss().axes[0].lines[0].get_ydata().tolist() == losses
    assert list(model.plot_loss(interactive=True).data[0].y) == losses


def test_a_missing_library_names_the_command_that_installs_it(wv, monkeypatch):
    monkeypatch.delitem(sys.modules, "cw2v.plots.picture", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r'pip install "cw2v\[plot\]"'):
        wv.plot()
