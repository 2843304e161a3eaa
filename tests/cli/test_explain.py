import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
from samples import LONDON, ROSE

from cw2v import SoftmaxWord2Vec

# Headless Chromium has no window as narrow as a phone, but a frame can be.
MEASURE = """<script>
function measure(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const scale = matrix => matrix ? Math.hypot(matrix.a, matrix.b) : 1;
  const size = text => parseFloat(getComputedStyle(text).fontSize) * scale(text.getScreenCTM?.());
  const wide = all(".scroll:has(table)").filter(box => box.scrollWidth > box.clientWidth + 1);
  wide.forEach(box => box.scrollLeft = 1000);
  const left = element => element.getBoundingClientRect().left;
  frame.replaceWith(Object.assign(document.createElement("output"), {textContent: JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    smallest: Math.min(...all(".chart text, td, th, .unit, figcaption").map(size)),
    smallest_label: Math.min(...all(".map text").filter(text => text.getClientRects().length).map(size)),
    wide: wide.length,
    names_lost: wide.filter(box => left(box.querySelector("tbody th")) < left(box)).length,
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
  })}));
}
</script>"""


@pytest.fixture
def explain(run):
    def explain(text, **settings):
        run("explain", text, "-o", "p.html", *(f"--{n.replace('_', '-')}={value}" for n, value in settings.items()))
        return re.sub(r"\s+", " ", Path("p.html").read_text(encoding="utf-8"))

    return explain


def text_of(words):
    order = np.random.default_rng(0).permutation(np.arange(2 * words) % words)
    return " ".join(f"{'constructed'[: 3 + word % 7]}{word}" for word in order)


def softmax_tables(page):
    """Each as {word: [u, exp u, p, t, g]}."""
    return [
        {
            word: [float(cell) for cell in re.findall("<td>(.*?)</td>", cells)]
            for word, cells in re.findall("<th>([^<]*)</th>(<td>.*?)</tr>", table)
        }
        for table in re.findall('<table class="softmax">(.*?)<tfoot>', page)
    ]


@pytest.mark.parametrize(
    "settings",
    [{}, {"sg": 0, "loss": "squared_error", "boundary": "drop"}, {"positional": 1, "batch": "one"}],
    ids=str,
)
def test_the_page_shows_the_librarys_numbers(explain, settings):
    page = explain(ROSE, epochs=30, **settings)
    start, end = (SoftmaxWord2Vec([ROSE.split()], epochs=epochs, **settings) for epochs in (0, 30))
    assert f"from {start.loss_and_gradients()[0]:.4f} to <b>{end.losses[-1]:.4f}</b>" in page
    assert all(f">{value:z.3f}<" in page for net in (start, end) for value in net.input_weights.ravel())
    assert not re.search(r"-0\.0+\b", page)


def test_the_title_and_the_first_lines_describe_the_text(explain):
    page = explain(ROSE, epochs=1)
    assert "<title>word2vec, step by step: every rose has" in page
    assert "12 words long, and has 9 distinct words, told apart by case and punctuation too. Each gets" in page
    assert "In 1 epoch the" in page
    assert "fewer than 2 times are removed, which leaves 3." in explain(ROSE, epochs=1, min_count=2)


def test_rose_and_night_lie_together_and_unlike_words_do_not(explain):
    page = explain(ROSE)
    dots = re.findall(r'cx="([\d.]+)" cy="([\d.]+)"[^>]*> <title>(\w+)', page)
    places = {word: complex(float(x), float(y)) for x, y, word in dots}
    assert abs(places["rose"] - places["night"]) < 15
    assert abs(places["its"] - places["thorn"]) > 50
    assert "“rose” and “night”, at 0.99" in page


def test_each_offset_has_its_counts_and_its_softmax(explain):
    page = explain(ROSE, positional=1, epochs=1)
    assert re.findall(r"Words at offset (\S+)", page) == ["-2", "-1", "+1", "+2"]
    assert re.findall(r"softmax for offset (..)", page) == ["-2", "-1", "+1", "+2"]
    assert "<sub>k</sub>" in page
    assert "<sub>k</sub>" not in explain(ROSE, positional=1, sg=0, epochs=1)


@pytest.mark.parametrize(
    ("text", "settings", "causes", "advice"),
    [
        (LONDON, {"sg": 0}, ["order"], []),
        (LONDON, {"sg": 0, "window": 1, "vector_size": 8}, [], []),
        (ROSE, {"positional": 1}, [], []),
        (ROSE, {"vector_size": 1}, ["size"], ["--vector-size 9"]),
        (ROSE, {"vector_size": 9, "epochs": 3}, ["training"], ["--epochs"]),
        ("a x a\nb x b\na y b", {"sg": 0, "window": 1, "boundary": "drop"}, ["adding"], []),
    ],
)
def test_advice_follows_from_the_cause_of_the_gap(explain, text, settings, causes, advice):
    verdict = re.search('<div id="gap">(.*?)</div>', explain(text, **settings))[1]
    assert re.findall(r'data-cause="(\w+)"', verdict) == causes
    assert re.findall("<code>(.*?)</code>", verdict) == advice
    assert ("has learnt the counts" in verdict) == (not causes)


@pytest.mark.parametrize("words", [5, 45, 200])
@pytest.mark.parametrize("settings", [{}, {"sg": 0}, {"positional": 1}], ids=str)
def test_the_step_can_be_checked_and_the_map_names_every_word(explain, words, settings):
    page = explain(text := text_of(words), epochs=20, **settings)
    loss = 0
    for table in softmax_tables(page):
        scores, powers, predicted, target, gradient = np.array(list(table.values())).T
        np.testing.assert_allclose([powers, predicted], [np.exp(scores), powers / powers.sum()], atol=0.002)
        np.testing.assert_allclose(gradient, (predicted - target) * target.any(), atol=0.002)
        assert target.tolist() == sorted(target, reverse=True)
        loss -= target @ np.log(powers / powers.sum())
    assert float(re.search("here <b>(.*?)</b>", page)[1]) == pytest.approx(loss, rel=0.01)
    assert set(re.findall(">([^<]*)</text>", page.rsplit("<svg", 1)[1])) == set(text.split())


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize(
    ("text", "settings"),
    [(ROSE, {"positional": 1}), (LONDON, {"sg": 0}), (text_of(200), {}), (text_of(45), {"vector_size": 12})],
    ids=["positional", "cbow", "many words", "wide"],
)
def test_the_page_can_be_read_at_this_width(explain, browser, text, settings, width):
    source = html.escape(explain(text, epochs=20, **settings))
    frame = f'<iframe style="width: {width}px; height: 99999px" onload="measure(this)" srcdoc="{source}"></iframe>'
    Path("frame.html").write_text(f'<!doctype html><meta charset="utf-8">{MEASURE}{frame}', encoding="utf-8")
    found = json.loads(re.search("<output>(.*?)</output>", browser(Path("frame.html").resolve()))[1])
    assert min(found["smallest"], found["smallest_label"]) >= 12
    assert (found["overflow"], found["names_lost"], found["requests"]) == (0, 0, 0)
    assert bool(found["wide"]) == ("vector_size" in settings and width == 390)


@pytest.mark.parametrize("settings", [{}, {"sg": 0}, {"positional": 1}], ids=str)
def test_markup_stays_text_in_a_browser(explain, browser, settings):
    words = ["</title><b>x", "</script><b>x", "<img/src=x>", "$a_b$", "{{7*7}}", "</svg>", "%s"]
    explain(" ".join([*words, *words[::-1]]), epochs=5, **settings)
    page = browser(Path("p.html").resolve())
    assert not any(tag in page for tag in ("<img", "<script", "<b>x"))
    assert all(f"<th>{html.escape(word)}</th>" in page and f">{html.escape(word)}</text>" in page for word in words)


@pytest.mark.parametrize("text", ["a a a", "a b", "a b c d e f\nalone", "a\x07 b 東京 " + "long" * 30])
@pytest.mark.parametrize(
    "settings",
    [{"epochs": 0}, {"sg": 0, "boundary": "uniform"}, {"positional": 1, "window": 7}, {"vector_size": 1, "alpha": 0.1}],
    ids=str,
)
def test_odd_texts_give_whole_pages(explain, text, settings):
    assert not re.search(r"\b(nan|inf|None)\b|\x07|-0\.0+\b", explain(text, **{"epochs": 20} | settings))


def test_the_limit_counts_only_the_words_that_are_kept(run, explain):
    text = f"{ROSE} {' '.join(map(str, range(600)))}"
    assert "raise min_count" in run("explain", text, "-o", "p.html", fails=True)
    assert "which leaves 3." in explain(text, min_count=2, epochs=1)


@pytest.mark.parametrize(("text", "message"), [("", "empty"), ("one", "only one word")])
def test_too_little_text_is_named(run, text, message):
    assert message in run("explain", text, "-o", "p.html", fails=True)
