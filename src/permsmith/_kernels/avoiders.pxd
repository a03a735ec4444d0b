from permsmith._kernels._views cimport Bytes, Flags, Ints, Rows, WordRows, Words
from permsmith._kernels.listing cimport Lister
from permsmith._kernels.ranking cimport Ranker
from permsmith._kernels.sampling cimport below

cdef class Avoider(Lister):
    cdef int pattern
    cdef bint flipped  # Whether the family is that of the complements.
    cdef Bytes word
    cdef Ints waiting
    cdef int _step(self, bint back) except? -1 nogil
    cdef int _admit(self) noexcept nogil
    cdef inline void _flip(self, Ints values) noexcept nogil
    cdef inline void _run(self, Bytes word, Ints member) noexcept nogil
    cdef inline bint _advance_word(self) noexcept nogil
    cdef inline bint _retreat_word(self) noexcept nogil
    cdef inline void _reverse(self, int start, int stop) noexcept nogil
    cdef inline bint _advance_231(self) noexcept nogil
    cdef inline bint _retreat_231(self) noexcept nogil

cdef class CatalanRanker(Ranker):
    cdef Avoider member
    cdef bint flipped, mirrored
    cdef WordRows endings
    cdef long long _rank(self) noexcept
    cdef void _unrank(self, long long rank) noexcept
    cdef inline void _mirror(self, Ints source, Ints target) noexcept
    cdef unsigned long long _rank_231(self, int start, int size, int lowest) noexcept
    cdef void _unrank_231(self, int start, int size, int lowest, unsigned long long rank) noexcept

cdef class Gaps:
    cdef Flags words
    cdef int way
    cdef Words state
    cdef inline void _fill_gap(self, Py_ssize_t row, int start, int pushes, int pops, int room) noexcept nogil
    cdef inline int _draw_dip(self, int pushes, int pops, int most) noexcept nogil
    cdef inline bint _goes_down(self, unsigned int ups, unsigned int height) noexcept nogil
