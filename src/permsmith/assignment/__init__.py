"""Bipartite matching with a demand for each node, on integers: sample, search, amend and prove.

Nothing here knows a name or writes a message. `instance` states the problem.

The constants of each module trade time or memory against reach, and none can make a result invalid.
Budgets count steps, not seconds, so that a seed gives one result on fast and slow machines alike,
as long as the clock does not run out.
"""

EXACT_SHARE = 0.5  # Of the time limit; the rest is kept for finding any solution.
OPTIONAL_SHARE = 0.8  # When mixing and improving an amendment must end.
