"""The hard searches, as integer programmes for OR-Tools' CP-SAT solver."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from permsmith.assignment.edges import Bools, Ints, Rng, among, from_pairs, to_pairs
from permsmith.assignment.instance import Instance

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar

MAX_MODELLED = 250_000  # Edges. A larger model takes gigabytes.
BOUND_EFFORT = 5.0  # In the solver's deterministic seconds.


_Item = TypeVar("_Item")


class Model:
    """One Boolean variable for each candidate edge."""

    def __init__(self, instance: Instance, candidates: Ints, rng: Rng) -> None:
        from ortools.sat.python import cp_model

        self._instance, self._seed = instance, int(rng.integers(1 << 31))
        self._solver, self._sum = cp_model.CpSolver(), cp_model.LinearExpr.sum
        self._model = cp_model.CpModel()
        self._made: dict[tuple[int, int], IntVar] = {}
        self._given: dict[int, list[IntVar]] = defaultdict(list)
        self._received: dict[int, list[IntVar]] = defaultdict(list)
        for giver, receiver in self._timed(to_pairs(rng.permutation(candidates))):
            made = self._made[giver, receiver] = self._model.new_bool_var("")
            self._given[giver].append(made)
            self._received[receiver].append(made)
            if not instance.mutual and (receiver, giver) in self._made:
                self._model.add_at_most_one(made, self._made[receiver, giver])

    def use_every_stub(self) -> "Model":
        """Require a whole solution."""
        instance = self._instance
        for made, needs in ((self._given, instance.to_give), (self._received, instance.to_receive)):
            for node in self._timed(np.flatnonzero(needs).tolist()):
                self._model.add(self._sum(made[node]) == int(needs[node]))
        if instance.ring and instance.size > 1 and self._made:
            ending = {giver: path for path, giver in enumerate(instance.givers.tolist())}
            starting = {receiver: path for path, receiver in enumerate(instance.receivers.tolist())}
            arcs = [(ending[a], starting[b], made) for (a, b), made in self._made.items()]
            self._model.add_circuit(arcs)
        return self

    def change_fewest(self, old: Ints, settled: Bools, fewest: int, most: int) -> "Model":
        """Minimise, within these bounds, how many `settled` givers lose an edge of `old`."""
        movable = np.flatnonzero(settled & (self._instance.to_give > 0)).tolist()
        changes = {giver: self._model.new_bool_var("") for giver in movable}
        for pair in self._timed(to_pairs(old[~among(old, self._instance.fixed)])):
            if (change := changes.get(pair[0])) is not None:
                kept = [self._made[pair]] if pair in self._made else []
                self._model.add_bool_or([change, *kept])
        total = self._model.new_int_var(fewest, most, "")
        self._model.add(total >= self._sum(list(changes.values())))
        self._model.minimize(total)
        return self

    def fewest_helpers(self, supply: int) -> int:
        """Return a lower bound on how many givers with no stub must help to meet every demand.

        A relaxation: a helper may give to any `supply` different receivers.
        """
        instance, lacking = self._instance, int(self._instance.to_receive.sum())
        helpers = self._model.new_int_var(0, lacking, "")
        for giver, made in self._timed(self._given.items()):
            self._model.add(self._sum(made) <= int(instance.to_give[giver]))
        for receiver in self._timed(np.flatnonzero(instance.to_receive).tolist()):
            served, needs = self._sum(self._received[receiver]), int(instance.to_receive[receiver])
            self._model.add(served <= needs)
            self._model.add(served + helpers >= needs)
        self._model.add(self._sum(list(self._made.values())) + supply * helpers >= lacking)
        self._model.minimize(helpers)
        self._run(BOUND_EFFORT)
        return round(self._solver.best_objective_bound)

    def solve(self, effort: float | None = None) -> tuple[Ints | None, bool]:
        """Return the best edges found, if any, and whether the search ran to its end.

        It ends early when time is up, or past an `effort` in the solver's own steady units.
        """
        if (status := self._run(effort)) not in ("OPTIMAL", "FEASIBLE"):
            return None, status == "INFEASIBLE"
        chosen = [pair for pair, made in self._made.items() if self._solver.boolean_value(made)]
        return from_pairs(chosen), status == "OPTIMAL"

    def _timed(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            self._instance.clock.check()
            yield item

    def _run(self, effort: float | None) -> str:
        solver, settings = self._solver, self._solver.parameters
        settings.max_time_in_seconds = self._instance.clock.left()
        if effort is not None:
            settings.max_deterministic_time = effort
        settings.num_workers = 1  # Racing workers would give one seed several results.
        settings.random_seed = self._seed
        settings.linearization_level = 2  # Most proofs here are counting arguments.
        settings.cp_model_probing_level = 0
        settings.symmetry_level = 0
        settings.catch_sigint_signal = False
        # Python handles Ctrl-C only in the main thread, and only between calls.
        pool = ThreadPoolExecutor(1)
        try:
            solving = pool.submit(solver.solve, self._model)
            while not solving.done():
                wait([solving], 0.1)  # On Windows, Ctrl-C cannot end a wait without a limit.
            status: str = solver.status_name(solving.result())
        finally:
            solver.stop_search()
            pool.shutdown(wait=False)  # In presolve the solver is slow to hear that.
        assert status != "MODEL_INVALID", self._model.validate()
        return status
