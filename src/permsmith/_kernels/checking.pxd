from pointers cimport Buffer, Longs, Text, as_longs, as_text

cdef inline unsigned char _is_stray(Text text, Py_ssize_t at) noexcept
