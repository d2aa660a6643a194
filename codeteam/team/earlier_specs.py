"""What a changed project must still do: earlier descriptions hold, unless the change overrides them."""

import re
from dataclasses import replace

from codeteam.plan import Plan
from codeteam.report import Check, Problem, Report
from codeteam.run import Run
from codeteam.spec import Endpoint, Spec, find_named
from codeteam.store.journal import Finished, Journal, Planned, Undone, all_runs

_RETIRES = (
    r"\b(?:remove|drop|(?-i:[Dd]elete)|rename|replace|move|instead of|elimina|quita|borra|renombra|reemplaza|mueve"
    r"|en (?:vez|lugar) de)\w*\b[^/\n.;]{0,30}"
)


def before_change(run: Run) -> Spec:
    """The descriptions of the runs that made and changed this folder, as one."""
    history: list[Journal] = []
    for journal in all_runs(output=run.output):
        finished = journal.last(Finished)
        if journal.folder != run.journal.folder and finished and journal.saved("after") and not journal.last(Undone):
            history = [*history, journal] if journal.started.change else [journal]
    spec = Spec()
    for journal in history:
        planned = journal.last(Planned)
        spec = _merged(spec, Spec.parse(journal.started.description), planned.plan if planned else Plan())
    return spec


def after_change(run: Run, plan: Plan) -> Spec:
    return _merged(before_change(run), run.spec, plan)


def overridable(run: Run) -> list[str]:
    """The earlier commands that the architect may give up. None, if the change only adds."""
    if not run.spec.alters_behaviour:
        return []
    commands = [example.command for example in before_change(run).examples if example.output]
    shapes = {len(example.command.split()) for example in run.spec.examples}
    if shapes and run.model("architect").is_small:
        # It gives up whatever it is offered. An example with a further argument shows a new use, beside the old one.
        return [command for command in commands if len(command.split()) in shapes]
    return commands


def without_old_problems(report: Report, before: Report | None, change: Spec, edited: list[str]) -> Report:
    """Errors that were there before become warnings, unless the change sets out to fix something."""
    old = {_identity(problem) for problem in before.errors} if before and not change.asks_for_a_fix else set()
    problems = [
        problem.model_copy(update={"severity": "warning", "message": f"Already there: {problem.message}"})
        if problem.severity == "error" and _identity(problem) in old
        else problem
        for problem in report.problems
        if problem.check != "dependencies"  # the project's own were never the request's to ask for
        or problem.file in edited
    ]
    shown = report.model_copy(update={"problems": problems})
    is_cut_short = not report.was_run or any(it.severity == "unverified" for it in report.problems)
    if not report.was_run:
        shown.checks = [*report.checks, Check(name="run", outcome="skipped")]
    if report.errors and not shown.errors and is_cut_short:
        reason = "Problems that were already there keep the changed project from being run in full"
        shown.problems.append(Problem(check="change", severity="unverified", message=reason))
    return shown


def _merged(old: Spec, new: Spec, plan: Plan) -> Spec:
    gone = [file.path for file in plan.files if file.action == "delete"]
    files = [
        *(name for name in old.files if not find_named(name, gone)),
        *(n for n in new.files if find_named(n, plan.paths)),
    ]
    restated = {example.command for example in new.examples}
    kept = [example for example in old.examples if example.command not in {*restated, *plan.overrides}]
    endpoints = dict.fromkeys([*old.endpoints, *new.endpoints])
    return replace(
        new,
        text=f"{old.text}\n\n{new.text}".strip(),
        prose=f"{old.prose}\n\n{new.prose}".strip(),
        files=tuple(dict.fromkeys(files)),
        endpoints=tuple(endpoint for endpoint in endpoints if not _is_retired(endpoint, new)),
        examples=(*kept, *new.examples),
        language=old.language or new.language,
        page=None,  # a change may alter any label, so the page is only loaded, and held to its acceptance.toml
        sam=old.sam or new.sam,
        wants_tests=old.wants_tests or new.wants_tests,
        services=tuple(dict.fromkeys([*old.services, *new.services])),
        port=new.port or old.port,
    )


def _is_retired(endpoint: Endpoint, change: Spec) -> bool:
    path = re.sub(r"\\\{\w+\\\}", lambda _: r"[:{<][^/\s]+", re.escape(endpoint.path))
    for match in re.finditer(rf"({_RETIRES}){path}(?![\w/])", change.text, re.I):
        methods = re.findall(r"GET|POST|PUT|PATCH|DELETE", match[1])
        is_place = (
            re.search(r"\b(?:from|in|of|to|on|de|en|a)\W+(?:[A-Z]+\W+)?$", match[1]) and "instead" not in match[1]
        )
        if not is_place and (not methods or not endpoint.methods or set(methods) & set(endpoint.methods)):
            return True
    return False


def _identity(problem: Problem) -> tuple[str, str | None, str]:
    """Without line numbers, which an edit above moves."""
    return problem.check, problem.file, re.sub(r"(?:line |:)\d+", "", problem.message)
