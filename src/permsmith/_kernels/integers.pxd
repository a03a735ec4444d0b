from pointers cimport Buffer, Bytes, Integers, Ints, Longs, Text, as_bytes, as_ints, as_longs, as_text

cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int trailing_zeros(unsigned long long word) {
        unsigned long place;
        _BitScanForward64(&place, word);
        return place;
    }
    #else
    #define trailing_zeros __builtin_ctzll
    #endif
    """
    # Of a word that is not 0. One instruction, which C has no portable name for.
    unsigned int trailing_zeros(unsigned long long word)
