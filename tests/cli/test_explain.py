import html
from pathlib import Path

import pytest
from samples import ROSE

from cw2v import SoftmaxWord2Vec


@pytest.mark.parametrize(
    "settings",
    [{}, {"sg": 0, "loss": "squared_error", "boundary": "drop"}, {"positional": 1, "batch": "one"}],
    ids=str,
)
def test_the_page_shows_the_librarys_numbers(run, settings):
    run(
        "explain",
        ROSE,
        "-o",
        "p.html",
        "--epochs",
        30,
        *(f"--{name}={value}" for name, value in settings.items()),
    )
    page = Path("p.html").read_text(encoding="utf-8")
    start, end = (SoftmaxWord2Vec([ROSE.split()], epochs=epochs, **settings) for epochs in (0, 30))
    assert f"the mean loss is {end.losses[-1]:.4f}" in page
    assert all(f">{value:.3f}<" in page for net in (start, end) for value in net.input_weights.ravel())
    assert page.count("<svg") == 4


def test_markup_stays_text_in_a_browser(run, browser):
    words = ["</script><b>x", "<img/src=x/onerror=alert(1)>", "$a_b$", "{{7*7}}", "</svg>"]
    run("explain", " ".join(words), "-o", "p.html", "--epochs", 5)
    page = browser(Path("p.html").resolve())
    assert not any(tag in page for tag in ("<img", "<script", "<b>x"))
    assert all(f"<th>{html.escape(word)}</th>" in page and f">{html.escape(word)}</text>" in page for word in words)


@pytest.mark.parametrize(("text", "message"), [("", "empty"), ("one", "only one word")])
def test_too_little_text_is_named(run, text, message):
    assert message in run("explain", text, "-o", "p.html", fails=True)
