import networkx as nx
import numpy as np
import pytest

from cw2v import Graph, Node2Vec
from cw2v.evaluation.links import hold_out_edges

QUICK = {"vector_size": 16, "workers": 1}


def others(found):
    return {node: [other for other, _ in ranking] for node, ranking in found.items()}


def test_the_missing_edge_of_a_clique_comes_first_and_no_edge_is_suggested_again():
    graph = nx.barbell_graph(6, 0)
    graph.remove_edge(0, 1)
    found = others(Node2Vec(graph, **QUICK).suggest_links(graph, graph.nodes, topn=99))
    assert (found[0][0], found[1][0]) == (1, 0)
    assert all(sorted(found[node]) == sorted(nx.non_neighbors(graph, node)) for node in graph)


def test_a_directed_graph_may_gain_the_way_back():
    graph = Graph.from_edges([("a", "b"), ("b", "c"), ("c", "a")], directed=True)
    assert others(Node2Vec(graph, **QUICK).suggest_links(graph, "a")) == {"a": ["c"]}


@pytest.mark.parametrize("is_named", [True, False])
def test_a_two_sided_graph_gets_links_only_across(is_named):
    edges = [(user, 100 + item) for user in range(12) for item in range(12) if user // 6 == item // 6 and user != item]
    graph = Graph.from_edges([*edges, (5, 106)], two_sided=is_named)
    user, item = ("source:0", "target:100") if is_named else (0, 100)
    found = others(Node2Vec(graph, **QUICK).suggest_links(graph, [user, item], topn=99))
    assert (found[user][0], len(found[user]), found[item][0], len(found[item])) == (item, 7, user, 7)


def test_two_kinds_of_id_are_not_two_sides():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"{('doi', 'arxiv')[node % 2]}:{node}")
    assert len(Node2Vec(graph, **QUICK).suggest_links(graph, "doi:0", topn=99)["doi:0"]) == 17


def test_the_graph_may_be_newer_than_the_model_and_its_ids_text(write):
    model = Node2Vec(nx.complete_graph(4), **QUICK)
    newer = write("0 1\n0 2\n1 2\n2 3\n9 0\n9 1\n")
    assert others(model.suggest_links(newer, [9], topn=1)) == {9: ["2"]}
    with pytest.raises(KeyError, match="no node 8"):
        model.suggest_links(newer, [8])
    with pytest.raises(ValueError, match="none of the graph's nodes"):
        model.suggest_links(write("x y\n"), ["x"])


def test_it_finds_as_many_citations_as_shared_neighbours_do(data):
    whole = Graph.from_edgelist(data / "graphs/cora.edges")
    rest = hold_out_edges(whole, 0.1, seed=5).remaining
    known = nx.Graph(edge[:2] for edge in rest.edges())
    hidden = [pair for a, b, _ in whole.edges() if not known.has_edge(a, b) for pair in ((a, b), (b, a))]
    ours = others(Node2Vec(rest, workers=1).suggest_links(rest, {node for node, _ in hidden}))

    def theirs(node):
        near = {far for close in known[node] for far in known[close]} - {node, *known[node]}
        scored = nx.adamic_adar_index(known, [(node, far) for far in sorted(near)])
        return [far for _, far, _ in sorted(scored, key=lambda each: -each[2])[:10]]

    assert np.mean([b in ours[a] for a, b in hidden]) >= np.mean([b in theirs(a) for a, b in hidden]) > 0.25
