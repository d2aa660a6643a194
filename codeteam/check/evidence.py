"""Each requirement, in the user's words, with what the check showed of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codeteam.report import Evidence, Outcome, Problem, Report
from codeteam.spec import Spec

SET_UP = "Set-up: the project was built and started."


@dataclass(frozen=True)
class Observation:
    """What one example or scenario showed of the words that it stands for."""

    quote: str
    outcome: Outcome
    detail: str = ""  # what was sent and what came back, or why it says nothing
    is_proof: bool = False  # that the project does some of its work
    is_proposed: bool = False  # by the tester, whose later scenario for a sentence takes the place of an earlier one


def find_evidence(spec: Spec, observations: Sequence[Observation], report: Report) -> list[Evidence]:
    """Chat is no requirement, and only set-up passes without a scenario."""
    has_run = report.was_run and not report.errors
    evidence = {}
    for number, sentence in enumerate([*spec.sentences, *spec.assumptions], 1):
        found = _conclusion(sentence, observations)
        if number in spec.set_up and not found.detail and has_run:
            found = Evidence(quote=sentence, outcome="passed", detail=SET_UP)
        if number not in spec.asides:
            evidence[sentence] = found
    shown = [f"$ {example.command}" for example in spec.examples if example.output]
    untried = () if spec.text else spec.acceptance.not_tried
    for quote in filter(None, [*shown, *(it.quote for it in observations), *untried]):
        evidence.setdefault(quote, _conclusion(quote, observations))
    return list(evidence.values())


def doubts(spec: Spec, observations: Sequence[Observation], report: Report) -> Iterator[Problem]:
    """Where a model has read the description, having run without a fault is not enough for `verified`."""
    outcomes = {it.quote: it.outcome for it in report.evidence}
    if count := sum(outcomes[sentence] != "passed" for sentence in spec.behaviours):
        message = f"{count} of the {len(spec.behaviours)} stated behaviours {'is' if count == 1 else 'are'} not shown."
        yield Problem(check="requirements", severity="unverified", message=message)
    elif not any(it.is_proof for it in observations):
        message = "It runs, but nothing checks its answers. Add an example with its output to the description."
        yield Problem(check="answers", severity="unverified", message=message)


def held_strictly(report: Report) -> Report:
    if not (count := sum(it.outcome == "not tried" for it in report.evidence)) or report.errors:
        return report
    message = f"--strict is given, and {count} of the requirements {'was' if count == 1 else 'were'} not tried."
    return report.with_problems([Problem(check="strict", severity="unverified", message=message)])


def _conclusion(quote: str, observations: Sequence[Observation]) -> Evidence:
    own = [it for it in observations if it.quote == quote]
    proposed = [it for it in own if it.is_proposed]
    counted = [it for it in own if not it.is_proposed or it.outcome == "failed"] + proposed[-1:]
    telling = max(counted, key=lambda it: ("not tried", "passed", "failed").index(it.outcome), default=None)
    telling = telling or Observation(quote, "not tried")
    return Evidence(quote=quote, outcome=telling.outcome, detail=telling.detail)
