import heapq

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cw2v.training.tree import Tree

COUNTS = st.lists(st.integers(1, 1000), min_size=2, max_size=60)


def paths_of(tree):
    offsets, links = tree.paths()
    return [part.tolist() for part in np.split(links, offsets[1:-1])]


@given(COUNTS)
def test_the_tree_has_the_least_possible_mean_depth(counts):
    tree = Tree.huffman(np.array(counts))
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    assert tree.is_valid()
    assert np.dot(counts, list(map(len, paths_of(tree)))) == least == tree.node_totals(np.array(counts)).sum()


@given(COUNTS, COUNTS)
def test_growing_keeps_each_old_path_as_a_prefix(old, new):
    tree = Tree.huffman(np.array(old))
    grown = tree.grown(np.array(old + new))
    assert grown.is_valid()
    assert len(paths_of(grown)) == len(old + new)
    assert all(after[: len(before)] == before for before, after in zip(paths_of(tree), paths_of(grown), strict=False))
