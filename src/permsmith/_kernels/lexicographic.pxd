from pointers cimport Buffer, Bytes, Ints, as_bytes, as_ints

cdef class Placement:
    cdef tuple buffers  # Keeps the pointers alive.
    cdef Ints entries, head_of, tail_of
    cdef Bytes taken
    cdef Py_ssize_t n, rule  # Not int, so the compiler knows that no store to an entry changes them.
    cdef inline int _barred(self, int position) noexcept nogil
    cdef inline void _link(self, int position, int value) noexcept nogil
    cdef inline void _settle(self, int here, int after, bint is_last) noexcept nogil
    cdef inline void _settle_from(self, int first) noexcept nogil
    cdef bint _step(self, int flip) noexcept nogil
