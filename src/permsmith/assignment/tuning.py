"""Every number that trades time or memory against reach. None can make a result invalid.

Budgets count steps, not seconds, so that a seed gives one result on fast and slow machines alike,
as long as the clock does not run out.
"""

# The clock
GRACE_SECONDS = 0.5  # CPU time that work other than CP-SAT gets, however short the limit.
EXACT_SHARE = 0.5  # Of the limit; the rest is kept for finding any solution.
OPTIONAL_SHARE = 0.8  # When mixing and improving an amendment must end.

# Memory
CELLS_AT_ONCE = 1 << 20
STUBS_AT_ONCE = 1 << 18
FEW_LAYERS, SMALL_GROUP = 4, 16  # Past this many layers, a group this small is kept as edges.
MANY_LAYERS = 32  # Past this many, so is any group whose edges are fewer than the nodes.

# Rejection, in stubs filled
BRIEF_REJECTION, PATIENT_REJECTION = 30_000, 60_000_000
BRIEF_RING_TRIES = 300  # The other proposals are seldom rings, so shuffling gets longer.
FIRST_STUBS, TRIES_GROWTH = 400, 0.5
CLASH_COST = 4  # How much slower a proposal is to check if its edges can clash.
HOPELESS_SIGMAS = 3
LABEL_BUDGET, LABEL_OVERHEAD = 20_000_000, 1200
LABEL_COST, TABLE_COST = 2, 0.6  # Of a proposal, for each stub; and with only a few large groups.
SLOW_LABEL_COST, SLOW_CLASH_COST = 0.25, 3  # Times stubs to the power 1.5: one edge each, or more.
ANY_LABELS, THREE_LABELS = 500, 1300  # Stubs up to which any, or three, large groups are not slow.
NEARLY_TIGHT_LABELS = 5000  # And up to which any are not if one holds nearly half.
LARGE_LABEL = 500  # In a longer list two are not, if the smaller has at most this many stubs.
FEW_CLASHES = 5  # The faults in a shuffle that all other groups together may cause.
MATRIX_STUBS, MATRIX_TRIES = 400, 1000
MATRIX_STEPS = 1e8  # Of `Restricted`, in all tries together.

# Counting
ALWAYS_COUNTED = 12  # Stubs.
COUNTED_AT_ONCE = 6  # Stubs, below which counting beats local search.
COUNTING_STEPS = 600_000
LATER_LAYERS = 0.25  # The least share of the layers in between that are taken to be as wide.
DENSE_COUNTED, SPARSE_COUNTED = 40, 400  # Stubs.
SPARSE_DEGREE = 8

# Candidate edges
ALL_CANDIDATES = 20_000  # A table this small is listed, not sampled.
SPARE_CANDIDATES = 4  # For each node, beyond its demand.
LARGE_GROUP_SHARE = 0.25
MOST_PROPAGATED = 200_000
MOST_ORIENTED = 4_000_000
MOST_SCANNED = 50_000_000

# Local search
PATIENCE = 25  # Rounds without progress.
PROGRESS = 0.97  # The share of the faults that may be left for a round to count as progress.
FEWEST_SWAPS = 500
FRESH_STARTS = 3
SATURATED_SHARE = 0.25  # With no mutual pairs, a supply of this share of the nodes defeats it.

# CP-SAT. Effort is in the solver's deterministic seconds.
MOST_MODELLED = 250_000  # Edges. A larger model takes gigabytes,
MOST_SEARCHED = 1_000_000  # but is tried up to this size if no solution is known.
WORTH_SAMPLING = 1 / 3  # A larger sample of the edges saves too little.
SEARCH_EFFORT, BOUND_EFFORT, NEIGHBOURHOOD_EFFORT = 2.0, 5.0, 3.0

# Markov chains
ROTATION_LENGTHS = (2, 2, 3, 3, 4)
CELLS_PER_ROTATED = 16  # Keeps it rare that two rotations propose one edge.
ANCHOR_SHARES = (0.6, 0.4, 0.2)
DICE_AT_ONCE = 1024
SMALL_CHAIN = 1000  # Stubs, up to which cycles of any length are affordable.
TINY_CHAIN, WIDE_OVERLAP = 200, 0.5  # Past both, short rotations serve as well, and faster.
FEWEST_SWEEPS, FEWEST_SMALL_SWEEPS = 60, 300
CYCLE_BUDGET, CYCLE_OVERHEAD = 1_500_000, 40  # In stubs swept, and what a sweep costs besides.
SWEEP_BUDGET, SWEEP_OVERHEAD = 60_000_000, 5000
TURNOVERS = 3
STALLED_SHARE = 0.25  # Of the budget. A chain that replaces no more edges for so long is stuck.
SAMPLED_STUBS, SLOWEST_STUBS = 300, 100  # On which connectivity is measured.
SHORT_PATH, LONG_PATH = 1, 4  # Steps from giver to giver that a move can span: powers of 2.
NEARLY_TIGHT = 0.1  # A group that leaves a smaller share of the edges to others splits the graph.
LEAST_OVERLAP = 0.02
RELAXATIONS = 20  # Sweeps, times the overlap.

# Amending
GUESSES = 30
FIRST_NEIGHBOURHOOD = 12  # Givers.
PASSES = 3  # From a small neighbourhood to one too large to model.

# Forced edges
SYMMETRY_ROUNDS = 60
