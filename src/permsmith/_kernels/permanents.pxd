from permsmith._kernels._intrinsics cimport Wide, count_ones, trailing_zeros
from permsmith._kernels._views cimport Flags, WordRows

ctypedef short[::1] Shorts
ctypedef short[:, ::1] ShortRows

cdef inline Wide _product(ShortRows low_shares, int low, Shorts high_shares) noexcept nogil
cdef inline Wide _times(Wide number, unsigned long long factor) noexcept nogil
