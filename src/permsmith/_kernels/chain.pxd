cimport cython

from permsmith._kernels._views cimport Ints, Rows, Words
from permsmith._kernels.machines cimport FREE, Machine, erase, record
from permsmith._kernels.sampling cimport below

@cython.final
cdef class Chain:
    cdef Machine machine
    cdef Ints row, places
    cdef Rows groups
    cdef Words state
    cdef Ints faulty
    cdef int fault_count
    cdef bint renames, is_far_dear
    cdef int move
    cdef int low  # The move's ends, as indices into `places`.
    cdef int high, cut
    cdef readonly long long work
    cdef bint _choose(self, int anchor) noexcept nogil
    cdef bint _choose_groups(self, int anchor) noexcept nogil
    cdef int _group_end(self, int rule, int index, int step) noexcept nogil
    cdef int _span(self) noexcept nogil
    cdef void _try(self, long long most_faults) noexcept nogil
    cdef void _apply(self) noexcept nogil
    cdef void _swap(self, int one, int other) noexcept nogil
    cdef void _reverse(self, int low, int high) noexcept nogil
    cdef void _conjugate(self, int one, int other) noexcept nogil
    cdef long long _faults(self, Machine it, long long most) noexcept nogil
    cdef long long _replay(self, Machine it, int low, int stop, long long most) noexcept nogil
    cdef int _list_faults(self, Machine it) noexcept nogil
