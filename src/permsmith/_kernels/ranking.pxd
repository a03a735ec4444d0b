from pointers cimport Buffer, as_ints
from permsmith._kernels._views cimport Ints
from permsmith._kernels.lexicographic cimport link
