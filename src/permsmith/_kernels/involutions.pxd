from permsmith._kernels._views cimport Ints, Longs, Rows, Words
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.sampling cimport below, below_wide
from permsmith._kernels.ranking cimport Ranker

cdef class Involution(Lister):
    cdef bint may_fix
    cdef int _step(self, bint back) except? -1 nogil
    cdef inline void _fill(self, int start, bint largest) noexcept nogil

cdef class InvolutionRanker(Ranker):
    cdef bint may_fix
    cdef Longs counts
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept

cdef int _draw_swaps(long long n, Words state) noexcept nogil
