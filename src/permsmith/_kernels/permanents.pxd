from permsmith._kernels._intrinsics cimport Wide, count_ones, trailing_zeros
from permsmith._kernels._views cimport Flags, WordRows

ctypedef short[::1] Shorts
ctypedef short[:, ::1] ShortRows
