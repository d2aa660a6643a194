"""What shows that a change works: something of the request's that failed before it, and passes now."""

from collections.abc import Callable, Iterator

from codeteam.check.evidence import SET_UP
from codeteam.report import Evidence, Problem, Report
from codeteam.spec import Spec
from codeteam.team.changes.progress import Progress

_PASSED_BEFORE = "Its scenario passed before the change too, so it shows nothing."
_NOT_RUN = "The project could not be run, so nothing shows that the change works. Read the diff."
_NO_PROOF = "Nothing failed before the change and passes after it. Read the diff, or give an example with its output."


def quotes_of(asked: Spec) -> list[str]:
    return [*asked.sentences, *(f"$ {it.command}" for it in asked.examples if it.output)]


def passed_in(report: Report, asked: Spec) -> set[str]:
    passed = {it.quote for it in report.evidence if it.outcome == "passed" and it.detail != SET_UP}
    return passed.intersection(quotes_of(asked))


def with_proof(report: Report, asked: Spec, progress: Progress, before: Callable[[], Report]) -> Report:
    """`before` checks the project as it was against the same spec, and `asked` is the request alone."""
    passed = passed_in(report, asked)
    held = passed & passed_in(before(), asked) if passed else set()
    is_repaired = progress.wish == "repair" and report.was_run and not progress.open_tests and bool(before().errors)
    is_proven = bool(passed - held) or is_repaired

    def weighed(it: Evidence) -> Evidence:
        if it.quote in held and it.quote in progress.new:
            return Evidence(quote=it.quote, outcome="not tried", detail=_PASSED_BEFORE)
        # That the project still runs says nothing of a rename.
        return Evidence(quote=it.quote, outcome="not tried") if it.detail == SET_UP else it

    evidence = [weighed(it) for it in report.evidence]
    problems = [it for it in report.problems if it.check not in ("requirements", "answers")]
    problems += _doubts(asked, evidence, is_proven, report.was_run) if not report.errors else ()
    return report.model_copy(update={"evidence": evidence, "problems": problems})


def _doubts(asked: Spec, evidence: list[Evidence], is_proven: bool, was_run: bool) -> Iterator[Problem]:
    passed = {it.quote for it in evidence if it.outcome == "passed"}
    stated = [*(asked.behaviours if asked.kind else ()), *quotes_of(asked)[len(asked.sentences) :]]
    if not is_proven:
        yield Problem(check="proof", severity="unverified", message=_NO_PROOF if was_run else _NOT_RUN)
    elif count := sum(it not in passed for it in stated):
        message = f"{count} of the {len(stated)} stated behaviours {'is' if count == 1 else 'are'} not shown."
        yield Problem(check="requirements", severity="unverified", message=message)
