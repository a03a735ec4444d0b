from permsmith._kernels._views cimport Bytes, Flags, Ints, Rows, Words
from permsmith._kernels.sampling cimport below

cdef enum:
    FREE = 0
    FAR = 1 << 29

cdef class Machine:
    cdef readonly Machine following
    cdef readonly int reach, reach_bits, span, own_bits, cost, stuck_cost
    cdef readonly bint cyclic, is_local, forgets
    cdef bint counts_runs, outlasts, reads_left
    cdef int n, opening
    cdef Ints labels, left, last, first, seen, run, earlier
    cdef Words own

    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil
    cdef void note(self, int place, int label, int step) noexcept nogil
    cdef unsigned long long remember(self, int place, int label) noexcept nogil
    cdef void recall(self, int place) noexcept nogil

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
    cdef int size, last_start
    cdef Rows lows, highs
    cdef Ints room, held, held_earlier, extras
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil
    cdef void note(self, int place, int label, int step) noexcept nogil
    cdef unsigned long long remember(self, int place, int label) noexcept nogil
    cdef void recall(self, int place) noexcept nogil

cdef class Transitions(Machine):
    cdef Rows lows, highs, tallies
    cdef Ints room, all_room, queue
    cdef Bytes is_reached
    cdef int bits
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil
    cdef void note(self, int place, int label, int step) noexcept nogil
    cdef unsigned long long remember(self, int place, int label) noexcept nogil
    cdef void recall(self, int place) noexcept nogil
    cdef bint fits(self, int label, int after) noexcept nogil

cdef class At(Machine):
    cdef Ints room
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef class Matrix(Machine):
    cdef Flags allowed
    cdef Ints deadlines
    cdef bint allows(self, int place, int label) noexcept nogil
    cdef bint is_stuck(self, int place) noexcept nogil

cdef class OwnLabel(Machine):
    cdef Ints own_labels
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
