from permsmith._kernels._views cimport Bytes, Ints, Longs, Rows, WordRows
from permsmith._kernels.lexicographic cimport Placement
from permsmith._kernels._signals cimport heed_signals

# For the rejection kernel.
cpdef int take_nth(Ints tree, int skipped) noexcept nogil

cpdef int free_below(Ints tree, int value) noexcept nogil

cdef class Ranker:
    cdef Ints row
    cdef long long highest
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept

cdef class LexicographicRanker(Ranker):
    cdef int rule
    cdef WordRows weights
    cdef Bytes sizes
    cdef Ints head_of, tail_of
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
    cdef inline int _barred(self, int rule, int position) noexcept
    cdef inline long long _rank_under(self, int rule) noexcept
    cdef inline void _unrank_under(self, int rule, unsigned long long rest) noexcept
