"""The tree of hierarchical softmax."""

from dataclasses import dataclass

import numpy as np

from cw2v._native.huffman import build_tree, leaf_paths, node_totals
from cw2v._util.arrays import Array


@dataclass(frozen=True)
class Tree:
    """A binary tree with a leaf for each key. A link is 2 * parent + side; node 0 is the root."""

    leaf_links: Array
    node_links: Array

    @classmethod
    def huffman(cls, counts: Array) -> Tree:
        order = np.argsort(counts, kind="stable")
        sorted_links, node_links = build_tree(np.maximum(counts[order], 1))
        leaf_links = np.empty_like(sorted_links)
        leaf_links[order] = sorted_links
        return cls(leaf_links, node_links)

    def paths(self) -> tuple[Array, Array]:
        return leaf_paths(self.leaf_links, self.node_links)

    def node_totals(self, leaf_values: Array) -> Array:
        """For each inner node, the sum over the leaves below it."""
        return node_totals(self.leaf_links, self.node_links, leaf_values)

    def grown(self, counts: Array) -> Tree:
        """With a leaf for each of `counts`. Every old node stays, so its weights keep their meaning.

        A new key splits the leaf of a rare key, the most frequent new key first.
        """
        leaves, nodes = self.leaf_links, self.node_links
        while (old := len(leaves)) < len(counts):
            hosts = np.argsort(counts[:old], kind="stable")[: min(len(counts) - old, (old + 1) // 2)]
            new_nodes = len(nodes) + np.arange(len(hosts))
            nodes = np.concatenate([nodes, leaves[hosts]])
            leaves = np.concatenate([leaves, 2 * new_nodes + 1])
            leaves[hosts] = 2 * new_nodes
        return Tree(leaves, nodes)

    def is_valid(self) -> bool:
        """Whether parents precede their children and every node has two, as native code assumes."""
        nodes = len(self.node_links)
        links = np.sort(np.concatenate([self.leaf_links, self.node_links[1:]]))
        ordered = self.node_links[1:] >> 1 < np.arange(1, nodes)
        return nodes > 0 and bool(ordered.all()) and np.array_equal(links, np.arange(2 * nodes))
