cimport cython

from permsmith._kernels._views cimport Bytes, Flags, Ints, Rows, WordRows, Words
from permsmith._kernels.sampling cimport below, next_word

cdef class Dealer:
    cdef Ints labels, pins, pinned_places, deck, starts
    cdef Bytes is_pinned
    cdef bint _fits(self, Rows rows, Py_ssize_t row) noexcept nogil

@cython.final
cdef class ColumnWalk:
    cdef ColumnWalk following
    cdef Ints turns, targets, sizes
    cdef Words marks
    cdef Flags labels
    cdef WordRows shares, aliases
    cdef int count, width, last_shift
    cdef unsigned long long goal

cdef bint _round_up(
    int label, unsigned int count, Rows lows, Rows highs, Ints by_size, Rows extras, Words state
) noexcept nogil
cdef bint _walk(ColumnWalk it, Ints strides, Words state) noexcept nogil
cdef long long _join(
    ColumnWalk it, Rows rows, WordRows shares, Py_ssize_t row, int turns_before, Ints strides, Ints left, Words state
) noexcept nogil
