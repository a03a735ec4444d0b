"""The hard searches, as models for OR-Tools' CP-SAT solver."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from permsmith._core.extras import require_extra
from permsmith.assignment.bans import Bools, Ints, Rng
from permsmith.assignment.clock import Clock
from permsmith.assignment.puzzle import Puzzle

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpSolver, IntVar

MOST_OPTIONS = 250_000  # A model with more pairs than this takes gigabytes.


class Outcome(NamedTuple):
    """The best pairs found, if any, and whether the search ran to its end."""

    pairs: Ints | None
    proved: bool


class Model:
    """One yes-or-no variable for each pair on offer."""

    def __init__(self, puzzle: Puzzle, options: Ints, rng: Rng) -> None:
        require_extra("roster", "solving these rules")
        from ortools.sat.python import cp_model

        self._puzzle, self._seed = puzzle, int(rng.integers(1 << 31))
        self._sum = cp_model.LinearExpr.sum
        self._model = cp_model.CpModel()
        self._made = {
            code: self._model.new_bool_var("") for code in rng.permutation(options).tolist()
        }
        self._given: dict[int, list[IntVar]] = defaultdict(list)
        self._received: dict[int, list[IntVar]] = defaultdict(list)
        n = puzzle.n
        for code, made in self._made.items():
            giver, receiver = divmod(code, n)
            self._given[giver].append(made)
            self._received[receiver].append(made)
            if not puzzle.mutual and giver < receiver and receiver * n + giver in self._made:
                self._model.add_at_most_one(made, self._made[receiver * n + giver])

    def fill_every_slot(self) -> "Model":
        """Require a whole valid draw."""
        puzzle = self._puzzle
        for made, needs in ((self._given, puzzle.to_give), (self._received, puzzle.to_receive)):
            for person in np.flatnonzero(needs).tolist():
                self._model.add(self._sum(made[person]) == int(needs[person]))
        if puzzle.ring and puzzle.size > 1 and self._made:
            ends = {giver: chain for chain, giver in enumerate(puzzle.givers.tolist())}
            starts = {receiver: chain for chain, receiver in enumerate(puzzle.receivers.tolist())}
            self._model.add_circuit(
                [
                    (ends[c // puzzle.n], starts[c % puzzle.n], made)
                    for c, made in self._made.items()
                ]
            )
        return self

    def change_fewest(self, old: Ints, settled: Bools, fewest: int, most: int) -> "Model":
        """Minimise, within these bounds, how many `settled` givers lose a pair of `old`."""
        puzzle = self._puzzle
        movable = np.flatnonzero(settled & (puzzle.to_give > 0)).tolist()
        changes = {giver: self._model.new_bool_var("") for giver in movable}
        for code in np.setdiff1d(old, puzzle.fixed).tolist():
            if (change := changes.get(code // puzzle.n)) is not None:
                kept = [self._made[code]] if code in self._made else []
                self._model.add_bool_or([change, *kept])
        total = self._model.new_int_var(fewest, most, "")
        self._model.add(total >= self._sum(list(changes.values())))
        self._model.minimize(total)
        return self

    def fewest_helpers(self, clock: Clock) -> int:
        """Return a lower bound on how many givers with no open slot must help to fill them all.

        A helper is taken to be bound by no rule but these: `each` gifts, to different people.
        """
        puzzle = self._puzzle
        helpers = self._model.new_int_var(0, puzzle.size, "")
        for giver, made in self._given.items():
            self._model.add(self._sum(made) <= int(puzzle.to_give[giver]))
        for receiver in np.flatnonzero(puzzle.to_receive).tolist():
            served, needs = self._sum(self._received[receiver]), int(puzzle.to_receive[receiver])
            self._model.add(served <= needs)
            self._model.add(served + helpers >= needs)
        self._model.add(self._sum(list(self._made.values())) + puzzle.each * helpers >= puzzle.size)
        self._model.minimize(helpers)
        solver, _ = self._run(clock, effort=5)
        return round(solver.best_objective_bound)

    def solve(self, clock: Clock, effort: float | None = None) -> Outcome:
        """Search until done, out of time, or past an `effort` in the solver's own steady units."""
        solver, status = self._run(clock, effort)
        if status not in ("OPTIMAL", "FEASIBLE"):
            return Outcome(None, proved=status == "INFEASIBLE")
        pairs = [code for code, made in self._made.items() if solver.boolean_value(made)]
        return Outcome(np.array(pairs, np.int64), proved=status == "OPTIMAL")

    def _run(self, clock: Clock, effort: float | None) -> tuple["CpSolver", str]:
        from ortools.sat.python import cp_model

        solver = cp_model.CpSolver()
        settings = solver.parameters
        settings.max_time_in_seconds = clock.left()
        if effort is not None:
            settings.max_deterministic_time = effort
        settings.num_workers = 1  # Racing workers would give one seed several results.
        settings.random_seed = self._seed
        settings.linearization_level = 2  # Most proofs here are counting arguments.
        settings.cp_model_probing_level = 0
        settings.symmetry_level = 0
        settings.catch_sigint_signal = False
        # Python handles Ctrl-C only in the main thread, and only between calls.
        with ThreadPoolExecutor(1) as pool:
            try:
                status = pool.submit(solver.solve, self._model).result()
            finally:
                solver.stop_search()
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"OR-Tools refused a model: {self._model.validate()}")
        return solver, solver.status_name(status)
