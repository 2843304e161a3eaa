import json

import pandas as pd

from cw2v import KeyedVectors, Model
from cw2v.cli import main

QUICK = "--epochs", "1", "--vector-size", "4"


def said(capsys, *arguments):
    assert main([*map(str, arguments)]) == 0
    return capsys.readouterr().err


def test_a_graph_command_says_what_it_read(run, write, capsys):
    edges = write("id,a,z,amount\n1,x,y,2\n2,y,w,3\n3,y,x,2\n", "e.csv")
    assert "--source" in run("node2vec", edges, "-o", "m", fails=True)
    text = said(capsys, "node2vec", edges, "--source", "a", "--target", 2, "--weight", "amount", "-o", "m", *QUICK)
    assert "read 3 rows" in text
    assert "source 'a', target 'z', weight 'amount'" in text
    assert "3 nodes, 2 edges, undirected, weighted" in text


def test_adjacency_lists_and_two_sided_graphs(run, write):
    assert "--adjlist" in run("walks", write("1 2 3 4\n2 1 3 4\n5 4\n"), "-o", "w.txt", fails=True)
    run("node2vec", "--adjlist", "input.txt", "-o", "m", *QUICK)
    assert len(KeyedVectors.load("m")) == 5
    run("node2vec", "--two-sided", write("user,item\n1,1\n2,1\n"), "-o", "m", *QUICK)
    assert set(KeyedVectors.load("m")) == {"user:1", "user:2", "item:1"}
    assert "end the name with .txt" in run("walks", "input.txt", "-o", "w.parquet", fails=True)


def test_training_on_events_says_what_it_read_and_skipped(run, write, capsys):
    events = write("1\t7\n1\t8\n\t9\n2\t7\n2\t8\n", "u.data")
    arguments = "train", events, "--group", 0, "--item", 1, "--min-count", 1, "-o", "m", *QUICK
    assert "line 3: a value is missing in column 0; pass skip_missing=True (--skip-missing)" in run(
        *arguments, fails=True
    )
    text = said(capsys, *arguments, "--skip-missing")
    assert "skipped 1 row" in text
    assert "read 4 rows without a header" in text


def test_the_columns_of_labels_and_pairs_can_be_named(run, write, wv):
    wv.save("v")
    pd.DataFrame({"id": wv.index_to_key, "year": range(300), "subject": ["x", "y"] * 150}).to_csv("l.csv", index=False)
    for command in (["evaluate", "v"], ["plot", "v", "-o", "p.svg"]):
        assert "--label" in run(*command, "--labels", "l.csv", fails=True)
        run(*command, "--labels", "l.csv", "--label", "subject")
    pairs = write("w1 w2 1 9\nw3 w4 2 8\nw5 w6 3 7\n")
    assert "--score" in run("evaluate", "v", "--pairs", pairs, fails=True)
    up, down = (json.loads(run("evaluate", "v", "--pairs", pairs, "--score", column, "--json"))[0] for column in (2, 3))
    assert round(up["spearman"], 6) == -round(down["spearman"], 6)


def test_broken_characters_can_be_replaced(run, write):
    write(b"caf\xe9 au lait\n" * 9)
    assert "--unicode-errors" in run("train", "input.txt", "-o", "m", fails=True)
    run("train", "input.txt", "-o", "m", "--unicode-errors", "ignore")
    assert "caf" in KeyedVectors.load("m")


def test_the_shops_data_trains_from_one_command(run, data):
    common = "train", data / "retail.csv.xz", "--item", "StockCode", "-o", "m", *QUICK
    run(*common, "--group", "InvoiceNo")
    assert (Model.load("m").corpus_count, Model.load("m").corpus_total_words) == (25_900, 541_909)
    run(*common, "--group", "CustomerID", "--order", "InvoiceDate", "--skip-missing")
    assert (Model.load("m").corpus_count, Model.load("m").corpus_total_words) == (4372, 406_829)
