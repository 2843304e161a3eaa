"""Writes a page that shows each step from a text to its vectors."""

from typing import Any

from cw2v._util.arrays import PathLike
from cw2v._util.atomic import check_writable, writing
from cw2v._util.extras import needs_extra
from cw2v._util.text import counted
from cw2v.corpus import CorpusLike, as_corpus
from cw2v.exact.charts import loss_chart
from cw2v.exact.config import CountConfig
from cw2v.exact.gap import CLOSE, find_gap
from cw2v.exact.sections import Sections
from cw2v.exact.softmax import SoftmaxWord2Vec
from cw2v.formats.endings import check_ending

MOST_WORDS = 500


def load_template() -> Any:
    with needs_extra("plot"):
        import jinja2
    loader = jinja2.PackageLoader("cw2v.exact", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "counted": counted,
        "fixed": lambda value, places=3: f"{value:z.{places}f}",
        "count": lambda value: f"{round(value, 2):,.12g}",
        "share": lambda value: "under 1%" if 0 < value < 0.005 else f"{value:z.0%}",
    }
    return environment.get_template("page.html")


def explain(sentences: CorpusLike, path: PathLike, **settings: Any) -> SoftmaxWord2Vec:
    """Train `SoftmaxWord2Vec(sentences, **settings)`, and write one self-contained HTML page about it."""
    check_ending(path, "a web page", (".html", ".htm"))
    check_writable(path)
    template, corpus = load_template(), as_corpus(sentences)
    min_count = CountConfig(min_count=settings.get("min_count", CountConfig.min_count)).min_count
    if (words := int((corpus.counts >= min_count).sum())) > MOST_WORDS:
        raise ValueError(
            f"a page can explain up to {MOST_WORDS} distinct words, not {words:,}: use less text, or raise min_count"
        )
    net = SoftmaxWord2Vec(corpus, **settings | {"epochs": 0})
    net.config = net.config.changed(epochs=settings.get("epochs"))
    sections = Sections(net)
    step, first_loss = sections.step(), net.loss_and_gradients()[0]
    net.train(net.config.epochs)
    gap = find_gap(net)
    page = template.render(
        net=net,
        config=net.config,
        corpus=corpus,
        heads=len(sections.offsets),
        windows=sections.windows(),
        counts=sections.counts(),
        step=step,
        first_loss=first_loss,
        loss_chart=loss_chart([first_loss, *net.losses], gap.least_loss),
        gap=gap,
        close=CLOSE,
        fit=sections.fit(gap),
        vectors=sections.vectors(),
    )
    with writing(path) as file:
        file.write(page.encode(errors="replace"))
    return net
