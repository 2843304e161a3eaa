import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from cw2v import KeyedVectors
from cw2v.cli import main
from cw2v.vectors.subwords import Subwords

KEYS = ["walk", "walked", "talk", "talked", "cat", "dog", 7]


@pytest.fixture
def wv(run):
    """Saved as wv.cw2v. A word of one letter has no n-gram."""
    random = np.random.default_rng(1)
    wv = KeyedVectors.from_arrays(KEYS, random.normal(size=(len(KEYS), 8)))
    wv.subwords = Subwords(4, 5, 300, random.normal(size=(300, 8)).astype(np.float32))
    wv.save("wv.cw2v")
    return wv


def keys(output):
    return [answer["key"] for answer in json.loads(output)]


def test_queries_take_unknown_words(run, wv):
    assert keys(run("similar", "wv.cw2v", "talks", "--json")) == list(dict(wv.most_similar("talks")))
    assert keys(run("similar", "wv.cw2v", "7", "--json")) == list(dict(wv.most_similar(7)))
    assert len(keys(run("similar", "wv.cw2v", "talks", "--limit", 2, "--json"))) == 2
    words = ["walk", "walks", "talk"]
    assert keys(run("analogy", "wv.cw2v", *words, "--json")) == list(dict(wv.analogy(*words)))
    assert run("odd-one-out", "wv.cw2v", *words).strip() == wv.doesnt_match(words)
    assert "none of its character n-grams" in run("similar", "wv.cw2v", "talks", "q", fails=True)


def test_a_query_says_which_words_were_unknown(wv, capsys):
    main(["similar", "wv.cw2v", "talks", "cat"])
    (note,) = capsys.readouterr().err.splitlines()
    assert "'talks' is not in the vocabulary" in note


def test_neighbors_of_unknown_words(run, wv):
    Path("keys.txt").write_text(" cat \ntalks \n7\n")
    run("neighbors", "wv.cw2v", "--keys", "keys.txt", "-n", 1, "-o", "out.jsonl")
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(row["key"], row["neighbor"]) for row in rows] == [
        (key, wv.most_similar(key)[0][0]) for key in ("cat", "talks", 7)
    ]
    assert "not in the vocabulary" in run("neighbors", "wv.cw2v", "--among", "keys.txt", "-o", "out.csv", fails=True)


def test_plot_takes_unknown_words(run, wv):
    pytest.importorskip("plotly")
    run("plot", "wv.cw2v", "talkers", "--neighbors", 2, "--pair", "walk", "walkers", "-o", "map.html")
    assert all(word in Path("map.html").read_text(encoding="utf-8") for word in ("talkers", "walkers"))


def test_evaluate_counts_unknown_words(run, wv):
    Path("pairs.txt").write_text("cat dog 8\nwalk talk 5\ntalks talk 9\ncat q 2\n")
    Path("questions.txt").write_text("walk walked talk talked\nwalks walked talks talked\n")
    command = "evaluate", "wv.cw2v", "--pairs", "pairs.txt", "--analogies", "questions.txt"
    report = run(*command)
    assert "2 pairs with an unknown word, 1 scored by subwords" in report
    assert "1 question with an unknown word, 0 scored by subwords" in report
    results = json.loads(run(*command, "--dummy4unknown", "--json"))
    assert [(result["unknown"], result["by_subwords"]) for result in results] == [(1, 1), (2, 1)]


def test_info_describes_the_subwords(run, wv):
    facts = json.loads(run("info", "wv.cw2v", "--json"))
    assert [facts[name] for name in ("min_n", "max_n", "bucket", "stored_buckets")] == [4, 5, 300, 300]


@pytest.mark.parametrize("name", ["ft.bin", "ft.bin.gz"])
def test_commands_open_facebooks_files(run, name):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    model = fasttext.FastText([KEYS[:-1]], vector_size=8, min_count=1, bucket=500, epochs=1, workers=1)
    fasttext.save_facebook_model(model, "ft.bin")
    Path("ft.bin.gz").write_bytes(gzip.compress(Path("ft.bin").read_bytes()))
    expected = list(dict(model.wv.most_similar("talks")))
    run("convert", name, "-o", "converted.cw2v")
    for path in (name, "converted.cw2v"):
        assert keys(run("similar", path, "talks", "--json")) == expected
    facts = json.loads(run("info", name, "--limit", 2, "--json"))
    assert (facts["kind"], facts["keys"], facts["bucket"]) == ("vectors from fastText", 2, 500)
