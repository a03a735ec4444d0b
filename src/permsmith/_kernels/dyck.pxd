from permsmith._kernels._views cimport Flags, Ints, Rows, Words
from permsmith._kernels.sampling cimport below

cdef class Gaps:
    cdef Flags words
    cdef int way
    cdef Words state
    cdef inline void _fill_gap(self, Py_ssize_t row, int start, int pushes, int pops, int room) noexcept nogil
    cdef inline int _draw_dip(self, int pushes, int pops, int most) noexcept nogil
    cdef inline bint _goes_down(self, unsigned int ups, unsigned int height) noexcept nogil
