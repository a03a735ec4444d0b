# Buffers as plain pointers. ../checked/pointers.pxd has the same names, with bounds checks.
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer

ctypedef object Buffer
ctypedef const unsigned char* Text
ctypedef unsigned char* Bytes
ctypedef int* Ints
ctypedef long long* Longs

ctypedef fused Integers:
    Ints
    Longs


# The address holds for as long as the buffer lives and is not resized.
cdef inline void* _address(Buffer buffer, Py_ssize_t itemsize, int flags) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(buffer, &view, flags | PyBUF_C_CONTIGUOUS)
    cdef void* address = view.buf
    cdef bint fits = view.itemsize == itemsize
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError(f"expected items of {itemsize} bytes")
    return address


cdef inline Text as_text(Buffer buffer) except? NULL:
    return <Text>_address(buffer, 1, 0)

cdef inline Bytes as_bytes(Buffer buffer) except? NULL:
    return <Bytes>_address(buffer, 1, PyBUF_WRITABLE)

cdef inline Ints as_ints(Buffer buffer) except? NULL:
    return <Ints>_address(buffer, 4, PyBUF_WRITABLE)

cdef inline Longs as_longs(Buffer buffer) except? NULL:
    return <Longs>_address(buffer, 8, PyBUF_WRITABLE)
