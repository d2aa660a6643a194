"""Carries out the policy's steps. Each takes a state and gives the next one."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TypeVar

from codeteam.errors import SetupError
from codeteam.plan import Plan, Unit
from codeteam.report import Report
from codeteam.search import units
from codeteam.search.checking import fingerprint
from codeteam.search.editing import edit, is_edited_in_parts
from codeteam.search.goals import goal_of
from codeteam.search.inspection import inspect
from codeteam.search.policy import Step, next_step
from codeteam.search.rounds import Round
from codeteam.search.sampling import is_in_doubt
from codeteam.search.second_opinion import proposed_test
from codeteam.search.situation import Situation
from codeteam.search.state import Sample, State
from codeteam.search.threads import at_once
from codeteam.search.worker import Worker
from codeteam.spec import Spec
from codeteam.spec.acceptance import read_acceptance
from codeteam.spec.change import ChangeReading
from codeteam.spec.claims import claims_of
from codeteam.spec.reading import questions, with_answers
from codeteam.stacks.skeleton import build_skeleton
from codeteam.store.journal import Planned
from codeteam.team.assignment import Assignment
from codeteam.team.change_reader import ChangeReader
from codeteam.team.coder import Coder
from codeteam.team.reviewer import conclude, reviewers, revisions
from codeteam.team.second_reader import SecondReader
from codeteam.team.tasks import Task
from codeteam.team.tester import tester_for

T = TypeVar("T")


class Steps:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.run = worker.run
        self.goal = goal_of(self.run)
        self._edited_scenarios = self.goal.edited_scenarios()
        self._spec_sources: tuple[object, ...] = ([], None, [], ChangeReading(), "")

    def finish(self) -> None:
        """The whole way, for a script that keeps no checkpoints."""
        state = State()
        while (step := self.next(state)).kind != "end":
            state = self.take(step, state)

    def next(self, state: State) -> Step:
        self._use_spec(state)
        run, goal, plan = self.run, self.goal, state.plan or Plan()
        situation = Situation(
            fingerprint=fingerprint(run),
            files=run.workspace.files(),
            undrafted=goal.undrafted(plan),
            open_units=units.open_units(run, plan),
            scaffolded=goal.scaffolded(plan),
            overlooked=goal.overlooked(),
            outdated_tests=goal.outdated_tests(),
            is_cheap_to_plan=not goal.starts_empty and not run.settings.human_in_loop,
            seconds_left=run.deadline - time.monotonic(),
            max_iterations=run.settings.max_iterations,
            parallel=run.parallel,
            asks_user=run.settings.human_in_loop,
            may_start_again=goal.starts_empty and not run.settings.human_in_loop,
            mends_little=run.model("coder").is_small,
            # A small model's review takes a quarter of a run's time, nearly all of it reading.
            most_reviews=self.worker.most_reviews if goal.starts_empty and not run.model("reviewer").is_small else 0,
            reviews_failures=self.worker.reviews_failures,
        )
        return next_step(state, situation)

    def take(self, step: Step, state: State) -> State:
        """Any step but those that ask the user, which are a script's own."""
        plan = state.plan or Plan()
        match step:
            case Step("read"):
                return self._read(state)
            case Step("plan"):
                return self._plan(state)
            case Step("sample", jobs):
                race = self.round(step, state)
                taken = at_once([partial(race.take, job) for job in range(len(jobs))], len(jobs), race.cancel)
                return self.with_samples(state, [(unit.name, it) for unit, it in zip(jobs, taken, strict=True) if it])
            case Step("try", (unit,)):
                return self._try(state, plan, unit)
            case Step("keep", (unit,)):
                return self._keep(state, plan, unit)
            case Step("draft"):
                plan, drafted = self._draft(plan, step.tasks)
                undrafted = self.goal.undrafted(plan)
                return state.but(
                    plan=plan, given_up=[*state.given_up, *(it.path for it in drafted if it.path in undrafted)]
                )
            case Step("repair"):
                self._write(plan, step.tasks[0], state.report)
                return state.but(repairs=[*state.repairs, step.tasks[0]], iterations=state.iterations + 1)
            case Step("revise"):
                self._write(plan, step.tasks[0], Report())
                return state.but(revisions=state.revisions[1:])
            case Step("check"):
                return state.but(report=inspect(self.run, plan), checked=fingerprint(self.run))
            case Step("review"):
                return self._review(state, plan)
        raise ValueError(step)

    def round(self, step: Step, state: State) -> Round:
        self._use_spec(state)
        return Round(self.run, state.plan or Plan(), step.units, state.samples, self.worker.complete)

    def with_samples(self, state: State, taken: Sequence[tuple[str, Sample]]) -> State:
        """A round counts as one iteration for each unit that it sampled again, however many slots it filled."""
        samples = dict(state.samples)
        for name, sample in taken:
            samples[name] = [*samples.get(name, []), sample]
        again = {name for name, _ in taken if len(samples[name]) > 1}
        return state.but(samples=samples, iterations=state.iterations + len(again))

    def adopt(self, state: State, plan: Plan, *, accepted: bool) -> State:
        self.goal.clear()
        self.run.journal.record(Planned(plan=plan))
        self.run.checker.prefetch(plan)
        return state.but(
            plan=plan, plan_accepted=accepted, comment="", samples={}, given_up=[], repairs=[], revisions=[], checked=""
        )

    def with_feedback(self, state: State, comment: str) -> State:
        tasks = revisions(self._files(state.plan or Plan()), comment)
        return state.but(revisions=tasks) if tasks else state.but(consulted=state.checked)

    def _read(self, state: State) -> State:
        self._use_spec(state)
        if not self.goal.starts_empty:
            return state.but(is_read=True, change=self.worker.complete(ChangeReader(self.run)))
        asked = questions(self.run.spec)
        answers = self._complete_all([tester_for(self.run, it) for it in asked])
        read = with_answers(self.run.spec, {it.subject: answer for it, answer in zip(asked, answers, strict=True)})
        if (application := read.application) and application.framework:
            claims = [it for it in claims_of(application) if it.quote not in application.disputed]
            disputes = self._complete_all([SecondReader(self.run, it) for it in claims])
            application.disputed += dict.fromkeys(it.quote for it in compress(claims, disputes))
        return state.but(is_read=True, application=application, page_uses=read.page_uses)

    def _complete_all(self, assignments: Sequence[Assignment[T]]) -> list[T]:
        def cancel() -> None:
            for assignment in assignments:
                assignment.cancelled.set()

        return at_once([partial(self.worker.complete, it) for it in assignments], self.run.parallel, cancel)

    def _plan(self, state: State) -> State:
        """A skeleton, unless one has just failed or the user asks for what it cannot show."""
        keeps_skeleton = bool(state.plan and state.plan.page and not state.plan.has_skeleton)  # a page's is no cage
        is_wanted = self.goal.starts_empty and (keeps_skeleton or not state.plan)
        skeleton = build_skeleton(self.run.spec) if is_wanted else None
        if state.comment and (state.application or state.page_uses):
            before = build_skeleton(self.run.spec)
            state = self._read(state.but(corrections=[*state.corrections, state.comment]))
            self._use_spec(state)
            skeleton = after if (after := build_skeleton(self.run.spec)) != before or keeps_skeleton else None
        plan = skeleton.plan if skeleton else self.worker.complete(self.goal.architect(state.plan, state.comment))
        if not self.goal.starts_empty:
            plan.test = state.plan.test if state.plan else proposed_test(self.run, plan, self.worker.complete)
        state = self.adopt(state, plan, accepted=not self.run.settings.human_in_loop)
        for path, content in skeleton.files.items() if skeleton else ():
            self.run.write(path, content)
        return state

    def _draft(self, plan: Plan, tasks: Sequence[Task]) -> tuple[Plan, Sequence[Task]]:
        if self.goal.starts_empty:
            return self.worker.draft(plan, tasks)
        self._write(plan, tasks[0], Report())
        return plan, tasks[:1]

    def _write(self, plan: Plan, task: Task, report: Report) -> None:
        if self.worker.edit_natively(plan, task, report):
            return
        if is_edited_in_parts(self.run, plan, task.path):
            edit(self.run, plan, task, report, self.worker.complete)
        else:
            self.worker.write(Coder(self.run, plan, task, report))

    def _try(self, state: State, plan: Plan, unit: Unit) -> State:
        samples = list(state.samples[unit.name])
        place = next(place for place, it in enumerate(samples) if not it.is_tried)
        samples[place] = units.try_sample(self.run, plan, unit, samples[place], samples)
        return state.but(samples=state.samples | {unit.name: samples})

    def _keep(self, state: State, plan: Plan, unit: Unit) -> State:
        units.keep_best(self.run, unit, samples := state.samples[unit.name])
        if unit in units.open_units(self.run, plan):
            return state.but(given_up=[*state.given_up, unit.name])
        kept = unit.model_copy(update={"is_in_doubt": is_in_doubt(samples)})
        return state.but(plan=plan.model_copy(update={"units": [kept if it == unit else it for it in plan.units]}))

    def _review(self, state: State, plan: Plan) -> State:
        """Only for what was not shown to pass. A skeleton's units have been compared, which tells more."""
        is_open = any(it.outcome != "passed" for it in state.report.evidence) or state.report.status != "verified"
        texts = self._files(plan) if is_open and not plan.has_skeleton else {}
        texts = {path: text for path, text in texts.items() if not path.endswith(".css")}  # long, and holds no rule
        parts = reviewers(self.run, texts, state.report)
        try:
            changes = conclude(self.run, [self.worker.complete(part) for part in parts]) if texts else ""
        except SetupError as error:  # the project is checked already, and a verdict would not change its status
            self.run.note(f"No review: {error}", warning=True)
            return state.but(reviewed=state.checked, reviews=self.worker.most_reviews)
        reviews = state.reviews + 1
        may_revise = reviews < self.worker.most_reviews and state.iterations < self.run.settings.max_iterations
        tasks = revisions(texts, changes) if may_revise else []
        return state.but(
            reviewed=state.checked, reviews=reviews, revisions=tasks, iterations=state.iterations + bool(tasks)
        )

    def _files(self, plan: Plan) -> dict[str, str]:
        scaffolded = self.goal.scaffolded(plan)
        return {path: text for path in plan.paths if path not in scaffolded and (text := self.run.workspace.read(path))}

    def _use_spec(self, state: State) -> None:
        """The state holds what the tester read, so a resumed run is held to the same spec."""
        acceptance = self._edited_scenarios or state.acceptance
        run, sources = self.run, (state.corrections, state.application, state.page_uses, state.change, acceptance)
        if sources == self._spec_sources:
            return
        description = "\n\n".join([run.journal.started.description, *state.corrections])
        spec = replace(
            Spec.parse(description), application=state.application, page_uses=state.page_uses, change=state.change
        )
        if acceptance:
            spec = spec.accepting(read_acceptance(acceptance).model_copy(update={"is_all": True}))
        run.spec = run.checker.spec = spec
        self._spec_sources = sources
