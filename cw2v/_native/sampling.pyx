"""Alias tables: a draw from any discrete distribution in constant time."""

import numpy as np


cdef void fill_alias(AliasSlot* table, double* weights, Py_ssize_t size) noexcept nogil:
    """Vose's method, with two cursors in place of work lists. Overwrites `weights`."""
    cdef Py_ssize_t i, light, heavy = 0
    cdef double total = 0
    for i in range(size):
        total += weights[i]
    for i in range(size):
        weights[i] = weights[i] / total * size
        table[i] = AliasSlot(0xFFFFFFFFU, i)
    for i in range(size):
        light = i
        # Topping up a light slot can make its donor light. A donor behind the cursor is topped up at once.
        while light <= i and weights[light] < 1:
            while heavy < size and weights[heavy] < 1:
                heavy += 1
            if heavy == size:
                return
            table[light] = AliasSlot(<uint32_t>(weights[light] * 4294967296.0), heavy)
            weights[heavy] -= 1 - weights[light]
            light = heavy


def alias_table(weights):
    """A table, of shape (len(weights), 2), that draws each index in proportion to its weight."""
    cdef double[::1] scratch = np.array(weights, dtype=np.float64)
    table = np.empty((scratch.shape[0], 2), dtype=np.uint32)
    cdef uint32_t[:, ::1] slots = table
    fill_alias(<AliasSlot*>&slots[0, 0], &scratch[0], scratch.shape[0])
    return table


def draw_many(const uint32_t[:, ::1] table, uint64_t seed, Py_ssize_t count):
    """The first `count` negatives that a kernel draws for a batch with this seed."""
    drawn = np.empty(count, dtype=np.int32)
    cdef int32_t[::1] out = drawn
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = draw(<const AliasSlot*>&table[0, 0], table.shape[0], next_random(&seed))
    return drawn
