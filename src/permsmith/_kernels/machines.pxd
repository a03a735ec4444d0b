from permsmith._kernels._views cimport Bytes, Flags, Ints, Rows, Words
from permsmith._kernels.sampling cimport below

cdef enum:
    FREE = 0
    FAR = 1 << 29

cdef class Machine:
    cdef readonly Machine following
    cdef readonly int reach, cost, stuck_cost
    cdef readonly bint cyclic, is_local, forgets
    cdef bint counts_runs, outlasts
    cdef int n, opening
    cdef Ints labels, left, last, first, seen, run, earlier

    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef bint accepts(Machine it, int place, int entry) noexcept nogil
cdef bint any_stuck(Machine it, int place) noexcept nogil
cdef void push(Machine it, int place, int entry) noexcept nogil
cdef void pop(Machine it, int place) noexcept nogil
cdef void record(Machine it, int place, int label) noexcept nogil
cdef void erase(Machine it, int place) noexcept nogil

cdef class MaxRun(Machine):
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef class MinGap(Machine):
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef class NotNext(Machine):
    cdef Ints starts, banned
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint bans(self, int label, int after) noexcept nogil

cdef class Before(Machine):
    cdef Ints starts, needed
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class Together(Machine):
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class Balanced(Machine):
    cdef int size
    cdef Ints shares
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class Matrix(Machine):
    cdef Flags allowed
    cdef Ints deadlines
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef class OwnLabel(Machine):
    cdef Ints own
    cdef bint alike
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class Avoids(Machine):
    cdef Bytes pattern
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class SelfInverse(Machine):
    cdef Ints partners
    cdef bint may_fix
    cdef bint allows(self, int place, int label) noexcept nogil

cdef class OneCycle(Machine):
    cdef Ints pins
    cdef bint allows(self, int place, int label) noexcept nogil
