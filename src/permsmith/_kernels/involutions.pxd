from permsmith._kernels._views cimport Ints, Longs, Rows, Words
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.sampling cimport below, next_word
from permsmith._kernels.small_ranks cimport Ranker

cdef class InvolutionLister(Lister):
    cdef bint may_fix
    cdef int _advance(self) except? -1 nogil

cdef class InvolutionRanker(Ranker):
    cdef bint may_fix
    cdef Longs counts
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
