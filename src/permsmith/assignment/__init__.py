"""Bipartite matching with a demand for each node, on integers: sample, search, amend and prove.

Nothing here knows a name or writes a message. `instance` states the problem.
"""
