import numpy as np
import pytest
from scipy import stats

from cw2v import Corpus, Graph
from cw2v._native.constants import BREAK

NODES = 9


def random_weights(directed, weighted):
    """With a hub, a leaf, self-loops and, if directed, a dead end."""
    random = np.random.default_rng(3)
    weights = (random.random((NODES, NODES)) < 0.4) * (random.uniform(0.1, 5, (NODES, NODES)) if weighted else 1.0)
    weights[-1] = weights[:, -1] = 0
    weights[0] = np.maximum(weights[0], 1)
    return weights if directed else np.triu(weights) + np.triu(weights, 1).T


def assert_follows(observed, probabilities):
    """A two-sided binomial test of every cell, which holds for tiny expected counts too."""
    trials = observed.sum(axis=-1, keepdims=True)
    tails = np.minimum(
        stats.binom.cdf(observed, trials, probabilities), stats.binom.sf(observed - 1, trials, probabilities)
    )
    assert tails.min() > 1e-7


def normalised(weights):
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("p", [0.01, 0.5, 1, 100])
@pytest.mark.parametrize("q", [0.01, 0.5, 1, 4, 100])
def test_every_transition_has_its_exact_probability(directed, weighted, p, q):
    weights = random_weights(directed, weighted)
    walks = Graph.from_scipy(weights, directed).walks(5, 15_000, p, q)
    ids = np.concatenate([[BREAK], walks.stream(slice(0, len(walks)))]) % (NODES + 1)  # BREAK becomes NODES.
    shape = (NODES + 1,) * 3
    seen = np.bincount(np.ravel_multi_index((ids[:-2], ids[1:-1], ids[2:]), shape), minlength=np.prod(shape)).reshape(
        shape
    )
    bias = np.where(np.eye(NODES), 1 / p, np.where(weights > 0, 1, 1 / q))

    assert_follows(seen[NODES, :NODES, :NODES], normalised(weights))
    assert_follows(seen[:NODES, :NODES, :NODES], normalised(bias[:, None, :] * weights[None]))
    assert seen[:NODES, :NODES].sum(axis=2)[weights > 0].min() > 100  # Every (previous, current) pair occurred.


def test_walks_depend_on_the_seed_alone():
    graph = Graph.from_scipy(random_weights(False, True))
    walks = graph.walks(7, 3, 0.5, 2)
    assert list(walks) == list(walks) == list(graph.walks(7, 3, 0.5, 2)) != list(graph.walks(7, 3, 0.5, 2, seed=2))
    assert sorted(walk[0] for walk in walks) == sorted([*range(NODES)] * 3)
    assert {len(walk) for walk in walks} == {7}
    whole = walks.stream(slice(0, 27))
    np.testing.assert_array_equal(np.concatenate([walks.stream(slice(0, 4)), walks.stream(slice(4, 27))]), whole)
    assert not np.array_equal(walks.stream(slice(0, 27), epoch=1), whole)


def test_a_dead_end_ends_the_walk():
    walks = Graph.from_edges([(1, 2), (2, 0)], directed=True, nodes=[9]).walks(num_walks=1, p=2)
    assert sorted(walks) == [[0], [1, 2, 0], [2, 0], [9]]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("p", [0.001, 1000])
@pytest.mark.parametrize("q", [0.001, 1000])
def test_a_hub_of_100_000_does_not_stall(weighted, p, q):
    leaves = np.arange(1, 100_001)
    graph = Graph.from_edges(np.column_stack([0 * leaves, leaves]), weights=1 + leaves % 3 if weighted else None)
    visits = graph.walks(20, 1, p, q).visits(1)
    assert (visits[0], visits.sum()) == (10 * len(graph), 20 * len(graph))


def test_saved_walks_read_back_as_a_corpus(tmp_path):
    walks = Graph.from_edges([("a", "é"), ("é", "new\xa0york")]).walks()
    with pytest.raises(ValueError, match="replace_spaces"):
        walks.save(tmp_path / "w.gz")
    walks.save(tmp_path / "w.gz", replace_spaces="_")
    assert list(Corpus.from_files(tmp_path / "w.gz")) == [[n.replace("\xa0", "_") for n in walk] for walk in walks]
