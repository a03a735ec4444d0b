"""Solving, on people numbered from 0: sample, search, amend and explain."""
