"""Test suites and stress tests, for any problem behind `problems.protocol`."""
