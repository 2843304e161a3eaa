import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cw2v import KeyedVectors

TEXTS = ["", "The cat.", "", 'A "dog" and\na cat', "=car", "nothing known", ""]


@pytest.fixture(autouse=True)
def wv(tmp_path):
    wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    wv.save(tmp_path / "m.cw2v")
    return wv


@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet"])
def test_each_line_gets_a_row(run, write, wv, output, monkeypatch):
    monkeypatch.setattr("cw2v._util.files.BLOCK", 5)
    write(gzip.compress("\ufeffCat!\r\n\r\na dog\u2028and a car".encode()), "a.txt.gz")
    run("embed", "m.cw2v", "a.txt.gz", "-o", output)
    written = KeyedVectors.load_any(output)
    assert list(map(int, written)) == [1, 2, 3]
    np.testing.assert_array_equal(written.vectors, wv.embed(["cat", "", "dog car"]))


def test_files_are_named_in_the_ids(run, write, wv, tmp_path):
    for name, text in {"a": "cat\ndog", "b": "", "c": "car\n"}.items():
        write(text, f"docs/{name}")
    run("embed", "m.cw2v", "docs", "-o", "lines.csv")
    assert [key[5:] for key in pd.read_csv("lines.csv").key] == ["a:1", "a:2", "c:1"]
    run("embed", "m.cw2v", "docs", "--per-file", "-o", "files.npy")
    np.testing.assert_array_equal(np.load("files.npy"), wv.embed(["cat dog", "", "car"]))


@pytest.mark.usefixtures("splitter")
@pytest.mark.parametrize("texts", [TEXTS, ["", "cat", "", "", "dog"] * 200], ids=["quoted", "plain"])
@pytest.mark.parametrize("others", [{}, {"other": None}], ids=["alone", "beside"])
@pytest.mark.parametrize("writer", ["pandas", "csv", "parquet", "ndjson"])
def test_empty_cells_keep_their_rows(run, wv, texts, others, writer):
    columns = {"body": [text or None for text in texts]} | others
    if writer == "pandas":
        pd.DataFrame(columns).to_csv(name := "t.csv", index=False)
    else:
        getattr(pl.DataFrame(columns), f"write_{writer}")(name := f"t.{writer}")
    run("embed", "m.cw2v", name, "--text", "body", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), wv.embed(texts))


def test_ids_stay_text(run, write):
    write('id,body\n007,cat\n=1+1,dog\n,car\n"a,b",\n007,=cat\n', "t.csv")
    arguments = ["m.cw2v", "t.csv", "--text", "body", "--id", "id"]
    run("embed", *arguments, "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").key.tolist() == ["007", "=1+1", "", "a,b", "007"]
    run("embed", *arguments, "-o", "out.csv")
    assert pd.read_csv("out.csv", na_filter=False).key.tolist() == ["007", "'=1+1", "", "a,b", "007"]
    run("embed", *arguments[:-1], "body", "-o", "out.csv")
    assert pd.read_csv("out.csv", na_filter=False).key.tolist() == ["cat", "dog", "car", "", "'=cat"]


def test_search_ranks_the_texts_that_have_words(run, monkeypatch):
    monkeypatch.setattr("cw2v.vectors.texts.BATCH", 150)
    pd.DataFrame({"id": [f"0{i}" for i in range(7)], "body": TEXTS}).to_csv("t.csv")
    answers = json.loads(run("search", "m.cw2v", "Cat?", "t.csv", "--text", "body", "--id", "id", "--json"))
    assert [(answer["id"], answer["text"]) for answer in answers] == [(f"0{i}", TEXTS[i]) for i in (1, 3, 4)]
    assert [answer["similarity"] for answer in answers] == pytest.approx([1, 0.84, 0], abs=0.01)


def test_search_prints_one_safe_line_for_each_text(run, write):
    write("dog\ncat \x1b[2J" + " and" * 99 + "\ncar\n")
    first, second = run("search", "m.cw2v", "cat", "input.txt", "-n", 2).splitlines()
    assert first.startswith("2  1.0000  cat \\x1b[2J and")
    assert first.endswith("...")
    assert second == "1  0.8000  dog"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("embed m.cw2v a.txt -o out.xlsx", ".csv, .parquet, .npy"),
        ("embed m.cw2v t.csv --text body -o t.csv", "also an input"),
        ("embed m.cw2v t.csv -o out.csv", "with --text"),
        ("embed m.cw2v t.csv --text bod -o out.csv", "no column 'bod'"),
        ("embed m.cw2v t.jsonl --text body -o out.csv", "line 2: 'body' holds 5, not text"),
        ("embed m.cw2v t.csv --text body --id id -o out.npy", "no room for ids"),
        ("embed m.cw2v a.txt --id id -o out.csv", "with --text"),
        ("embed m.cw2v t.csv --text body --per-file -o out.csv", "not allowed with"),
        ("search m.cw2v cat missing.txt", "no such file"),
        ("search m.cw2v cat latin.txt", "--encoding"),
        ("search m.cw2v zebra a.txt", "no word of the query 'zebra'"),
    ],
)
def test_mistakes(run, write, command, message):
    write("cat\n", "a.txt")
    write(b"caf\xe9\n", "latin.txt")
    write("id,body\n1,cat\n", "t.csv")
    write('{"body": "cat"}\n{"body": 5}\n', "t.jsonl")
    assert message in run(*command.split(), fails=True)
