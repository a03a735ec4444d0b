from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Bytes, Flags, Ints, Longs, Rows, WordRows, Words
from permsmith._kernels.sampling cimport next_word

cdef class Step:
    cdef int position
    cdef Ints values, kept, new, onward
    cdef Bytes allowed
    cdef WordRows binomials
    cdef Ints free  # The free slots, rising,
    cdef Longs targets  # and the next state if each is taken, or -1.
    cdef inline void _branch(self, int size) noexcept nogil

cdef inline void _add(
    WordRows sums, Py_ssize_t row, WordRows terms, Py_ssize_t term, bint minus
) noexcept nogil
cdef inline bint _is_below(
    WordRows ranks, Py_ssize_t row, WordRows counts, Py_ssize_t count
) noexcept nogil
