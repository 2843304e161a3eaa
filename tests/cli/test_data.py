import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
from samples import as_text

from cw2v import KeyedVectors, Word2Vec


def test_raw_text_to_a_phrase_query_and_an_update(run, write, sentences):
    write(as_text(sentences).replace("t1w1 ", "Heart attack, "), "docs/a.txt")
    run("train", "docs", "--tokenize", "--lowercase", "--phrases", "-o", "m", "--phrase-threshold", 5, "--epochs", 20)
    assert run("similar", "m", "Heart attack") == run("similar", "m", "heart_attack")
    assert run("similar", "m", "Heart attack").startswith("t1w")
    listed = run("phrases", "docs", "--tokenize", "--lowercase", "--threshold", 5, "-o", "joined.txt")
    assert listed.split()[0] == "heart_attack"
    assert " heart_attack " in Path("joined.txt").read_text()
    before = KeyedVectors.load("m")
    pd.DataFrame({"body": ["A STROKE; t1w2."] * 5}).to_csv("new.csv")
    report = run("update", "m", "new.csv", "--text", "body", "-o", "m", "--freeze", "all", "--epochs", 3, "--json")
    assert json.loads(report) == {"new_keys": ["a", "stroke"], "moved": []}
    assert Word2Vec.load("m").epochs == 20
    np.testing.assert_array_equal(KeyedVectors.load("m")[before.index_to_key], before.vectors)


def test_events_to_integer_neighbours(run):
    random = np.random.default_rng(0)
    users = random.integers(2000, size=10_000)
    frame = pd.DataFrame({"user": users, "sku": users % 10 * 100 + random.integers(6, size=10_000)})
    frame.assign(time=random.random(10_000)).to_parquet("e.parquet")
    columns = "--group", "user", "--item", "sku", "--order", "time"
    assert "--item" in run("train", "e.parquet", "-o", "m", fails=True)
    run("train", "e.parquet", *columns, "--window", "all", "--sg", 1, "-o", "m")
    (score,) = json.loads(run("evaluate", "m", "--next-item", "e.parquet", *columns, "-n", 5, "--json"))
    assert (score["hit_rate"], score["coverage"]) == (1, 1)
    run("neighbors", "m", "-n", 5, "-o", "n.parquet")
    table = pd.read_parquet("n.parquet")
    assert (len(table), (table.key // 100 == table.neighbor // 100).all()) == (300, True)
    run("convert", "m", "-o", "v.parquet")
    table = pd.read_parquet("v.parquet")
    np.testing.assert_array_equal(np.stack(table.vector), KeyedVectors.load("m")[table.key.tolist()])


def test_no_key_can_run_as_a_formula_from_exported_vectors(run):
    KeyedVectors.from_arrays(["=1+1", ' @x,"y"', -5], [[0.5], [1], [2]]).save("v")
    run("convert", "v", "-o", "v.csv")
    with open("v.csv", newline="") as file:
        assert list(csv.reader(file)) == [["key", "v0"], ["'=1+1", "0.5"], ['\' @x,"y"', "1"], ["-5", "2"]]
