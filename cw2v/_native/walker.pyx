"""node2vec's random walks over a graph in CSR form, with sorted rows.

From `here`, having come from `back`, a neighbour's weight is multiplied by 1/p if it is `back`, by 1 if
`back` has an edge to it, and by 1/q otherwise. That is split into three parts, which need no table for
each edge, and a step is drawn from their mixture by rejection:

    return   1/p on `back`
    floor    min(1, 1/q) on every other neighbour, which needs no look-up
    excess   |1 - 1/q| on the neighbours that `back` shares (q > 1), or does not share (q < 1)
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from cw2v._native.sampling cimport AliasSlot, below, draw, fill_alias, next_random, substream
from cw2v._native.constants cimport BREAK

import numpy as np


cdef inline double uniform(uint64_t* random) noexcept nogil:
    return <int64_t>(next_random(random) >> 11) * (1.0 / 9007199254740992.0)


def weight_tables(const int64_t[::1] offsets, const double[::1] weights):
    """An alias table for each node's edges, and the sum of each node's weights."""
    tables = np.empty((weights.shape[0], 2), dtype=np.uint32)
    totals = np.zeros(offsets.shape[0] - 1)
    cdef uint32_t[:, ::1] slots = tables
    cdef double[::1] total = totals, scratch = np.empty(np.diff(offsets).max())
    cdef Py_ssize_t node, start, i
    for node in range(total.shape[0]):
        start = offsets[node]
        for i in range(offsets[node + 1] - start):
            scratch[i] = weights[start + i]
            total[node] += scratch[i]
        if offsets[node + 1] > start:
            fill_alias(<AliasSlot*>&slots[start, 0], &scratch[0], offsets[node + 1] - start)
    return tables, totals


@cython.final
cdef class Walker:
    """Any number of threads may call `walk` at once. Each node's largest weight must be 1."""

    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] targets
    cdef const double[::1] weights, totals
    cdef const uint32_t[:, ::1] tables
    cdef bint weighted, symmetric
    cdef double return_bias, far_bias, floor, excess

    def __init__(self, offsets, targets, weights, bint directed, double p, double q):
        self.offsets, self.targets, self.weights = offsets, targets, weights
        self.weighted = weights is not None
        if self.weighted:
            self.tables, self.totals = weight_tables(offsets, weights)
        self.symmetric = not directed and not self.weighted
        self.return_bias, self.far_bias = 1 / p, 1 / q
        self.floor, self.excess = min(1.0, 1 / q), fabs(1 - 1 / q)

    def walk(self, const int32_t[::1] starts, Py_ssize_t length, uint64_t seed, uint64_t first_number):
        """A stream of walks. Each depends only on the seed, its number and its start."""
        ids = np.empty(starts.shape[0] * (length + 1), dtype=np.int32)
        cdef int32_t[::1] out = ids
        cdef bint biased = self.return_bias != 1 or self.far_bias != 1
        cdef Py_ssize_t count = 0, i, step
        cdef int32_t here
        cdef uint64_t random
        with nogil:
            for i in range(starts.shape[0]):
                random = substream(seed, first_number + i)
                here = out[count] = starts[i]
                for step in range(1, length):
                    if self.degree(here) == 0:
                        break
                    if biased and step > 1 and self.degree(here) > 1:
                        here = self.biased_step(out[count - 1], here, &random)
                    else:
                        here = self.plain_step(here, &random)
                    count += 1
                    out[count] = here
                out[count + 1] = BREAK
                count += 2
        return ids[:count]

    cdef inline int64_t degree(self, int32_t node) noexcept nogil:
        return self.offsets[node + 1] - self.offsets[node]

    cdef inline double weight(self, int64_t edge) noexcept nogil:
        return 0 if edge < 0 else self.weights[edge] if self.weighted else 1

    cdef inline int64_t find_edge(self, int32_t source, int32_t target) noexcept nogil:
        """The edge's number, or -1. The source must have edges."""
        cdef int64_t at = self.offsets[source], span = self.degree(source), half
        while span > 1:
            half = span >> 1
            at += half if self.targets[at + half] <= target else 0
            span -= half
        return at if self.targets[at] == target else -1

    cdef inline int32_t plain_step(self, int32_t here, uint64_t* random) noexcept nogil:
        cdef int64_t start = self.offsets[here]
        if self.weighted:
            start += draw(<const AliasSlot*>&self.tables[start, 0], self.degree(here), next_random(random))
        else:
            start += below(next_random(random), self.degree(here))
        return self.targets[start]

    cdef int32_t biased_step(self, int32_t back, int32_t here, uint64_t* random) noexcept nogil:
        cdef double total = self.totals[here] if self.weighted else self.degree(here), pick
        # Shared neighbours can be proposed from either node's edges. The shorter list wastes fewer draws,
        # which keeps a step from a leaf through a hub quick however large q is.
        cdef bint favour_shared = self.far_bias < 1
        cdef bint from_back = favour_shared and self.degree(back) < total
        cdef double returning = self.return_bias
        if not self.symmetric:
            returning *= self.weight(self.find_edge(here, back))
        cdef double up_to_floor = returning + self.floor * total
        cdef double up_to_excess = up_to_floor + self.excess * (self.degree(back) if from_back else total)
        cdef int32_t node
        cdef int64_t _
        for _ in range(self.degree(here) + 16):  # By then the exact scan is the cheaper way.
            pick = uniform(random) * up_to_excess
            if pick < returning:
                return back
            if pick >= up_to_floor and from_back:
                node = self.targets[self.offsets[back] + below(next_random(random), self.degree(back))]
                if node != back and uniform(random) < self.weight(self.find_edge(here, node)):
                    return node
                continue
            node = self.plain_step(here, random)
            if node != back and (pick < up_to_floor or (self.find_edge(back, node) >= 0) == favour_shared):
                return node
        return self.exact_step(back, here, random)

    cdef int32_t exact_step(self, int32_t back, int32_t here, uint64_t* random) noexcept nogil:
        """One pass, in which each neighbour takes over with its share of the weight so far."""
        cdef double total = 0, mass
        cdef int32_t chosen = self.targets[self.offsets[here]], node
        cdef int64_t edge
        for edge in range(self.offsets[here], self.offsets[here + 1]):
            node = self.targets[edge]
            mass = self.return_bias if node == back else 1 if self.find_edge(back, node) >= 0 else self.far_bias
            mass *= self.weight(edge)
            total += mass
            if uniform(random) * total < mass:
                chosen = node
        return chosen
