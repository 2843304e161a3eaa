import json
from pathlib import Path

import networkx as nx

import cw2v


def test_from_an_edge_list_to_scores_and_a_picture(run, write):
    nx.write_edgelist(nx.planted_partition_graph(2, 20, 0.6, 0.02, seed=0), "g.edges")
    labels = write("node,label\n" + "".join(f"{node},block {node // 20}\n" for node in range(40)))
    run("node2vec", "g.edges", "-o", "m", "--p", 0.5, "--vector-size", 8, "--epochs", 2)
    assert int(run("similar", "m", 0).split()[0]) < 20
    (score,) = json.loads(run("evaluate", "m", "--labels", labels, "--json"))
    assert (score["macro_f1"], score["coverage"]) == (1, 1)
    run("plot", "m", "--labels", labels, "-o", "p.svg")
    assert ">block 1<" in Path("p.svg").read_text()
    assert json.loads(run("evaluate-links", "g.edges", "--epochs", 1, "--json"))["auc"]["hadamard"] > 0.6
    run("walks", "g.edges", "-o", "walks.txt", "--num-walks", 2, "--walk-length", 5)
    assert [len(line.split()) for line in Path("walks.txt").read_text().splitlines()] == [5] * 80


def test_update_takes_new_edges(run, write):
    run("node2vec", write("user,item\n1,1\n2,1\n"), "--two-sided", "-o", "m")
    new = write("day,user,item\n5,3,1\n", "new.csv")
    columns = "--source", "user", "--target", "item", "--two-sided"
    assert json.loads(run("update", "m", new, *columns, "--inertia", 0, "-o", "m", "--json"))["new_keys"] == ["user:3"]
    assert (cw2v.Node2Vec.load("m").inertia, len(cw2v.Node2Vec.load("m").wv)) == (1, 4)
    assert "a graph: leave out --item" in run("update", "m", new, "--item", "item", "-o", "m", fails=True)
    run("train", write("a b\n" * 5), "-o", "text")
    assert "sentences: leave out --source" in run("update", "text", new, *columns, "-o", "m", fails=True)
