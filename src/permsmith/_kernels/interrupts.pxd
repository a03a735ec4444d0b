from libc.signal cimport SIGALRM, SIGINT, sighandler_t, signal
from posix.time cimport ITIMER_REAL, getitimer, itimerval, setitimer
from posix.unistd cimport _exit, unlink

cdef extern from "Python.h" nogil:
    void PyErr_SetInterrupt()
    sighandler_t PyOS_setsig(int number, sighandler_t handler)
