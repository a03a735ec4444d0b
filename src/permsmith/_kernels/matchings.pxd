from permsmith._kernels._intrinsics cimport trailing_zeros
from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Flags, Ints, Rows, WordRows, Words
from permsmith._kernels.listing cimport Lister

cdef class Matching(Lister):
    cdef Flags allowed
    cdef WordRows takers
    cdef Rows spans
    cdef Ints value_of, position_of
    cdef Words unseen  # The positions that a search has not reached.
    cdef Ints offered  # For the others, the value that each would take.
    cdef Ints freed  # The values that a search could free,
    cdef int freed_count  # and their number.
    cdef long long steps  # For `heed_signals`.
    cdef int _step(self, bint back) except? -1 nogil
    cdef void _jumped(self, int start) noexcept nogil
    cdef int _search(self, int root, int start, int wanted) except -2 nogil
    cdef void _shift(self, int position) noexcept nogil
    cdef bint _lower(self, int position, int low, int high) except -1 nogil
    cdef int _minimize(self, int start) except -1 nogil
