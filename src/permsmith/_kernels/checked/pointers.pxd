# The names of ../fast/pointers.pxd as memory views, whose every index can be checked.
from permsmith._kernels._views cimport Bytes, Ints, Longs, Text

ctypedef object Buffer

ctypedef fused Integers:
    Ints
    Longs


cdef inline Text as_text(Buffer buffer):
    return buffer

cdef inline Bytes as_bytes(Buffer buffer):
    return buffer

cdef inline Ints as_ints(Buffer buffer):
    return buffer.reshape(-1) if memoryview(buffer).ndim > 1 else buffer

cdef inline Longs as_longs(Buffer buffer):
    return buffer
