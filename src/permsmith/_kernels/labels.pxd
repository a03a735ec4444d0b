from permsmith._kernels._views cimport Ints, Longs, Words
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.small_ranks cimport Ranker

cdef class Arrangement(Lister):
    cdef Ints labels, class_of
    cdef bint alike  # Whether a position takes its own class.
    cdef Ints free, load
    cdef int open_count
    cdef Ints tight  # For each load, the exclusive or of 1 + each class that has it.
    cdef Ints following  # The next value of the same class.
    cdef Ints lowest  # Each class's lowest value.
    cdef Ints cursor  # No free value of the class is lower.
    cdef Ints highest  # While stepping, each class's highest free value; else -1.
    cdef int _advance(self) except? -1 nogil

cdef class ClassDerangementRanker(Ranker):
    cdef Ints labels, class_of, alphabet, supply, free
    cdef Longs strides
    cdef Words ways
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept

cdef class BlockRanker(Ranker):
    cdef Ints order, place, start, stop
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
