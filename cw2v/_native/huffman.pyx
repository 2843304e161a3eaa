"""Huffman trees, stored as links. A link is 2 * parent + side, or -1 at the root.

Inner nodes are numbered from the root down, so a parent's number is lower than its child's.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np


def build_tree(const int64_t[::1] ascending_counts):
    """The links of the leaves and of the inner nodes."""
    cdef Py_ssize_t leaves = ascending_counts.shape[0], leaf = 0, oldest = leaves - 2, node, side
    leaf_links = np.full(leaves, -1, dtype=np.int64)
    node_links = np.full(leaves - 1, -1, dtype=np.int64)
    cdef int64_t[::1] leaf_link = leaf_links, node_link = node_links
    cdef int64_t[::1] weight = np.zeros(leaves - 1, dtype=np.int64)
    # Nodes are made in order of weight, so the lightest of all is the next leaf or the oldest node.
    for node in range(leaves - 2, -1, -1):
        for side in range(2):
            if leaf < leaves and (oldest == node or ascending_counts[leaf] <= weight[oldest]):
                leaf_link[leaf] = 2 * node + side
                weight[node] += ascending_counts[leaf]
                leaf += 1
            else:
                node_link[oldest] = 2 * node + side
                weight[node] += weight[oldest]
                oldest -= 1
    return leaf_links, node_links


def leaf_paths(const int64_t[::1] leaf_links, const int64_t[::1] node_links):
    """(offsets, links): links[offsets[i]:offsets[i + 1]] lead from the root to leaf i."""
    cdef Py_ssize_t i, at
    cdef int64_t link
    cdef int32_t[::1] depth = np.ones(node_links.shape[0], dtype=np.int32)
    for i in range(1, node_links.shape[0]):
        depth[i] = depth[node_links[i] >> 1] + 1
    offsets = np.zeros(leaf_links.shape[0] + 1, dtype=np.int64)
    cdef int64_t[::1] offset = offsets
    for i in range(leaf_links.shape[0]):
        offset[i + 1] = offset[i] + depth[leaf_links[i] >> 1]
    links = np.empty(offset[leaf_links.shape[0]], dtype=np.uint32)
    cdef uint32_t[::1] out = links
    for i in range(leaf_links.shape[0]):
        link = leaf_links[i]
        for at in range(offset[i + 1] - 1, offset[i] - 1, -1):
            out[at] = link
            link = node_links[link >> 1]
    return offsets, links


def node_totals(leaf_links, const int64_t[::1] node_links, leaf_values):
    totals = np.bincount(leaf_links >> 1, leaf_values, node_links.shape[0])
    cdef double[::1] total = totals
    cdef Py_ssize_t i
    for i in range(node_links.shape[0] - 1, 0, -1):
        total[node_links[i] >> 1] += total[i]
    return totals
