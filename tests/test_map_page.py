"""The pages of plots, driven in Chromium."""

import shutil
from itertools import combinations

import numpy as np
import pytest

from cw2v import KeyedVectors

sync_api = pytest.importorskip("playwright.sync_api")
MARKUP = ["</script><b>x", "<!--<script>", "<img src=x>", "&lt;", "$title"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PAINTED = """() => {
  const drawn = [];
  pen.fillText = (text, x, y) => drawn.push([text, x, y - 6, x + pen.measureText(text).width, y + 6]);
  paint();
  delete pen.fillText;
  return drawn;
}"""


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(params=[1280, 390])
def show(request, chromium, tmp_path):
    """Opens what a plotting method writes. A request for anything else, or an error, fails the test."""
    page = chromium.new_page(viewport={"width": request.param, "height": 800}, has_touch=True)
    path, problems = tmp_path / "page.html", []
    page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
    page.on("console", lambda message: message.type != "error" or problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))

    def open_page(plot, *arguments, **options):
        plot(*arguments, path=path, **options)
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= request.param
        return page

    yield open_page
    page.close()
    assert not problems


def labels(page):
    """What the canvas writes, none of which may overlap."""
    drawn = page.evaluate(PAINTED)
    for (_, *a), (_, *b) in combinations(drawn, 2):
        assert not (a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3])
    return {text for text, *_ in drawn}


def search(page, query):
    page.keyboard.press("/")
    page.keyboard.type(query)
    page.keyboard.press("Enter")


def position(page, key):
    x, y = page.evaluate("key => pixel(data.keys.indexOf(key))", key)
    box = page.locator("#map").bounding_box()
    return box["x"] + x, box["y"] + y


def test_a_click_lists_the_neighbours_in_the_whole_model(show, wv):
    page = show(wv.plot, top=100)
    page.mouse.click(*position(page, "w7"))
    assert page.inner_text("#key") == "w7"
    true = wv.most_similar("w7")
    names = [key if wv.get_index(key) < 100 else f"{key} (not on the map)" for key, _ in true]
    assert page.locator("#neighbours .name").all_inner_texts() == names
    assert page.locator("#neighbours .cosine").all_inner_texts() == [f"{cosine:.3f}" for _, cosine in true]


def test_a_key_whose_neighbours_are_off_the_map_leads_on_to_the_nearest_there(show, wv):
    drawn = ["w7", *(key for key, _ in wv.most_similar("w7", topn=20)[-5:])]
    page = show(wv.plot, drawn)
    search(page, "w7")
    assert page.locator("#drawn .name").all_inner_texts() == drawn[1:4]
    page.click("#drawn button")
    assert page.inner_text("#key") == drawn[1]


def test_a_vector_with_nan_is_neither_drawn_nor_listed(show):
    wv = KeyedVectors.from_arrays(list("abc"), np.eye(3))
    wv.vectors[2] = np.nan
    with pytest.raises(ValueError, match="'c' has NaN"):
        wv.plot()
    search(page := show(wv.plot, ["a", "b"]), "a")
    assert page.locator(".neighbours .name").all_inner_texts() == ["b"]


def test_zooming_brings_labels_and_typed_keys_always_have_them(show):
    keys = [f"word{number}" for number in range(3000)]
    wv = KeyedVectors.from_arrays(keys, np.random.default_rng(0).normal(size=(3000, 8)))
    page = show(wv.plot, keys[-3:], top=2900, method="pca")
    before = labels(page)
    assert {*keys[-3:]} < before
    assert len(before) < 1000
    for _ in range(4):
        page.keyboard.press("+")
    assert labels(page) - before


def test_a_hidden_group_takes_its_labels_along(show, wv):
    page = show(wv.plot, {"a": ["w1", "w2"], "b": ["w3"]}, pairs=[("w1", "w3")])
    assert labels(page) == {"w1", "w2", "w3"}
    page.get_by_role("checkbox").first.press("Space")
    assert labels(page) == {"w3"}
    search(page, "w2")
    assert labels(page) == {"w1", "w2", "w3"}


def test_markup_stays_text(show, wv):
    tricky = KeyedVectors.from_arrays(MARKUP, wv.vectors[: len(MARKUP)])
    page = show(tricky.plot, {key: [key] for key in MARKUP}, title="</title><b>x")
    assert page.title() == "</title><b>x"
    assert labels(page) == set(MARKUP)
    assert page.locator("#groups span").all_inner_texts() == MARKUP
    page.fill("#search", "<b>")
    assert page.get_by_role("option").all_inner_texts() == MARKUP[:1]
    page.get_by_role("option").tap()
    assert set(page.locator("#neighbours .name").all_inner_texts()) == set(MARKUP[1:])
    assert not page.locator("b, img").count()


def test_search_finds_ids_and_titles(show, wv):
    page = show(wv.plot, top=20, names={"w1": "Café mug", "w2": "Red lantern"})
    assert {"Café mug", "w3"} < labels(page)
    for query, chosen in [("mug cafe", "Café mug w1"), ("w2", "Red lantern w2"), ("w1", "Café mug w1")]:
        search(page, query)
        assert page.inner_text("#key") == chosen
    search(page, "w200")
    assert page.inner_text("#tally") == "None on this map"


def test_the_keyboard_pans_chooses_and_follows_neighbours(show, wv):
    page = show(wv.plot, top=300, method="pca")
    x, y = position(page, "w0")
    for key in ("Tab", "Tab", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert position(page, "w0") == pytest.approx((x + 60, y))
    nearest = wv.most_similar(page.inner_text("#key"))[0][0]
    for key in ["Tab"] * 5 + ["Enter"]:  # Past the zoom buttons and the one that clears.
        page.keyboard.press(key)
    assert page.inner_text("#key") == nearest
    page.keyboard.press("Escape")
    page.keyboard.press("0")
    assert page.is_hidden("#chosen")
    assert position(page, "w0") == pytest.approx((x, y))


def test_a_tap_chooses_and_a_pinch_zooms(show, wv):
    page = show(wv.plot, top=10)
    page.touchscreen.tap(*position(page, "w4"))
    assert page.inner_text("#key") == "w4"
    session = page.context.new_cdp_session(page)
    for kind, gaps in [("touchStart", (-40, 40)), ("touchMove", (-80, 80)), ("touchEnd", ())]:
        fingers = [{"x": 190 + gap, "y": 300} for gap in gaps]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function("Math.abs(view.scale / view.whole - 2) < 0.01", timeout=5000)
    assert page.inner_text("#key") == "w4"


def test_the_loss_page_has_a_title_and_whole_epochs(show, model):
    page = show(model.plot_loss)
    assert page.title() == "Mean loss per example, by epoch"
    assert page.locator(".plotly-graph-div .xtick text").all_text_contents() == ["1", "2"]
