from pointers cimport Buffer, Ints as Pointer, as_ints
from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Ints, Rows
from permsmith._kernels.hossas cimport step_hossa
from permsmith._kernels.lexicographic cimport Placement

cdef class Lister:
    cdef Ints values, beginning, index, pool
    cdef int tail, used, runs, at, left
    cdef bint has_next
    cdef int _step(self, bint back) except? -1 nogil
    cdef void _jumped(self, int start) noexcept nogil
    cdef inline void _copy_run(self, Rows rows, Py_ssize_t top, int count) noexcept nogil
    cdef int _start_run(self) except -1 nogil
    cdef inline int _slot(self) noexcept nogil
    cdef inline bint _agrees(self, Ints other, int at, int start, int length) noexcept nogil

cdef class HossaLister(Lister):
    cdef Pointer prices
    cdef int _step(self, bint back) except? -1 nogil

cdef class LexicographicLister(Lister):
    cdef Placement placement
    cdef int _step(self, bint back) except? -1 nogil
