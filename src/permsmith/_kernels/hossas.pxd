from pointers cimport Buffer, Integers, Ints, as_ints, as_longs

# For the listing kernel.
cdef bint step_hossa(Ints prices, Py_ssize_t n, bint back) noexcept nogil
