"""The two things that a run can be for: a new project, or a change to the user's folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from codeteam.check import is_test, scaffold_paths
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.search import changes
from codeteam.search.acceptance import acceptance_text, edited_since_delivery, warning_of_old_scenarios
from codeteam.search.checking import check, mend, written_paths
from codeteam.search.proof import with_proof
from codeteam.search.readme import write_readme
from codeteam.search.recombination import best_recombination
from codeteam.spec import find_named
from codeteam.spec.acceptance import FILE as ACCEPTANCE
from codeteam.store.journal import Planned, Saved
from codeteam.store.workspace import changed_paths
from codeteam.team import earlier_specs, excerpts
from codeteam.team.architect import Architect, complete_plan
from codeteam.team.assignment import Assignment
from codeteam.team.change_architect import ChangeArchitect, complete_change
from codeteam.team.part_chooser import PartChooser


def goal_of(run: Run) -> "NewProject | Change":
    return Change(run) if run.journal.started.change else NewProject(run)


@dataclass
class NewProject:
    run: Run
    starts_empty: ClassVar[bool] = True

    def begin(self) -> None:
        pass

    def edited_scenarios(self) -> str:
        return edited_since_delivery(self.run)

    def architect(self, earlier: Plan | None, comment: str) -> Assignment[Plan]:
        return Architect(self.run, earlier, comment)

    def completed(self, plan: Plan) -> Plan:
        return complete_plan(plan, self.run.spec)

    def clear(self) -> None:
        """What was written for an earlier plan goes. The journal keeps its best state."""
        for path in filter(self.run.workspace.exists, written_paths(self.run.journal.events)):
            self.run.delete(path)

    def scaffolded(self, plan: Plan) -> list[str]:
        return [*scaffold_paths(self.run.spec, plan), *plan.boilerplate]

    def undrafted(self, plan: Plan) -> list[str]:
        scaffolded = self.scaffolded(plan)
        return [path for path in plan.paths if path not in scaffolded and not self.run.workspace.exists(path)]

    def overlooked(self) -> list[str]:
        return []

    def outdated_tests(self) -> list[str]:
        return []

    def prepare(self, plan: Plan) -> None:
        pass

    def mend(self, plan: Plan) -> bool:
        return mend(self.run, plan, scaffold=True)

    def salvage(self, plan: Plan, report: Report, rewritten: Iterable[str]) -> Report:
        """Looks for a better state among those that need no model."""
        paths = list(rewritten)
        return best_recombination(self.run, plan, paths[0], report) if len(paths) == 1 else report

    def deliver(self, report: Report) -> Report:
        run = self.run
        if ours := written_paths(run.journal.events):
            write_readme(run, report)
        if ours and not edited_since_delivery(run):
            run.workspace.write(ACCEPTANCE, acceptance_text(run.spec, report))
            ours.append(ACCEPTANCE)
        files = run.workspace.snapshot(run.journal.store)
        run.journal.record(
            Saved(label="after", files={path: files[path] for path in files if path in (*ours, "README.md")})
        )
        return report


@dataclass
class Change:
    run: Run
    starts_empty: ClassVar[bool] = False

    def begin(self) -> None:
        changes.begin(self.run)

    def edited_scenarios(self) -> str:
        return ""

    def architect(self, earlier: Plan | None, comment: str) -> Assignment[Plan]:
        run = self.run
        is_about_files = comment or run.spec.files or run.spec.change.keeps_behaviour
        if run.model("architect").is_small and not is_about_files and excerpts.likeliest(run):
            return PartChooser(run, earlier)
        return ChangeArchitect(run, earlier, comment)

    def completed(self, plan: Plan) -> Plan:
        return complete_change(plan, self.run)

    def clear(self) -> None:
        self.run.workspace.restore(self.run.original, self.run.journal.store, written_paths(self.run.journal.events))

    def scaffolded(self, plan: Plan) -> list[str]:
        return []

    def undrafted(self, plan: Plan) -> list[str]:
        workspace, original = self.run.workspace, self.run.original
        # A file may come back to what it was. To draft it again would loop, outside the limit on repairs.
        written = self.run.written
        untouched = [path for path in plan.paths if path not in written and workspace.state(path) == original.get(path)]
        return [path for path in plan.paths if path in untouched or not workspace.exists(path)]

    def overlooked(self) -> list[str]:
        existing = self.run.workspace.files()
        return [path for name in self.run.spec.files if (path := find_named(name, existing))]

    def outdated_tests(self) -> list[str]:
        spec = self.run.spec
        return list(filter(is_test, self.run.original)) * (spec.alters_behaviour and not spec.change.keeps_behaviour)

    def prepare(self, plan: Plan) -> None:
        run = self.run
        run.checker.spec = warning_of_old_scenarios(earlier_specs.after_change(run, plan), run)
        for file in plan.files:
            if file.action == "delete" and run.workspace.exists(file.path):
                run.delete(file.path)

    def mend(self, plan: Plan) -> bool:
        return mend(self.run, plan, only=plan.paths)

    def salvage(self, plan: Plan, report: Report, rewritten: Iterable[str]) -> Report:
        """Takes back the edits to files that the request does not name, if everything then passes.

        Only the request's own examples can show that what is left still makes the change.
        """
        run, store = self.run, self.run.journal.store
        named = {find_named(name, plan.paths) for name in run.spec.files} - {None}
        if not named or not any(example.output for example in run.spec.examples):
            return report
        edited = run.workspace.snapshot(store)
        modified = {file.path for file in plan.files if file.action == "modify"}
        if not (unasked := [path for path in changed_paths(run.original, edited) if path in modified - named]):
            return report
        run.note(f"Trying the change without the edits to {', '.join(unasked)}")
        run.workspace.restore(run.original, store, unasked)
        if (without := check(run, plan)).status == "verified":
            message = "It is left as it was: the checks fail with the planned edit, and pass without it"
            warnings = [Problem(check="change", severity="warning", file=path, message=message) for path in unasked]
            return without.model_copy(update={"problems": [*without.problems, *warnings]})
        run.workspace.restore(edited, store, unasked)
        return report

    def deliver(self, report: Report) -> Report:
        planned = self.run.journal.last(Planned)
        report = with_proof(self.run, planned.plan if planned else Plan(), report)
        return report if report.errors else changes.apply(self.run, report)
