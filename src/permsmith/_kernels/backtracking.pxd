from permsmith._kernels._views cimport Ints, Longs, Rows
from permsmith._kernels.machines cimport accepts, any_stuck
from permsmith._kernels.states cimport Prefix, StateSet, advance, encode, look_up, retreat

cdef class Backtracker:
    cdef Prefix prefix
    cdef StateSet dead
    cdef Ints values, row, after, before
    cdef Longs visits  # A number for the visit to each place,
    cdef Longs failures  # and for each kind, the visit at which it last led nowhere.
    cdef int place, candidate
    cdef int floor  # The places below it stay as they are.
    cdef int barren  # From this place on, the states were searched whole and gave nothing.
    cdef int try_cost, step_cost
    cdef readonly long long work
    cdef readonly bint is_done
    cdef inline void _try(self) noexcept nogil
    cdef inline void _enter(self) noexcept nogil
    cdef inline void _leave(self) noexcept nogil
    cdef inline void _back_up(self, bint was_dead) noexcept nogil
    cdef inline void _move_on(self, int entry) noexcept nogil
    cdef inline int _first(self) noexcept nogil
