from pointers cimport Buffer, Integers, Ints, as_ints, as_longs

# For the listing kernel.
cdef bint step_hossa(Ints prices, Py_ssize_t n, bint back) noexcept nogil

cdef tuple _witness(Integers prices, Py_ssize_t n, Integers stack)
cdef inline void _reverse(Integers prices, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
cdef inline bint _advance(Integers prices, Py_ssize_t n) noexcept nogil
cdef inline bint _retreat(Integers prices, Py_ssize_t n) noexcept nogil
