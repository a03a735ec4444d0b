from libc.math cimport exp, log

from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Flags, Ints, Reals, Rows, Words
from permsmith._kernels.ranking cimport take_nth
from permsmith._kernels.sampling cimport below, next_word

cdef class Sampler:
    cdef Ints choice
    cdef Words state
    cdef long long steps  # For `heed_signals`.
    cdef inline double _uniform(self) noexcept nogil
    cdef double _propose(self) except -1 nogil
    cdef void _write(self, Rows rows, Py_ssize_t row) noexcept nogil

cdef class Shuffles(Sampler):
    cdef Flags allowed
    cdef Ints labels, class_of
    cdef double _propose(self) except -1 nogil

cdef class HuberLaw(Sampler):
    cdef double per_value  # The n-th root of one over the bound.
    cdef double product, logarithm
    cdef Reals shares  # Running sums of the weights of a step's options.
    cdef inline int _pick(self, int first, int last) noexcept nogil
    cdef inline void _multiply(self, double factor) noexcept nogil

cdef class MatrixHuberLaw(HuberLaw):
    cdef Flags takers
    cdef Reals row_factors, column_factors, row_sums, rest
    cdef Ints options
    cdef double _propose(self) except -1 nogil

cdef class LabelHuberLaw(HuberLaw):
    cdef Ints starts, sizes, group_of
    cdef Reals weights, later
    cdef double boost
    cdef Reals own_weight  # Of the values of one class in each group.
    cdef Ints waiting  # Open positions by group, without the class that is giving out values.
    cdef Ints open_in  # The same by class,
    cdef Ints tree  # and as a Fenwick tree whose length is a power of two.
    cdef Ints positions
    cdef double _propose(self) except -1 nogil
    cdef void _write(self, Rows rows, Py_ssize_t row) noexcept nogil
    cdef inline void _open_all(self) noexcept nogil
    cdef inline int _give(self, int label, double mass, double heaviest) noexcept nogil

cpdef inline double h(double r) noexcept nogil
