import csv
import json
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

COLUMNS = "--group", "invoice", "--item", "sku"
TITLES = {1: "=Tea pot", 2: "Tea, green", 3: "Spade", 4: "Seeds \x1b[31m"}


@pytest.fixture(autouse=True)
def shop(run):
    rows = [(f"i{n}", sku, TITLES[sku]) for n in range(30) for sku in ((1, 2), (3, 4), (1, 2))[n % 3]]
    pd.DataFrame([*rows, ("i0", 2, "damaged")], columns=["invoice", "sku", "Description"]).to_csv(
        "sales.csv", index=False
    )
    run("train", "sales.csv", *COLUMNS, "-o", "m")


def test_one_basket_is_shown_with_titles(run):
    assert run("recommend", "m", 1, "-n", 1, "--names", "sales.csv").startswith("Tea, green  ")
    assert run("recommend", "m", 3, "-n", 1, "--names", "sales.csv").startswith("Seeds \\x1b[31m")
    assert json.loads(run("recommend", "m", "unknown", "-n", 1, "--json")) == [{"item": "2", "score": 0}]


@pytest.mark.parametrize(
    "text", ["1\t=Tea pot\n2\tTea leaves\n", "1 =Tea pot\n2 Tea leaves\n", "name,id\nTea leaves,2\nx,1\n"]
)
def test_titles_come_from_any_plain_table(run, write, text):
    (first, *_) = json.loads(run("recommend", "m", 1, "--names", write(text), "--json"))
    assert first["name"] == "Tea leaves"
    assert "Tea leaves" in run("similar", "m", 1, "--names", write(text))


def test_unclear_or_foreign_titles_are_refused(run, write):
    unclear = write("sku,en,de\n2,tea,Tee\n", "names.csv")
    assert "--names-columns" in run("recommend", "m", 1, "--names", unclear, fails=True)
    assert run("recommend", "m", 1, "--names", unclear, "--names-columns", "sku", "de").startswith("Tee")
    assert "none of the model's keys" in run("recommend", "m", 1, "--names", write("7\tx\n8\ty\n"), fails=True)


def test_a_table_gets_a_table_in_which_titles_stay_text(run, write):
    baskets = write("invoice,sku\n@x,2\ny,4\ny,99\n", "open.csv")
    for name in ("out.csv", "out.parquet", "out.jsonl"):
        run("recommend", "m", baskets, *COLUMNS, "-n", 1, "--names", "sales.csv", "-o", name)
    rows = [row[:3] + row[4:] for row in csv.reader(Path("out.csv").read_text().splitlines())]
    assert rows == [["basket", "rank", "item", "item_name"], ["'@x", "1", "1", "'=Tea pot"], ["y", "1", "3", "Spade"]]
    for frame in (pd.read_parquet("out.parquet"), pd.read_json("out.jsonl", lines=True)):
        assert frame[["basket", "item_name"]].to_numpy().tolist() == [["@x", "=Tea pot"], ["y", "Spade"]]
    assert "input" in run("recommend", "m", baskets, *COLUMNS, "-o", baskets, fails=True)


def test_lines_are_baskets_too_and_keys_can_be_excluded(run, write):
    found = json.loads(run("recommend", "m", "--baskets", write("1\n\n3\n"), "--exclude", write("2\n", "no"), "--json"))
    assert [(row["basket"], row["rank"]) for row in found] == [(1, 1), (1, 2), (3, 1), (3, 2)]
    assert (found[2]["item"], {row["item"] for row in found}) == ("4", {"1", "3", "4"})


def test_neighbours_get_titles_too(run):
    run("neighbors", "m", "--names", "sales.csv", "--approximate", "-o", "n.csv")
    assert set(pd.read_csv("n.csv").query("key == 3").key_name) == {"Spade"}


def test_recommendations_are_scored_beside_the_baselines(run):
    arguments = "evaluate", "m", "--recommendations", "sales.csv", "--trained-on", "sales.csv", *COLUMNS, "-n", 1
    (score,) = json.loads(run(*arguments, "--json"))
    assert (score["model"], score["popularity"]["next_item"]) == ({"rest_of_basket": 1, "next_item": 1}, 2 / 3)
    assert ["cooccurrence", "1.000", "1.000"] in [line.split() for line in run(*arguments).splitlines()]


def test_links_are_suggested(run):
    graph = nx.complete_graph(5)
    graph.remove_edge(0, 4)
    nx.write_edgelist(graph, "g.edges", data=False)
    run("node2vec", "g.edges", "-o", "g")
    assert run("suggest-links", "g", "g.edges", 0).split()[:2] == ["0", "4"]
