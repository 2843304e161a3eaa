# Private copies of the hottest rows.
#
# The first rows of each matrix (frequent words, the top of the tree) are written so often that cores would
# spend their time passing them to each other. So a batch trains its own copy of them, and adds its change to
# the shared rows at the end.
#
# One batch takes such a row most of the way to its optimum, so several threads' changes in the same
# direction would overshoot. A batch therefore leaves out what the others have done already: the projection
# of its change on theirs. Unrelated changes add up, and equal ones count once, with any number of threads.
# In output rows what is left is largely noise, which grows with the threads, so only a share is added.

from libc.string cimport memcpy

from cw2v._native.tile cimport prefetch_row


cdef struct Rows:
    float* shared
    float* copies  # `hot` rows to train, and then the same rows as they were at the start.
    Py_ssize_t hot, stride


cdef Rows shared_rows(float[:, ::1] matrix, Py_ssize_t hot) noexcept:
    return Rows(NULL, NULL, 0, 0) if matrix is None else Rows(&matrix[0, 0], NULL, hot, matrix.shape[1])


cdef inline float* row_at(Rows rows, Py_ssize_t row) noexcept nogil:
    return (rows.copies if row < rows.hot else rows.shared) + row * rows.stride


cdef Rows copy_hot_rows(Rows rows, float** spare) noexcept nogil:
    cdef Py_ssize_t size = rows.hot * rows.stride
    rows.copies = spare[0]
    spare[0] += 2 * size
    if size:
        memcpy(rows.copies, rows.shared, size * sizeof(float))
        memcpy(rows.copies + size, rows.copies, size * sizeof(float))
    return rows


cdef void merge_hot_rows(Rows rows, float share) noexcept nogil:
    cdef Py_ssize_t row, stride = rows.stride
    cdef float* shared
    cdef float* ours
    cdef float* theirs
    cdef float sums[4]
    for row in range(rows.hot):
        shared, ours = rows.shared + row * stride, rows.copies + row * stride
        theirs = ours + rows.hot * stride
        prefetch_row(shared + 4 * stride, stride)
        add_row(ours, theirs, -1, stride)
        add_row(theirs, shared, -1, stride)  # Now minus their change.
        dot_and_square(theirs, ours, stride, sums)
        if sums[0] < 0 and sums[1] > 0:
            add_row(ours, theirs, min(1, -sums[0] / sums[1]), stride)
        add_row(shared, ours, share, stride)
