"""The hot loops: Python source that Cython compiles. They trust their input."""
