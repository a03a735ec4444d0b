from pointers cimport Buffer, Integers, Ints, as_ints, as_longs
