from permsmith._kernels._intrinsics cimport trailing_zeros
from pointers cimport Buffer, Bytes, Integers, Ints, Longs, Text, as_bytes, as_ints, as_longs, as_text

cdef inline unsigned long long _load(Text text, Py_ssize_t at) noexcept
cdef inline unsigned long long _join_digits(unsigned long long digits) noexcept
cdef inline unsigned long long _flag_non_digits(unsigned long long digits) noexcept
cdef inline Py_ssize_t _read_alike(
    Text text, Py_ssize_t at, int length, Longs values, Py_ssize_t start
) noexcept
cdef inline (Py_ssize_t, Py_ssize_t) _read_plain(
    Text text, Py_ssize_t at, Py_ssize_t size, Text classes, Longs values, Py_ssize_t count
) noexcept
cdef inline unsigned long long _spell(Ints quads, unsigned int group) noexcept
cdef inline Py_ssize_t _put(
    Bytes text, Py_ssize_t at, unsigned long long digits, bint leading
) noexcept
cdef inline Py_ssize_t _put_small(Bytes text, Py_ssize_t at, unsigned long long digits) noexcept
cdef inline Py_ssize_t _format(
    Integers values, Py_ssize_t count, int shift, Py_ssize_t width, Py_ssize_t column, Ints quads, Bytes text
) noexcept
cdef inline Py_ssize_t _first_outside(
    Integers values, Py_ssize_t n, unsigned long long lowest, unsigned long long highest
) noexcept
cdef inline bint _narrow(Integers values, Py_ssize_t n, int shift, Ints narrowed) noexcept

cdef inline unsigned char _is_stray(Text text, Py_ssize_t at) noexcept
