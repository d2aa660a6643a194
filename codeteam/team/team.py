"""The roles' work. Each step takes a state and gives the next one, so that any framework can run them."""

import hashlib
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from pydantic_core import to_json

from codeteam.check import is_test, scaffold_paths
from codeteam.errors import SetupError, TimeUp
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.scenario import Proposal, Ruling
from codeteam.spec import Spec
from codeteam.spec.acceptance import read_acceptance
from codeteam.stacks.files import sources
from codeteam.store.events import Checked, Mended, Planned, Reviewed, Saved, Settled, Specified
from codeteam.store.workspace import Snapshot, changed_paths
from codeteam.team import delivery, questions
from codeteam.team.architect import Architect, complete_plan, with_missing_files
from codeteam.team.assignment import Assignment
from codeteam.team.calls import ask
from codeteam.team.coder import Coder, Task, UsualManifest
from codeteam.team.part_repair import PartRepair
from codeteam.team.repair import checks_worse, is_not_worth_keeping
from codeteam.team.reviewer import Reviewer, is_about, settle
from codeteam.team.scenario_writer import MOST_SENTENCES, ScenarioWriter
from codeteam.team.state import State
from codeteam.team.supervisor import Situation, Step, next_step
from codeteam.team.tester import read_spec


class Team:
    """Builds a new project."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.state = State()  # the latest, for when the time limit ends the work
        self.complete: Callable[[Assignment[Any]], Any] = lambda assignment: assignment.complete(partial(ask, run))
        self._users_scenarios = self.users_scenarios()

    def finish(self) -> None:
        """The rest of the way, one step at a time."""
        while (step := self.next(self.state)).kind != "end":
            self.state = self.take(step, self.state)

    def use(self, state: State) -> State:
        """The state holds what the tester read, so a resumed run is held to the same spec."""
        self.state = state
        self.run.spec = self.run.checker.spec = self.spec_of(state)
        return state

    def next(self, state: State) -> Step:
        run, settings, plan = self.run, self.run.settings, state.plan or Plan()
        self.use(state)
        files = run.workspace.snapshot()
        situation = Situation(
            spec=run.spec,
            undrafted=self.undrafted(plan),
            scaffolded=self.scaffolded(plan),
            is_checked=(state.files, state.spec_digest) == (files, digest_of(run.spec)),
            digest=digest_of(files),
            max_iterations=settings.max_iterations,
            is_attended=run.is_attended,
            pauses=settings.human_in_loop,
            # Two models may not fit in memory together, so each does all that it can before the other is loaded.
            tests_first=settings.human_in_loop or run.model("tester") != run.model("coder"),
        )
        return next_step(state, situation)

    @property
    def digest(self) -> str:
        return digest_of(self.run.workspace.snapshot())

    def take(self, step: Step, state: State) -> State:
        match step.kind:
            case "scenarios":
                return self.write_scenarios(state, step.sentences)
            case "write":
                return self.write(state, step.tasks[0])
            case "review":
                return self.review(state, step.sentences)
            case "ask":
                answer = self.run.consult(questions.question(state, step.question))
                return questions.answered(self, state, step.question, answer)
        return {"read": self.read, "plan": self.plan, "check": self.check, "settle": self.settle}[step.kind](state)

    # The tester.

    def read(self, state: State) -> State:
        reading = read_spec(self.run, self.spec_of(state), self.complete, is_new=True)
        self.run.journal.record(Specified(reading=reading.model_dump(mode="json")))
        return state.but(reading=reading, proposals=[], asked_for=[])

    def write_scenarios(self, state: State, sentences: Sequence[str]) -> State:
        sentences = sentences[:MOST_SENTENCES]
        scenarios = self.complete(ScenarioWriter(self.run, self.spec_of(state), sentences))
        proposals = [*state.proposals, *(Proposal(scenario=it) for it in scenarios)]
        return state.but(proposals=proposals, asked_for=[*state.asked_for, *sentences])

    # The architect.

    def plan(self, state: State) -> State:
        return self.adopt(state, self.complete(self.architect(state)))

    def architect(self, state: State) -> Assignment[Plan]:
        return Architect(self.run, state.plan, state.plan_comment)

    def completed(self, plan: Plan) -> Plan:
        """The user's own plan, with what the description calls for."""
        return complete_plan(plan, self.run.spec)

    def adopt(self, state: State, plan: Plan) -> State:
        self.run.journal.record(Planned(plan=plan))
        self.run.checker.prefetch(plan)
        return state.but(plan=plan, plan_comment="", plan_accepted=False, given_up=[])

    # The coder.

    def write(self, state: State, task: Task) -> State:
        if task.mode == "draft" and task.path not in self.undrafted(state.plan or Plan()):
            return state  # it reached the disk before a kill
        coder = self.coder(state, task)
        written = self.complete(coder)
        return self.after_writing(state, task, [written.path] if coder.store(written) else [])

    def coder(self, state: State, task: Task) -> Coder:
        run, plan = self.run, state.plan or Plan()
        if task.mode == "fresh" and (usual := run.checker.usual_manifest(run.workspace, plan, task.path)):
            return UsualManifest(run, plan, task, usual)
        is_first_repair = task.mode == "repair" and task not in state.requested
        is_first_repair &= all(it.path != task.path for it in state.tries)
        return (PartRepair if is_first_repair else Coder)(run, plan, task)

    def after_writing(self, state: State, task: Task, paths: Sequence[str]) -> State:
        """`paths` are the files that the task has changed."""
        state = state.but(setback="")
        if task.mode == "draft":
            return state if paths else state.but(given_up=[*state.given_up, task.path])
        is_users = any(it.check == "feedback" for it in task.problems)  # and so never taken back
        rewritten = {path: it for path in paths if (it := self.run.workspace.state(path)) and not is_users}
        state = state.but(rewritten=state.rewritten | rewritten, iterations=state.iterations + (not is_users))
        if task in state.requested:
            return state.but(requested=state.requested[1:])
        # Shown the same again, a model that changed nothing would change nothing again.
        last = next((it.mode for it in reversed(state.tries) if it.path == task.path), None)
        count = 2 if task.mode == "repair" and last != "repair" and not paths else 1
        return state.but(tries=[*state.tries, *[task.model_copy(update={"problems": ()})] * count])

    # The check.

    def check(self, state: State) -> State:
        """Mends, checks, and takes back a repair that made things worse."""
        run, plan = self.run, state.plan or Plan()
        workspace, journal = run.workspace, run.journal
        found = workspace.snapshot(journal.store)
        is_repair = bool(state.rewritten) and found == state.files | state.rewritten  # and no edit of the user's
        is_comparable = state.spec_digest == digest_of(run.spec)
        if not state.spec_digest:
            journal.record(Saved(label="draft", files=found))
        self.mend(plan)
        if not state.spec_digest:
            journal.record(Saved(label="mended", files=workspace.snapshot(journal.store)))
        report = self.examine(plan)
        if report.errors and self.mend(plan):  # some mends need what the check learnt
            report = self.examine(plan)
        is_worse = checks_worse(state.report, report)
        is_idle = bool(state.tries) and is_not_worth_keeping(state.report, report, state.rewritten)
        if is_repair and is_comparable and (is_worse or is_idle):
            run.note(f"That checks {'worse' if is_worse else 'no better'} than before, so it is taken back")
            self._take_back(state)
            broken = next((it for it in report.errors if it not in state.report.errors), None)
            return state.but(rewritten={}, setback=broken.title if broken and is_worse else "")
        journal.record(Saved(label="best", files=(files := workspace.snapshot(journal.store)), report=report))
        tries = [] if is_comparable and report.rank > state.report.rank else state.tries
        if self.may_add_files() and (grown := with_missing_files(plan, report)) != plan:
            journal.record(Planned(plan=grown))
            state = state.but(plan=grown)
        return state.but(report=report, files=files, spec_digest=digest_of(run.spec), rewritten={}, tries=tries)

    def _take_back(self, state: State) -> None:
        run = self.run
        changed = changed_paths(run.workspace.snapshot(), state.files)
        run.workspace.restore(state.files, run.journal.store, [path for path in changed if path in run.written])

    def mend(self, plan: Plan) -> bool:
        mends = self.run.checker.mend(self.run.workspace, plan, scaffold=True)
        for mend in mends:
            self.run.journal.record(Mended(mend=mend))
        return bool(mends)

    def examine(self, plan: Plan) -> Report:
        run = self.run
        run.show_activity("checking")
        began, waited = time.monotonic(), run.checker.toolchain_seconds
        report = run.checker.check(run.workspace, plan)
        seconds, toolchain_seconds = time.monotonic() - began, run.checker.toolchain_seconds - waited
        run.journal.record(Checked(report=report, seconds=seconds, toolchain_seconds=toolchain_seconds))
        return report

    # The reviewer.

    def settle(self, state: State) -> State:
        """Up to the first that goes against the code, since later ones may only be its consequences."""
        rulings: dict[tuple[str, ...], Ruling]
        rulings = {it.question: it.ruling for it in state.report.disputes if it.ruling and it.ruling != "user"}
        for dispute in (it for it in state.report.disputes if it.ruling is None):
            earlier = rulings.get(dispute.question)
            ruling = rulings[dispute.question] = earlier or settle(self.run, dispute, self._opinion)
            self.run.journal.record(Settled(dispute=dispute.model_copy(update={"ruling": ruling})))
            self.state = state = state.with_ruling(dispute, ruling)
            if ruling == "upheld":
                return state if earlier else state.but(tries=[])  # repairs have failed on an earlier one
        return state

    def review(self, state: State, sentences: Sequence[str]) -> State:
        reviewer = self.reviewer(state, sentences)
        return self.after_review(state, self._opinion(reviewer) if reviewer else [])

    def _opinion(self, assignment: Assignment[Any]) -> Any:
        """The project is checked already, so a reviewer that cannot be loaded must not keep it from the user."""
        try:
            return self.complete(assignment)
        except SetupError as error:
            self.run.note(f"No review: {error}", warning=True)
            return assignment.fallback()

    def reviewer(self, state: State, sentences: Sequence[str]) -> Reviewer | None:
        plan = state.plan or Plan()
        paths = [it for it in self.own_files(plan) if not (is_test(it) or it.endswith((".css", ".md")))]
        files = {path: text for path in paths if (text := self.run.workspace.read(path))}
        return Reviewer(self.run, files, sentences) if files else None

    def after_review(self, state: State, findings: Sequence[Problem]) -> State:
        """The coder gets the first review's findings. Those of the second stay open."""
        self.run.journal.record(Reviewed(approved=not findings, notes="\n".join(map(str, findings))))
        may_fix = not state.reviews and state.iterations < self.run.settings.max_iterations
        paths = dict.fromkeys(it.file or "" for it in findings if may_fix)
        tasks = [
            Task(path=path, mode="repair", problems=tuple(it for it in findings if it.file == path)) for path in paths
        ]
        return state.but(
            findings=list(findings), reviews=state.reviews + 1, reviewed=digest_of(state.files), requested=tasks
        )

    def open_findings(self, state: State) -> list[Problem]:
        """What a scenario has shown outweighs an opinion, also one that names no sentence."""
        shown = {it.quote for it in state.report.evidence if it.outcome == "passed"}
        if shown.issuperset(self.run.spec.behaviours):
            return []
        return [it for it in state.findings if not any(is_about(it, sentence) for sentence in shown)]

    # The end.

    def deliver(self) -> Report:
        return delivery.deliver(self.run, self.conclude())

    def conclude(self) -> Report:
        """The report of what is on disk, also where the time limit has cut the work short."""
        state, plan = self.use(self.state), self.state.plan
        if plan is None:
            return Report(problems=[Problem(check="time", message="The time limit came before there was a plan")])
        if missing := [path for path in self.undrafted(plan) if path not in state.given_up]:
            return Report(
                problems=[Problem(check="time", file=it, message="The time limit came before it") for it in missing]
            )
        if (state.files, state.spec_digest) != (self.run.workspace.snapshot(), digest_of(self.run.spec)):
            try:
                self.state = state = self.check(state)
            except TimeUp:
                if not state.spec_digest or self.run.workspace.snapshot() != state.files | state.rewritten:
                    reason = "The time limit came before the check was over"
                    return Report(problems=[Problem(check="time", severity="unverified", message=reason)])
                self._take_back(state)
        unread = Problem(check="requirements", severity="unverified", message="No model has read the description.")
        return state.report.with_problems([*self.open_findings(state), *([] if self.run.spec.kind else [unread])])

    # What a change or a check of somebody else's project does otherwise.

    def spec_of(self, state: State) -> Spec:
        spec = _parsed("\n\n".join([self.run.journal.started.description, *state.comments]))
        spec = spec.with_reading(state.reading) if state.reading else spec
        if text := self._users_scenarios or state.acceptance:
            spec = spec.accepting(read_acceptance(text))
        own = {it.quote for it in spec.acceptance.scenarios}
        is_replaced = any(it.scenario.quote in own for it in state.proposals)
        return spec.model_copy(update={"proposals": () if is_replaced else tuple(state.proposals)})

    def users_scenarios(self) -> str:
        return delivery.edited_since_delivery(self.run)

    def may_add_files(self) -> bool:
        """Not where the user has said which there are, or has approved the plan."""
        return not (sources(self.run.spec.files) or self.state.plan_accepted)

    def scaffolded(self, plan: Plan) -> list[str]:
        return scaffold_paths(self.run.spec, plan)

    def own_files(self, plan: Plan) -> list[str]:
        scaffolded = self.scaffolded(plan)
        return [path for path in plan.paths if path not in scaffolded]

    def undrafted(self, plan: Plan) -> list[str]:
        return [path for path in self.own_files(plan) if not self.run.workspace.exists(path)]


_parsed = lru_cache(maxsize=4)(Spec.parse)


def digest_of(value: Spec | Snapshot) -> str:
    return hashlib.sha256(to_json(value, serialize_unknown=True)).hexdigest()[:16]
