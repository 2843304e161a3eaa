"""node2vec's random walks over a graph in CSR form, with sorted rows.

From `here`, having come from `back`, a neighbour's weight is multiplied by 1/p if it is `back`, by 1 if
`back` has an edge to it, and by 1/q otherwise. That is split into three parts, which need no table for
each edge, and a step is drawn from their mixture by rejection:

    return   1/p on `back`
    floor    min(1, 1/q) on every other neighbour, which needs no look-up
    excess   |1 - 1/q| on the neighbours that `back` shares (q > 1), or does not share (q < 1)

A try is a chain of cache misses. So several walks make theirs together, stage by stage, and the misses overlap.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from cw2v._native.prefetch cimport prefetch_read
from cw2v._native.sampling cimport AliasSlot, below, draw, fill_alias, next_random, substream
from cw2v._native.constants cimport BREAK

import numpy as np

cdef enum:
    TOGETHER = 32

cdef enum Part:
    PLAIN, RETURN, FLOOR, EXCESS, EXCESS_FROM_BACK


cdef struct Search:
    int64_t at, span  # The edges that are left.
    int32_t target


cdef struct Walk:
    uint64_t random
    int32_t* nodes
    int32_t back, here
    int64_t length, tries
    double returning
    # The present try:
    Part part
    int64_t edge
    Search search


cdef inline double uniform(uint64_t* random) noexcept nogil:
    return <int64_t>(next_random(random) >> 11) * (1.0 / 9007199254740992.0)


cdef inline void halve(Search* search, const int32_t* targets) noexcept nogil:
    cdef int64_t half = search.span >> 1
    search.at += half & -<int64_t>(targets[search.at + half] <= search.target)
    search.span -= half


cdef inline void advance(Walk* walk, int32_t node) noexcept nogil:
    walk.back, walk.here, walk.tries = walk.here, node, 0
    walk.nodes[walk.length] = node
    walk.length += 1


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
    cdef bint weighted, symmetric, biased
    cdef double return_bias, far_bias, floor, excess

    def __init__(self, offsets, targets, weights, bint directed, double p, double q):
        self.offsets, self.targets, self.weights = offsets, targets, weights
        self.weighted = weights is not None
        if self.weighted:
            self.tables, self.totals = weight_tables(offsets, weights)
        self.symmetric = not directed and not self.weighted
        self.biased = p != 1 or q != 1
        self.return_bias, self.far_bias = 1 / p, 1 / q
        self.floor, self.excess = min(1.0, 1 / q), fabs(1 - 1 / q)

    def walk(self, const int32_t[::1] starts, Py_ssize_t length, uint64_t seed, uint64_t first_number):
        """A stream of walks. Each depends only on the seed, its number and its start."""
        ids = np.empty(starts.shape[0] * (length + 1), dtype=np.int32)
        cdef int32_t[::1] out = ids
        cdef Walk walks[TOGETHER]
        cdef Py_ssize_t count = 0, first = 0, group, i, step
        cdef int32_t* nodes
        with nogil:
            while first < starts.shape[0]:
                group, nodes = min(starts.shape[0] - first, <Py_ssize_t>TOGETHER), &out[count]
                for i in range(group):
                    walks[i].random = substream(seed, first_number + first + i)
                    walks[i].nodes, walks[i].length, walks[i].here = nodes + i * (length + 1), 0, starts[first + i]
                    advance(walks + i, starts[first + i])
                self.finish(walks, group, length)
                for i in range(group):  # Close the gaps after dead ends.
                    for step in range(length + 1):
                        out[count] = nodes[i * (length + 1) + step]
                        count += 1
                        if out[count - 1] == BREAK:
                            break
                first += group
        return ids[:count]

    cdef void finish(self, Walk* walks, Py_ssize_t count, Py_ssize_t length) noexcept nogil:
        cdef const int32_t* targets = &self.targets[0]
        cdef Py_ssize_t i, unfinished, before
        cdef Search* searches[TOGETHER]
        cdef Search* search
        while count:
            for i in range(count - 1, -1, -1):
                if walks[i].length < length and self.degree(walks[i].here):
                    self.propose(walks + i)
                else:
                    walks[i].nodes[walks[i].length] = BREAK
                    count -= 1
                    walks[i] = walks[count]
            unfinished = 0
            for i in range(count):
                self.start_search(walks + i)
                searches[unfinished] = &walks[i].search
                unfinished += walks[i].search.span > 1
            while unfinished:
                before, unfinished = unfinished, 0
                for i in range(before):
                    search = searches[unfinished] = searches[i]
                    halve(search, targets)
                    unfinished += search.span > 1
            for i in range(count):
                self.decide(walks + i)

    cdef inline int64_t degree(self, int32_t node) noexcept nogil:
        return self.offsets[node + 1] - self.offsets[node]

    cdef inline double weight(self, int64_t edge) noexcept nogil:
        return 0 if edge < 0 else self.weights[edge] if self.weighted else 1

    cdef inline int64_t found(self, Search search) noexcept nogil:
        return search.at if self.targets[search.at] == search.target else -1

    cdef inline int64_t find_edge(self, int32_t source, int32_t target) noexcept nogil:
        """The edge's number, or -1. The source must have edges."""
        cdef Search search = Search(self.offsets[source], self.degree(source), target)
        while search.span > 1:
            halve(&search, &self.targets[0])
        return self.found(search)

    cdef inline Part pick_part(self, Walk* walk) noexcept nogil:
        cdef double total = self.totals[walk.here] if self.weighted else self.degree(walk.here)
        # Shared neighbours can be proposed from either node's edges. The shorter list wastes fewer draws,
        # which keeps a step from a leaf through a hub quick however large q is.
        cdef bint from_back = self.far_bias < 1 and self.degree(walk.back) < total
        if not walk.tries:
            walk.returning = self.return_bias
            if not self.symmetric:
                walk.returning *= self.weight(self.find_edge(walk.here, walk.back))
        cdef double up_to_floor = walk.returning + self.floor * total
        cdef double pick = up_to_floor + self.excess * (self.degree(walk.back) if from_back else total)
        pick *= uniform(&walk.random)
        return <Part>(RETURN + (pick >= walk.returning) + (pick >= up_to_floor) * (1 + from_back))

    cdef inline void propose(self, Walk* walk) noexcept nogil:
        cdef int64_t degree = self.degree(walk.here)
        walk.part = self.pick_part(walk) if self.biased and walk.length > 1 and degree > 1 else PLAIN
        walk.edge = self.offsets[walk.here]
        if walk.part == EXCESS_FROM_BACK:
            walk.edge = self.offsets[walk.back] + below(next_random(&walk.random), self.degree(walk.back))
        elif walk.part != RETURN and self.weighted:
            walk.edge += draw(<const AliasSlot*>&self.tables[walk.edge, 0], degree, next_random(&walk.random))
        elif walk.part != RETURN:
            walk.edge += below(next_random(&walk.random), degree)
        prefetch_read(&self.targets[walk.edge])

    cdef inline void start_search(self, Walk* walk) noexcept nogil:
        """For the proposed node among the other node's edges. Only the excess needs it."""
        cdef int32_t other = walk.here if walk.part == EXCESS_FROM_BACK else walk.back
        walk.search = Search(self.offsets[other], self.degree(other) * (walk.part >= EXCESS), self.targets[walk.edge])
        prefetch_read(&self.offsets[walk.search.target])

    cdef inline void decide(self, Walk* walk) noexcept nogil:
        cdef int32_t node = walk.back if walk.part == RETURN else walk.search.target
        cdef bint is_taken
        if walk.part == EXCESS_FROM_BACK:
            is_taken = node != walk.back and uniform(&walk.random) < self.weight(self.found(walk.search))
        else:
            is_taken = (walk.part < FLOOR) | (node != walk.back) & (
                (walk.part == FLOOR) | ((self.found(walk.search) >= 0) == (self.far_bias < 1)))
        walk.tries += 1
        if is_taken:
            advance(walk, node)
        elif walk.tries == self.degree(walk.here) + 16:  # By then the exact scan is the cheaper way.
            advance(walk, self.exact_step(walk.back, walk.here, &walk.random))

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
