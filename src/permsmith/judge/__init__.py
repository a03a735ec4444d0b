"""Checks, test suites and stress tests, for any problem behind `problems.protocol`.

Only the commands are public. The two checks never import NumPy.
"""
