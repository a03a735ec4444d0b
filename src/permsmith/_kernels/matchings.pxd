from permsmith._kernels._views cimport Flags, Ints, Rows, WordRows, Words
