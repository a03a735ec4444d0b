from permsmith._kernels._views cimport Bytes, Ints, Longs, Rows
