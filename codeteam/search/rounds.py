"""A round of samples, written at once. Only the first open unit's are tried, since later units build on it."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event, Lock

from codeteam.errors import Cancelled, TimeUp
from codeteam.plan import Plan, Unit
from codeteam.run import Run
from codeteam.search import units
from codeteam.search.sampling import is_settled, to_repair
from codeteam.search.state import Sample
from codeteam.stacks.skeleton.units import Code
from codeteam.team.unit_coder import UnitCoder


class Round:
    def __init__(
        self,
        run: Run,
        plan: Plan,
        jobs: Sequence[Unit],
        samples: Mapping[str, Sequence[Sample]],
        complete: Callable[[UnitCoder], Code | str | None],
    ) -> None:
        """`jobs` has a unit once for each sample that is wanted of it."""
        self._run, self._plan, self._jobs, self._earlier, self._complete = run, plan, jobs, samples, complete
        self._first = jobs[0]
        self._tried = list(samples.get(self._first.name, []))
        self._cancelled = {unit.name: Event() for unit in jobs}
        self._checker = Lock()  # it has one copy of the project

    def take(self, job: int) -> Sample | None:
        """None where the unit was settled without it. Jobs may be taken in threads of their own."""
        unit = self._jobs[job]
        place, cancelled = self._jobs[:job].count(unit), self._cancelled[unit.name]
        faulty = None if place else to_repair(self._earlier, unit.name)
        turn = len(self._earlier.get(unit.name, [])) + place
        try:
            sample = units.write_sample(self._run, self._plan, unit, turn, faulty, cancelled, self._complete)
            return self._try(sample, cancelled) if unit == self._first else sample
        except Cancelled:
            return None
        except BaseException as error:
            self.cancel()
            if isinstance(error, TimeUp):
                self._keep_what_passed()
            raise

    def cancel(self) -> None:
        for event in self._cancelled.values():
            event.set()

    def _try(self, sample: Sample, cancelled: Event) -> Sample | None:
        with self._checker:
            if cancelled.is_set():
                return None
            self._tried.append(tried := units.try_sample(self._run, self._plan, self._first, sample, self._tried))
            if is_settled(self._tried):
                cancelled.set()
            return tried

    def _keep_what_passed(self) -> None:
        with self._checker:
            units.keep_best(self._run, self._first, [it for it in self._tried if it.runs and not it.errors])
            self._tried = []
