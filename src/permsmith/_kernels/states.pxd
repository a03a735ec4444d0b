cimport cython

from permsmith._kernels._intrinsics cimport prefetch
from permsmith._kernels._views cimport Bytes, Ints, Longs, Rows, WordRows, Words
from permsmith._kernels.machines cimport FAR, FREE, Machine, accepts, any_stuck, pop, push
from permsmith._kernels.sampling cimport below_wide, next_word

cdef class StateSet:
    cdef readonly int size
    cdef WordRows keys
    cdef Ints slots

cdef class Prefix:
    cdef Machine machine
    cdef Ints pins, kind_of, example, left, swaps_from, word_of, shift_of, widths
    cdef Bytes is_pinned
    cdef Rows merged
    cdef int memory_bits
    cdef bint has_swaps
    cdef Words records
    cdef WordRows keys
    cdef Ints children, targets

cdef void encode(Prefix it, int place, int key) noexcept nogil
cdef int look_up(StateSet states, Prefix it, int key, bint adding) noexcept nogil
cpdef void advance(Prefix it, int place, int entry) noexcept nogil
cdef void retreat(Prefix it, int place, int entry) noexcept nogil

@cython.final
cdef class Walk:
    cdef Prefix prefix
    cdef StateSet states
    cdef Longs mantissas
    cdef Ints exponents
    cdef int bits
    cdef Longs shares  # Of one entry of each child, in units of 2 ** scale.
    cdef int scale, state
    cdef int kind  # The step took this kind's unused entry with this index.
    cdef int index
    cdef bint _step(self, int place, Words random) noexcept nogil
    cdef long long _share_out(self, int place) noexcept nogil
    cdef int _excess(self, int state) noexcept nogil
    cdef bint _holds_last_unit(self, int state, Words random) noexcept nogil

cdef inline unsigned long long _mixed(
    unsigned long long so_far, unsigned long long word
) noexcept nogil
cdef inline Py_ssize_t _home(StateSet states, Prefix it, int key) noexcept nogil
cdef int _expand(Prefix it, int place, StateSet after, bint adding) noexcept nogil
cdef inline int _choices(Prefix it, int child) noexcept nogil
cdef void _decode(Prefix it, int place, StateSet states, int state) noexcept nogil
cdef void _write_memories(Prefix it, Machine machine, int place) noexcept nogil
cdef void _read_memories(Prefix it, Machine machine, int place) noexcept nogil
