from permsmith._kernels._views cimport Ints, Longs, Words
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.ranking cimport Ranker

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
    cdef int _step(self, bint back) except? -1 nogil
    cdef inline void _add_load(self, int label, int change) noexcept nogil
    cdef inline void _change(self, int position, int value, int freed) noexcept nogil
    cdef inline int _class_due(self, int position) noexcept nogil
    cdef inline bint _may_take(self, int position, int value, int due) noexcept nogil
    cdef void _fill(self, int start) noexcept nogil

cdef class ClassDerangementRanker(Ranker):
    cdef Ints labels, class_of, alphabet, supply, free
    cdef Longs strides
    cdef Words ways
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
    cdef inline Py_ssize_t _free_all(self) noexcept
    cdef inline long long _ways_after(self, Py_ssize_t state, int position, int value) noexcept

cdef class BlockRanker(Ranker):
    cdef Ints order, place, start, stop
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
