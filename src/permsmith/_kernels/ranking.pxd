from permsmith._kernels._views cimport Ints
from permsmith._kernels.lexicographic cimport Placement

# For the rejection kernel.
cpdef int take_nth(Ints tree, int skipped) noexcept nogil

cpdef int free_below(Ints tree, int value) noexcept nogil
