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


def test_markup_stays_text_in_plotlys_figure(tricky, tmp_path, browser):
    tricky.plot({key: [key] for key in TRICKY}, tmp_path / "map.html").write_html(tmp_path / "p.html")
    page = browser(tmp_path / "p.html")
    for kind in ("annotation-text", "legendtext"):
        shown = re.findall(f'<text class="{kind}"(?:[^>"]|"[^"]*")*>([^<]*)</text>', page)
        assert list(map(html.unescape, shown)) == TRICKY


def test_a_crowded_picture_sets_typed_keys_apart_and_labels_others_where_they_fit(wv):
    figure = wv.plot(["w298", "w299"], top=200, method="pca", names={"w299": "last"})
    figure.draw_without_rendering()
    labels = [text for text in figure.axes[0].texts if text.get_text()]
    assert [label.get_text() for label in labels if label.get_weight() == "bold"] == ["w298", "last"]
    assert len(labels) > 50
    assert not any(a.overlaps(b) for a, b in combinations([label.get_window_extent() for label in labels], 2))


def test_tsne_of_many_points_keeps_clusters_and_neighbours():
    random, clusters = np.random.default_rng(0), np.arange(600) % 12
    vectors = (random.normal(size=(12, 6))[clusters] + 0.1 * random.normal(size=(600, 6))).astype(np.float32)
    vectors[0] = 0
    points, *_ = project(vectors, "tsne")
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:11]
    assert (clusters[nearest] == clusters[:, None]).mean() > 0.98
    true = KeyedVectors.from_arrays(range(600), vectors).most_similar_batch(topn=1)[0]
    assert (nearest == true).any(axis=1).mean() > 0.9


def test_top_takes_the_commonest_keys(wv):
    counted = KeyedVectors.from_arrays(["a", "b", "c"], wv.vectors[:3], np.array([1, 9, 5]))
    assert counted.plot(top=2, interactive=True).data[0].hovertext == ("b", "c")
    assert len(counted.plot(top=99, interactive=True).data[0].x) == 3
    for top in (0, -1, 1.5):
        with pytest.raises(ValueError, match="top must be"):
            counted.plot(top=top)


def test_only_large_maps_to_explore_default_to_tsne(wv, tmp_path):
    keys = wv.index_to_key[:260]
    assert wv.plot(keys).axes[0].get_xlabel().startswith("PC 1")
    assert wv.plot(top=20).axes[0].get_xlabel().startswith("PC 1")
    assert wv.plot(keys, tmp_path / "p.html").layout.xaxis.title.text == "t-SNE 1"


def test_the_loss_curve_shows_the_history(model):
    losses = [epoch.loss for epoch in model.history]
    assert model.plot_loss().axes[0].lines[0].get_ydata().tolist() == losses
    assert list(model.plot_loss(interactive=True).data[0].y) == losses


def test_a_missing_library_names_the_command_that_installs_it(wv, monkeypatch):
    monkeypatch.delitem(sys.modules, "cw2v.plots.picture", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r'pip install "cw2v\[plot\]"'):
        wv.plot()
