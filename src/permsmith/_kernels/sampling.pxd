from permsmith._kernels._intrinsics cimport count_ones, prefetch
from permsmith._kernels._views cimport Ints, Rows, Words

cdef inline unsigned long long next_word(Words state) noexcept nogil
cpdef inline unsigned int below(Words state, unsigned int bound) noexcept nogil
cdef unsigned long long below_wide(Words state, unsigned long long bound) noexcept nogil
cdef inline void _shuffle(
    Rows rows, Py_ssize_t row, int start, int stop, bint may_stay, Words state
) noexcept nogil
cdef inline int _bit(Words bits, int index) noexcept nogil
cdef int _draw_walk(Words bits, int n, Words state) noexcept nogil
