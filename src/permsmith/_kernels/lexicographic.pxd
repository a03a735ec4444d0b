from pointers cimport Buffer, Bytes, Ints, as_bytes, as_ints

# For the ranking kernel.
cdef void link(Ints head_of, Ints tail_of, int position, int value) noexcept nogil
