import csv
import json
from pathlib import Path

import numpy as np
import pytest

from cw2v import KeyedVectors, Word2Vec


@pytest.fixture(params=["v.cw2v", "v.bin.gz", "v.txt"])
def source(request, run, wv):
    wv.save("original")
    run("convert", "original", "-o", request.param)
    return request.param


def test_queries_take_any_format(run, wv, source):
    assert run("similar", source, "w1", "--negative", "w2").split()[0] == wv.most_similar("w1", "w2")[0][0]
    assert run("analogy", source, "w1", "w2", "w3").split()[0] == wv.analogy("w1", "w2", "w3")[0][0]
    assert run("odd-one-out", source, "w1", "w2", "w3").strip() == wv.doesnt_match(["w1", "w2", "w3"])
    assert json.loads(run("info", source, "--limit", 7, "--json"))["keys"] == 7
    assert "did you mean 'w1'" in run("odd-one-out", source, "W1", "w2", "w3", fails=True)


def test_evaluate_reports_scores_with_coverage(run, wv, source, write):
    questions = write(f": s\nw1 w2 w3 {wv.analogy('w1', 'w2', 'w3')[0][0]}\na b c d\n", "q")
    pairs = write("w1 w2 1\nw3 w4 2\nw5 w6 3\na b 4\n", "p")
    arguments = "evaluate", source, "--analogies", questions, "--pairs", pairs
    first, second = json.loads(run(*arguments, "--json"))
    assert (first["accuracy"], first["coverage"], second["coverage"]) == (1, 0.5, 0.75)
    assert "coverage 75.0%" in run(*arguments)


def test_neighbors_are_exact_in_json_and_inert_in_csv(run, write):
    KeyedVectors.from_arrays(["=1+1", 'a,"b"', -5], [[1, 0], [1, 1], [0, 1]]).save("v")
    run("neighbors", "v", "-o", "n.csv", "-n", 1)
    with open("n.csv", newline="") as file:
        assert list(csv.reader(file))[1:] == [
            ["'=1+1", "1", 'a,"b"', "0.707107"],
            ['a,"b"', "1", "'=1+1", "0.707107"],
            ["-5", "1", 'a,"b"', "0.707107"],
        ]
    run("neighbors", "v", "-o", "n.jsonl", "--keys", write("-5\r\n", "k"), "--among", write("=1+1", "a"))
    assert json.loads(Path("n.jsonl").read_text()) == {
        "key": -5,
        "rank": 1,
        "neighbor": "=1+1",
        "similarity": 0,
    }


def test_the_projector_gets_a_pair_of_files(run, wv, source):
    run("convert", source, "-o", "p.tsv")
    assert Path("p_metadata.tsv").read_text().splitlines() == wv.index_to_key
    np.testing.assert_array_equal(np.loadtxt("p.tsv", dtype="f4", delimiter="\t"), wv.vectors)


def test_a_crowded_plot_names_the_typed_keys(run, wv):
    wv.save("v")
    Path("names.csv").write_text("id,title\nw1,Red mug\nw2,Lantern\n")
    run("plot", "v", "w1", "w299", "--neighbors", 120, "--names", "names.csv", "-o", "p.svg")
    assert [Path("p.svg").read_text().count(f">{name}<") for name in ("Red mug", "w299")] == [2, 2]
    run("plot", "v", "--top", 20, "--names", "names.csv", "-o", "p.html")
    assert all(text in Path("p.html").read_text(encoding="utf-8") for text in ("A map of 20 keys", "Lantern"))


def test_plots(run, model):
    model.save("m")
    run("plot", "m", "t1w1", "--neighbors", 2, "--group", "g", "t2w1", "--pair", "t3w1", "t3w2", "-o", "p.svg")
    drawn = Path("p.svg").read_text()
    assert all(f">{key}<" in drawn for key in ("t1w1", model.wv.most_similar("t1w1")[1][0], "g", "t3w2"))
    run("plot", "m", "--loss", "-o", "p.svg")
    assert ">epoch<" in Path("p.svg").read_text()
    assert ".png" in run("plot", "m", "-o", "p.doc", fails=True)


@pytest.mark.parametrize("name", ["c.cw2v", "c.bin"])
@pytest.mark.parametrize("limit", [None, 7])
def test_convert_writes_combined_vectors(run, model, name, limit):
    model.save("m")
    run("convert", "m", "-o", name, "--combined", *(["--limit", limit] if limit else []))
    written = KeyedVectors.load_any(name)
    assert written.index_to_key == model.wv.index_to_key[:limit]
    np.testing.assert_array_equal(written.vectors, model.combined().vectors[:limit])


def test_vectors_alone_cannot_be_combined(run, source):
    assert "not only its vectors" in run("convert", source, "-o", "c", "--combined", fails=True)
    assert not Path("c").exists()


def test_convert_says_why_there_is_nothing_to_combine(run, sentences):
    Word2Vec(sentences, hs=1, negative=0, epochs=1).save("m")
    assert "negative=0" in run("convert", "m", "-o", "c", "--combined", fails=True)
    assert "No such file" in run("convert", "missing", "-o", "c", "--combined", fails=True)
