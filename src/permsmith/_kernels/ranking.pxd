from pointers cimport Buffer, as_ints
from permsmith._kernels._views cimport Ints
from permsmith._kernels.lexicographic cimport link

# For the rejection kernel.
cpdef int take_nth(Ints tree, int skipped) noexcept nogil
