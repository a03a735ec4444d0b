from permsmith._kernels._views cimport Bytes, Ints, Rows, Words
from permsmith._kernels.sampling cimport below

cdef class Dealer:
    cdef Ints labels, pins, pinned_places, deck, starts
    cdef Bytes is_pinned
    cdef bint _fits(self, Rows rows, Py_ssize_t row) noexcept nogil
