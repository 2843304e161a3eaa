"""Runs the examples in the README and the docs, on generated files with the names that they use."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import as_text

import cw2v
from cw2v.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WORDS = "the of king kings kingdom queen man woman dog cat puppy piano wheat rice france paris italy rome"


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(text):
    """Installing, benchmarks and the scripts in .ci are run by other means."""
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    return [words for words in lines if words[0] in ("cw2v", "mpiexec")]


@pytest.fixture
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    text = as_text(random.choice(WORDS.split(), (300, 8)).tolist())
    for name in ("corpus.txt", "february.txt", "notes.txt"):
        write(text, name)
    write(text + "Heart attack!\n" * 9 + " ".join(f"w{i}" for i in range(3000)), "docs/a.txt")
    model = cw2v.Word2Vec("corpus.txt", epochs=1)
    model.save("m.cw2v")
    cw2v.save_facebook_model(cw2v.FastText("corpus.txt", epochs=1, bucket=500), "cc.en.300.bin.gz")
    model.wv.save_word2vec_format("GoogleNews-vectors-negative300.bin.gz", binary=True)
    model.wv.save_word2vec_format("glove.6B.100d.txt", write_header=False)
    write(": capitals\nfrance paris italy rome\n", "questions-words.txt")
    write("dog\tcat\t7\nking\tqueen\t8\npiano\trice\t1\n", "wordsim353.tsv")
    for name in ("graph.edges", "cora.edges", "new.edges"):
        write("".join(f"{i} {(i + step) % 40}\n" for i in range(40) for step in (1, 2)), name)
    write("".join(f"{i} {i // 20}\n" for i in range(40)), "cora.labels")
    events = pd.DataFrame(random.integers(30, size=(600, 3)), columns=["user", "sku", "time"])
    for name in ("events.parquet", "held_out.parquet"):
        events.to_parquet(name)
    events.set_axis(["user", "item", "rating"], axis=1).drop_duplicates(["user", "item"]).to_csv("ratings.csv")
    for name in ("retail.csv.xz", "early.csv", "late.csv"):
        invoices = events.set_axis(["InvoiceNo", "StockCode", "InvoiceDate"], axis=1)
        invoices.assign(CustomerID=events.user, Description="a mug").to_csv(name, index=False)
    events.groupby("user").sku.agg(list).to_frame("basket").to_parquet("baskets.parquet")
    tickets = pd.DataFrame({"body": text.splitlines(), "team": random.integers(2, size=300)})
    tickets.to_csv("tickets.csv", index_label="ticket")
    pd.DataFrame({"abstract": Path("docs/a.txt").read_text().splitlines()}).to_parquet("papers.parquet")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, request):
    names = {"cw2v": cw2v}
    for language, text in blocks(page):
        if text.startswith("# train.py"):
            Path("train.py").write_text(text)  # The page's next command runs it.
        elif language == "python" and ">>>" not in text:  # Those with prompts run as doctests.
            exec(text, names)
        for words in commands(text) if language == "sh" else ():
            if words[0] == "cw2v":
                assert main(words[1:]) == 0, words
            else:
                arguments = ["-m", *words[3:]] if words[3] == "cw2v" else words[4:]
                request.getfixturevalue("mpiexec")(words[2], *arguments)


def test_the_references_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
