import networkx as nx
import numpy as np
import pytest

import cw2v
from cw2v import Graph, Node2Vec
from cw2v.evaluation.links import hold_out_edges

QUICK = {"vector_size": 16, "epochs": 2, "walk_length": 30}
BLOCKS = {node: node // 30 for node in range(120)}


@pytest.fixture(scope="module")
def network():
    return nx.planted_partition_graph(4, 30, 0.4, 0.01, seed=0)


def test_planted_communities_are_classified(network):
    score = Node2Vec(network, **QUICK).wv.evaluate_node_classification(BLOCKS | {"absent": 0})
    assert score == (1, 1, pytest.approx(120 / 121))


def test_random_vectors_classify_at_chance(wv):
    assert wv.evaluate_node_classification({key: [i % 4] for i, key in enumerate(wv)}).macro_f1 < 0.33


def test_a_saved_model_trains_on_as_the_original(network, tmp_path):
    model = Node2Vec(network, p=0.5, workers=1, **QUICK)
    model.save(tmp_path / "m")
    loaded = cw2v.Model.load(tmp_path / "m")
    assert (type(loaded), loaded.p, loaded.history[0].tokens_read) == (Node2Vec, 0.5, 120 * 10 * 30)
    for each in (model, loaded):
        each.train(network)
    np.testing.assert_array_equal(loaded.wv.vectors, model.wv.vectors)


def test_isolated_nodes_get_a_row_and_are_reported():
    graph = Graph.from_edges([("a", "b"), ("loop", "loop"), ("a", "nil", 0)], directed=True, nodes=["alone"])
    with pytest.warns(UserWarning, match="3 of 5 nodes"):
        model = Node2Vec(graph, **QUICK)
    assert (set(model.wv), model.untrained) == (set(graph.nodes), ["alone", "loop", "nil"])
    with pytest.raises(cw2v.CorpusError, match="no edge between"):
        Node2Vec(Graph.from_edges([(1, 1)]))


@pytest.mark.parametrize("setting", [{"p": 0}, {"q": float("nan")}, {"walk_length": 1}, {"num_walks": 0}], ids=str)
def test_a_bad_walk_setting_is_refused(network, setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        Node2Vec(network, **setting)


def test_edge_vectors():
    wv = cw2v.KeyedVectors.from_arrays("ab", [[1, 2], [3, -2]])
    expected = {"average": [2, 0], "hadamard": [3, -4], "l1": [2, 4], "l2": [4, 16]}
    assert {name: wv.edge_vectors([("a", "b", 9)], name)[0].tolist() for name in expected} == expected


@pytest.mark.parametrize("directed", [False, True])
def test_test_edges_are_gone_from_training_and_no_node_is_cut_off(network, directed):
    split = hold_out_edges(Graph.from_networkx(network.to_directed() if directed else network), 0.5, 1)
    remaining = nx.Graph([edge[:2] for edge in split.remaining.edges()])
    edges, non_edges = (part.tolist() for part in np.split(split.test, 2))
    assert len(edges) == network.size() - remaining.size() == round(network.size() / 2)
    assert all(network.has_edge(*edge) and not remaining.has_edge(*edge) for edge in edges)
    assert not any(network.has_edge(*pair) for pair in non_edges)
    assert not set(map(tuple, split.train.tolist())) & set(map(tuple, split.test.tolist()))
    assert (len(remaining), nx.is_connected(remaining)) == (120, True)


def test_links_are_predicted_where_there_is_structure_and_not_where_there_is_none(network):
    assert cw2v.evaluate_link_prediction(network, **QUICK).auc["hadamard"] > 0.75
    noise = nx.gnp_random_graph(300, 0.05, seed=0)
    assert max(cw2v.evaluate_link_prediction(noise, **QUICK).auc.values()) < 0.58


def test_cora_is_classified_well_by_default(data):
    wv = Node2Vec(data / "graphs/cora.edges").wv
    assert wv.evaluate_node_classification(data / "graphs/cora.labels", splits=2).macro_f1 > 0.79
