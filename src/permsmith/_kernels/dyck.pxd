from permsmith._kernels._views cimport Flags, Ints, Rows, Words
from permsmith._kernels.sampling cimport below
