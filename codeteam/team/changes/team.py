"""The roles' work on a project that exists. They work in a copy, which is applied only if its check passes."""

import shutil
from collections.abc import Sequence
from functools import lru_cache

from codeteam.check import is_test
from codeteam.check.evidence import held_strictly
from codeteam.errors import SetupError
from codeteam.plan import Plan, PlannedFile
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.scenario import Proposal
from codeteam.settings import ROLES
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.store.events import Mended, Settled, Specified
from codeteam.team.assignment import Assignment, Complaint, prompt_room
from codeteam.team.changes import folder, proof, record, regressions
from codeteam.team.changes.editor import Editor, Surroundings
from codeteam.team.changes.form import in_form_of
from codeteam.team.changes.locator import Locator, held_to_project
from codeteam.team.changes.outline import Outline, by_file, places_in
from codeteam.team.changes.past import Past
from codeteam.team.changes.reader import Answerer, RequestReader
from codeteam.team.changes.regressions import Replacement, identity
from codeteam.team.changes.turns import likeliest_user, parts_left
from codeteam.team.coder import Coder, Task
from codeteam.team.prompting import render
from codeteam.team.repair import next_repair
from codeteam.team.reviewer import Reviewer
from codeteam.team.scenario_writer import MOST_SENTENCES, ScenarioWriter
from codeteam.team.state import State
from codeteam.team.supervisor import Step
from codeteam.team.team import Team

_MOST_PLANS = 2
_MOST_CATCH_UPS = 3
_MOST_MISUSES = 3
_README_TOKENS = 900
_USAGE_TOKENS = 500  # of tests, and as many of code, from which the tester learns how the project is used
_DIFF_TOKENS = 700


class Change(Team):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        folder.open_copy(run)
        settings = run.settings
        self._room = prompt_room(min(map(run.window, ROLES)), settings.max_output_tokens)
        self._past, self._diff_room = Past(run), min(_DIFF_TOKENS, self._room // 8)
        self._readme = self._past.readme(min(_README_TOKENS, self._room // 8))
        self._unanswered: set[str] = set()
        self.spec_of(self.state)  # an acceptance.toml with a mistake is refused before any model is asked

    def next(self, state: State) -> Step:
        step, progress = super().next(state), state.change
        if step.kind == "read":
            return step
        if progress.wish == "question":
            return Step(kind="end")
        # The scenarios come first, since where they fail is where to look.
        if self.run.spec.kind and (unasked := [it for it in self.run.spec.behaviours if it not in state.asked_for]):
            return Step(kind="scenarios", sentences=tuple(unasked))
        if step.kind in ("plan", "check") or step.question == "plan" or state.requested:
            return step
        if progress.pending:  # one at a time, so that each edit sees those before it
            path = step.tasks[0].path
            return Step(kind="write", tasks=(Task(path=path, part=next(iter(self._parts_left(state, path)), "")),))
        if any(regressions.open_to_ruling(state.report, self.run.spec, progress, self._asked(state))):
            return Step(kind="settle")
        return self._repair(state) or step if step.kind == "write" else step

    def _repair(self, state: State) -> Step | None:
        """A fault may lie in a file that the plan does not have. Where repairs gain nothing, so may the change."""
        plan, faults = state.plan or Plan(), state.report.faults
        blamed = [it.file for it in faults if it.file and (it.line or it.file in state.change.open_tests)]
        paths = [it for it in dict.fromkeys([*plan.paths, *blamed]) if self._may_edit(it)]
        editable = Plan(files=[PlannedFile(path=it) for it in paths])
        task = next_repair(editable, state.report, state.tries, [])
        if task and task.mode != "repair" and state.change.plans < _MOST_PLANS:
            return Step(kind="plan")
        if task and sum(it.path == task.path for it in state.tries) % 2:
            task = task.model_copy(update={"part": likeliest_user(plan.file(task.path), self._outline(state))})
        return Step(kind="write", tasks=(state.with_setback(task),)) if task else Step(kind="end")

    # The tester.

    def read(self, state: State) -> State:
        run = self.run
        reading, progress = self.complete(RequestReader(run, self._asked(state), self._outline(state)))
        run.journal.record(Specified(reading=reading.model_dump(mode="json")))
        plan = state.plan if state.plan_comment else None
        state = self.use(state.but(reading=reading, change=progress, plan=plan, proposals=[], asked_for=[]))
        if progress.wish != "question":
            return state
        return state.but(plan=Plan(), change=progress.but(answer=self.complete(Answerer(run, self._outline(state)))))

    def write_scenarios(self, state: State, sentences: Sequence[str]) -> State:
        """The tester sees the project as it was, and never an edit."""
        sentences, spec = sentences[:MOST_SENTENCES], self.spec_of(state)
        outline, room = self._outline(state, texts=self._past.texts()), min(_USAGE_TOKENS, self._room // 10)
        tests = outline.closest(room, tests=True)
        usage = by_file([*tests, *outline.closest(room * (1 if tests else 2))])
        informed = spec.model_copy(
            update={"numbered": render("usage", spec=spec, usage=usage, misuses=self._misuses(state))}
        )
        prefix = record.free_prefix(spec.acceptance)
        scenarios = self.complete(ScenarioWriter(self.run, informed, sentences, may_keep_data=True))
        proposals = [Proposal(scenario=it.model_copy(update={"name": prefix + it.name})) for it in scenarios]
        return state.but(proposals=[*state.proposals, *proposals], asked_for=[*state.asked_for, *sentences])

    def _misuses(self, state: State) -> list[str]:
        """What the project as it was answered at the steps that were found wrong. That tells nothing of the edit."""
        wrong = {it.identity for it in state.report.disputes if it.ruling == "overruled"}
        old = self._before().disputes if wrong else []
        return list(dict.fromkeys(it.exchange for it in old if it.identity in wrong))[-_MOST_MISUSES:]

    # The architect.

    def architect(self, state: State) -> Assignment[Plan]:
        if state.spec_digest:
            failures = state.report.faults
        else:
            before, known = self._before(), self._past.known()
            old = set() if state.change.wish == "repair" else set(map(identity, known.problems))
            failures = [it for it in before.problems if it.severity == "error" or it.check == "dispute"]
            failures = [it for it in failures if identity(it) not in old]
        outline = self._outline(state, " ".join(f"{it.file or ''} {it.title}" for it in failures))
        earlier = {"plan": state.plan, "comment": state.plan_comment, "edits": self._past.diff(self._diff_room)}
        return Locator(self.run, outline, failures, self._may_edit, **earlier)

    def completed(self, plan: Plan) -> Plan:
        try:
            return held_to_project(self.run, plan, lambda path: True)
        except Complaint as complaint:
            raise SetupError(f"The plan cannot be used: {complaint}.") from None

    def adopt(self, state: State, plan: Plan) -> State:
        """The edits of a second plan are repairs, so they are taken back if they check worse."""
        run, progress = self.run, state.change.but(plans=state.change.plans + (not state.plan_comment))
        if state.spec_digest and state.plan and not state.plan_comment:
            tasks = [Task(path=it, mode="repair", problems=tuple(state.report.faults)) for it in plan.paths]
            files = {it.path: it for it in [*state.plan.files, *map(plan.file, plan.paths)]}
            adopted = super().adopt(state, Plan(files=list(files.values())))
            return adopted.but(change=progress, requested=tasks, plan_accepted=True, given_up=state.given_up)
        run.workspace.restore(run.original, run.journal.store)
        for path in (it.path for it in plan.files if it.action == "delete"):
            run.delete(path)
        return super().adopt(state, plan).but(change=progress.but(pending=tuple(plan.paths), parts_done=()))

    # The coder.

    def coder(self, state: State, task: Task) -> Coder:
        plan = state.plan or Plan()
        about = " ".join([plan.file(task.path).purpose, *(it.title for it in task.problems)])
        around = Surroundings(
            self._outline(state, about),
            self._past.diff(self._diff_room),
            self._may_edit,
            state.change.is_about_form,
            self._unanswered.add,
        )
        return Editor(self.run, plan, task, around)

    def after_writing(self, state: State, task: Task, paths: Sequence[str]) -> State:
        if task.mode != "draft":
            return super().after_writing(state, task, paths)
        run, progress = self.run, state.change
        state = state.but(change=progress.but(parts_done=(*progress.parts_done, task.part)))
        if task.path in self._unanswered:  # half of its edit must not pass for all of it
            run.workspace.restore(run.original, run.journal.store, [task.path])
            state = state.but(given_up=[*state.given_up, task.path])
        elif task.part and self._parts_left(state, task.path):
            return state
        pending = tuple(it for it in progress.pending if it != task.path)
        return state.but(change=progress.but(pending=pending, parts_done=()))

    def _parts_left(self, state: State, path: str) -> list[str]:
        file = (state.plan or Plan()).file(path)
        return parts_left(file, self.run.workspace.read(path) or "", state.change.parts_done)

    def _may_edit(self, path: str) -> bool:
        """The user's tests judge the change, so they are edited only where the request calls for that."""
        spec = self.run.spec
        is_open = spec.wants_tests or path in self.state.change.open_tests or path.rpartition("/")[2] in spec.text
        return path != FILE and (is_open or not is_test(path) or path not in self.run.original)

    # The check.

    def check(self, state: State) -> State:
        return super().check(self.use(state))

    def may_add_files(self) -> bool:
        return False

    def mend(self, plan: Plan) -> bool:
        return False

    def examine(self, plan: Plan) -> Report:
        """The user's code is mended only where the check has failed, and only if that helps."""
        run, report = self.run, self._examine(plan)
        if not report.errors or not (changed := self._past.changed()):
            return report
        found, texts = run.workspace.snapshot(run.journal.store), run.workspace.texts()
        if not (mends := run.checker.mend(run.workspace, only=changed)):
            return report
        for path in {it.file for it in mends}.intersection(texts):
            run.workspace.write(path, in_form_of(path, texts[path], run.workspace.read(path) or ""))
        if (mended := self._examine(plan)).rank <= report.rank:
            run.workspace.restore(found, run.journal.store)
            return report
        for mend in mends:
            run.journal.record(Mended(mend=mend))
        return mended

    def _examine(self, plan: Plan) -> Report:
        state, spec, changed = self.state, self.run.spec, self._past.changed()
        known, blamed = self._past.known(), next(iter(plan.paths), None)
        report = regressions.against_the_past(super().examine(Plan()), known, spec, state.change, blamed)
        unmade = [it for it in state.given_up if it not in changed]
        problems = [Problem(check="change", file=it, message="The planned edit was not made.") for it in unmade]
        if not changed:
            problems = [Problem(check="change", file=blamed, message="The edits changed nothing.")]
        return proof.with_proof(report.with_problems(problems), self._asked(state), state.change, self._before)

    def _before(self) -> Report:
        """Of the project as it was, held to the request."""
        spec = self.run.spec
        if not (spec.proposals or self._asked(self.state).examples or self.state.acceptance):
            return self._past.known()
        unruled = tuple(Proposal(scenario=it.scenario) for it in spec.proposals)
        return self._past.held_to(spec.model_copy(update={"proposals": unruled}))

    # The reviewer.

    def settle(self, state: State) -> State:
        run, asked = self.run, self._asked(state)
        for problem, progress in regressions.open_to_ruling(state.report, run.spec, state.change, asked):
            command = regressions.failed_example(state.report, run.spec, problem)
            is_shown_anew = any(it.command == command for it in asked.examples)
            if is_shown_anew or self.complete(Replacement(run, problem.message, test=self._test_of(problem))):
                run.note(f"The request replaces this: {problem.title}")
                return state.but(change=progress, tries=[], spec_digest="stale")
            return state.but(change=state.change.but(judged=(*state.change.judged, identity(problem))))
        # Where the answer is the one from before the change, the tester may only have misused the project.
        unchanged = {it.identity for it in self._before().disputes}
        for it in (it for it in state.report.disputes if it.ruling is None):
            exchange = "\n".join([*it.before[-4:], it.exchange or f"{it.sent} -> {it.given}"])
            if it.identity not in unchanged or self.complete(Replacement(run, exchange=exchange)):
                break
            run.journal.record(Settled(dispute=it.model_copy(update={"ruling": "overruled"})))
            return state.with_ruling(it, "overruled")
        return super().settle(state)

    def _test_of(self, problem: Problem) -> str:
        path = regressions.failing_test_file(problem)
        outline = Outline({path: self.run.workspace.read(path) or ""} if path else {}, problem.title)
        return "".join(it.text for it in outline.ranked()[:1])

    def reviewer(self, state: State, sentences: Sequence[str]) -> Reviewer | None:
        """It reads the parts that were edited."""
        old, texts = self._past.texts(), self.run.workspace.texts()
        paths = [it for it in self._past.changed() if it in texts and not is_test(it)]
        kept = {(path, it.text) for path in paths for it in places_in(path, old.get(path, ""))}
        files = by_file(it for path in paths for it in places_in(path, texts[path]) if (path, it.text) not in kept)
        return Reviewer(self.run, files, sentences) if files else None

    # The end.

    def deliver(self) -> Report:
        run, progress = self.run, self.state.change
        if progress.wish == "question":
            if not progress.answer:
                raise SetupError("The model gave no answer to the question. Ask again, or choose another model.")
            shutil.rmtree(run.workspace.root)
            message = "This is a model's answer from the code. Nothing was run or changed."
            return Report(
                answer=progress.answer, problems=[Problem(check="answer", severity="unverified", message=message)]
            )
        report, asked = Report(), self._asked(self.state)
        try:
            for _ in range(_MOST_CATCH_UPS):
                folder.catch_up(run)
                report, state = self._concluded(), self.state
                if report.errors or folder.apply(
                    run, record.files_with(run, state, asked, self._acceptance(state), report)
                ):
                    break
            else:
                raise folder.NotApplied(f"{run.output} kept changing while the change was checked.")
        except folder.NotApplied as refusal:
            report = report.with_problems([Problem(check="apply", message=str(refusal))])
        if not report.errors:
            shutil.rmtree(run.workspace.root)
        quotes = proof.quotes_of(asked)
        evidence = [it for it in report.evidence if it.quote in quotes or it.outcome == "failed"]
        return report.model_copy(update={"evidence": evidence})

    def _concluded(self) -> Report:
        run, report, progress = self.run, self.conclude(), self.state.change
        if any(it.check == "time" for it in report.problems):  # what was not checked is not applied
            return Report(problems=[it.model_copy(update={"severity": "error"}) for it in report.problems])
        report = report.with_problems(list(regressions.notes_on_replaced(run, self._past, progress)))
        return held_strictly(report) if run.settings.strict else report

    # The spec, and the project as the roles see it.

    def spec_of(self, state: State) -> Spec:
        asked, acceptance = self._asked(state), read_acceptance(self._acceptance(state))
        examples = record.after(acceptance.shown, () if state.acceptance else asked.examples)
        own = {"examples": tuple(examples), "proposals": tuple(state.proposals)}
        return asked.accepting(acceptance).model_copy(update=own)

    def _asked(self, state: State) -> Spec:
        """The request alone. Every prompt starts with `numbered`, so that is where the README goes."""
        spec = _parsed("\n\n".join([self.run.journal.started.description, *state.comments]))
        spec = spec.with_reading(state.reading) if state.reading else spec
        return spec.model_copy(update={"numbered": render("project", readme=self._readme, request=spec.numbered)})

    def _acceptance(self, state: State) -> str:
        return record.without_replaced(state.acceptance or self._past.acceptance, state.change)

    def _outline(self, state: State, about: str = "", texts: dict[str, str] | None = None) -> Outline:
        about = " ".join([self._asked(state).text, *state.change.leads, about])
        return Outline(self.run.workspace.texts() if texts is None else texts, about)

    def users_scenarios(self) -> str:
        return ""

    def scaffolded(self, plan: Plan) -> list[str]:
        return []

    def undrafted(self, plan: Plan) -> list[str]:
        return list(self.state.change.pending)


_parsed = lru_cache(maxsize=4)(Spec.parse)
