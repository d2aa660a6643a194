"""The tester and the reviewer at work on a project that we did not write, as for `codeteam check --model`."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any

from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.settings import data_home
from codeteam.spec import Spec
from codeteam.stacks.files import sources
from codeteam.store.workspace import write_atomically
from codeteam.team.assignment import Assignment, Complaint, Reply
from codeteam.team.calls import ask
from codeteam.team.state import State
from codeteam.team.team import Team, digest_of
from codeteam.team.tester import read_spec


class Inspection(Team):
    """Nothing is planned, mended or written. `acceptance` is the text of the project's own acceptance.toml."""

    def __init__(self, run: Run, acceptance: str = "") -> None:
        super().__init__(run)
        self.state = State(plan=Plan(), plan_accepted=True, acceptance=acceptance)
        self.complete = self._remembered

    def report(self) -> Report:
        self.finish()
        return self.conclude()

    def read(self, state: State) -> State:
        spec = Spec.parse(self.run.journal.started.description)
        return state.but(reading=read_spec(self.run, spec, self.complete, is_new=False))

    def check(self, state: State) -> State:
        report, files = self.examine(Plan()), self.run.workspace.snapshot()
        return state.but(report=report, files=files, spec_digest=digest_of(self.run.spec))

    def after_review(self, state: State, findings: Sequence[Problem]) -> State:
        return super().after_review(state, findings).but(requested=[])

    def own_files(self, plan: Plan) -> list[str]:
        paths = self.run.workspace.files()
        return [*(path for path in paths if path.endswith(".html")), *sources(paths)]

    def undrafted(self, plan: Plan) -> list[str]:
        return []

    def _remembered(self, assignment: Assignment[Any]) -> Any:
        """A model is asked each thing once. A reply of no use is not kept."""
        request = assignment.request()
        key = ascii([request.model, self.run.settings.api_base, request.prompt.text, request.prompt.schema])
        file = data_home() / "readings" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.txt"
        reply = Reply(file.read_text(encoding="utf-8"), "stop") if file.is_file() else ask(self.run, request)
        while isinstance(result := assignment.accept(reply), Complaint):
            if len(assignment.complaints) >= assignment.tries:
                return assignment.fallback()
            reply = ask(self.run, assignment.request())
        if reply.done_reason == "stop":
            own = file.with_suffix(f".{os.getpid()}")  # another check may be keeping the same answer
            write_atomically(own, reply.text.encode(errors="replace"), 0o600)
            own.replace(file)
        return result
