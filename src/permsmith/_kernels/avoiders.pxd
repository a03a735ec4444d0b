from permsmith._kernels._views cimport Bytes, Flags, Ints, Rows, WordRows
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.small_ranks cimport Ranker

cdef class Avoider(Lister):
    cdef int pattern
    cdef bint flipped  # Whether the family is that of the complements.
    cdef Ints row
    cdef Bytes word
    cdef Ints waiting
    cdef int _advance(self) except? -1 nogil

cdef class CatalanRanker(Ranker):
    cdef Avoider member
    cdef bint flipped, mirrored
    cdef WordRows endings
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
