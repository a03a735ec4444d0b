from permsmith._kernels._views cimport Ints
from permsmith._kernels.lexicographic cimport Placement

# For the rejection kernel.
cpdef int take_nth(Ints tree, int skipped) noexcept nogil
