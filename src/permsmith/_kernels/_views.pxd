# What the compiler sees. _views.py has the same names for type checkers.
ctypedef const unsigned char[::1] Text
ctypedef unsigned char[::1] Bytes
ctypedef int[::1] Ints
ctypedef long long[::1] Longs
ctypedef unsigned long long[::1] Words
ctypedef int[:, ::1] Rows
ctypedef double[::1] Reals
ctypedef unsigned char[:, ::1] Flags
ctypedef unsigned long long[:, ::1] WordRows
