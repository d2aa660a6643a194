"""Each requirement, in the user's words, with what the check showed of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codeteam.report import Evidence, Outcome, Problem, Report
from codeteam.spec import Spec
from codeteam.spec.clauses import Clause
from codeteam.spec.commands import exit_code_in
from codeteam.spec.requirements import is_about_set_up, is_only_routes, open_sentences, requirements


@dataclass(frozen=True)
class Observation:
    """What one example, scenario or request showed of the words that it stands for."""

    quote: str
    outcome: Outcome
    detail: str = ""  # what was sent and what came back, or why it says nothing
    statuses: frozenset[int] = frozenset()
    route: str = ""  # of a request that only shows whether the route is there
    is_proof: bool = False  # that the project does some of its work
    is_doubt: bool = False  # a guess that did not hold


def find_evidence(spec: Spec, observations: Sequence[Observation], report: Report) -> list[Evidence]:
    clauses = requirements(spec)
    unsettled = open_sentences(spec)
    evidence = [_weigh(it, spec, observations, report, it is clauses[0], unsettled.get(it.text)) for it in clauses]
    # Examples, and the scenarios of an acceptance.toml that no description explains.
    others = [it for it in observations if it.quote and not any(clause.text in it.quote for clause in clauses)]
    quotes = [*(f"$ {example.command}" for example in spec.examples if example.output), *(it.quote for it in others)]
    for quote in dict.fromkeys(quotes):
        evidence.append(_conclusion(quote, [it for it in others if it.quote == quote]))
    unread = [*spec.unread_examples, *(() if clauses else spec.acceptance.not_tried)]
    return [*evidence, *(Evidence(quote=quote, outcome="not tried") for quote in unread)]


def held_strictly(report: Report) -> Report:
    if not (count := sum(it.outcome == "not tried" for it in report.evidence)) or report.errors:
        return report
    message = f"--strict is given, and {count} of the requirements {'was' if count == 1 else 'were'} not tried."
    problem = Problem(check="strict", severity="unverified", message=message)
    return report.model_copy(update={"problems": [problem, *report.problems]})


def _weigh(
    clause: Clause,
    spec: Spec,
    observations: Sequence[Observation],
    report: Report,
    is_first: bool,
    reservation: str | None,
) -> Evidence:
    def evidence(outcome: Outcome, detail: str) -> Evidence:
        return Evidence(quote=clause.text, outcome=outcome, detail=detail)

    if fault := next(_faults(clause, spec, report), None):
        return evidence("failed", str(fault))
    own = [it for it in observations if clause.text in it.quote and not _is_incidental(clause, it)]
    own += [it for it in observations if it.outcome == "passed" and it.quote[:1] == "$" and _shows(it, clause)]
    routes = [
        it for it in observations if it.route in clause.routes and it.route.split()[-1].split("{")[0] in clause.text
    ]
    if failed := next((it for it in [*own, *routes] if it.outcome == "failed"), None):
        return evidence("failed", failed.detail)
    if reservation:
        return evidence("not tried", reservation)
    if (found := _conclusion(clause.text, own)).outcome == "passed":
        near = [it for it in observations if it.outcome == "passed" and (it in own or 404 in it.statuses)]
        unseen = set(clause.statuses) - {status for it in near for status in it.statuses}
        is_http = any(it.statuses for it in own)
        return evidence("not tried", f"Nothing brings about its {min(unseen)}.") if unseen and is_http else found
    if routes and is_only_routes(clause) and all(it.outcome == "passed" for it in routes):
        return evidence("passed", routes[0].detail)
    has_worked = any(it.is_proof for it in observations) and not report.errors
    if has_worked and not clause.routes and is_about_set_up(clause, spec, is_first):
        return evidence("passed", "It was built and run that way.")
    return evidence("not tried", found.detail or next((it.detail for it in routes), ""))


def _conclusion(quote: str, observations: Sequence[Observation]) -> Evidence:
    """A failure outweighs a doubt, and a doubt a pass. Of equals, the one about the fewest words is shown."""
    telling = max(
        observations,
        key=lambda it: (it.outcome == "failed", it.is_doubt, it.outcome == "passed", -len(it.quote)),
        default=None,
    )
    return Evidence(
        quote=quote, outcome=telling.outcome if telling else "not tried", detail=telling.detail if telling else ""
    )


def _is_incidental(clause: Clause, observation: Observation) -> bool:
    """A scenario for a route quotes all that follows the route, such as "Passwords must be hashed", and tries less."""
    is_remark = clause.routes and not clause.names_route and not clause.statuses
    return bool(is_remark and not re.search(r"\?\w+=", clause.text) and Clause(observation.quote).names_route)


def _shows(example: Observation, clause: Clause) -> bool:
    """Whether the example printed every message that the sentence quotes."""
    messages = re.findall(r"\"([^\"]{2,})\"", clause.text)
    # An example's exit code is not compared.
    return bool(messages) and not exit_code_in(clause.text) and all(message in example.detail for message in messages)


def _faults(clause: Clause, spec: Spec, report: Report) -> Iterator[Problem]:
    """Errors in what the sentence names: a file, the port, the tests."""
    for problem in report.errors:
        is_about_port = problem.check == "server" and spec.port and f"asks for {spec.port}" in problem.message
        if (
            (problem.check == "files" and problem.file and problem.file in clause.text)
            or (is_about_port and str(spec.port) in clause.text)
            or (
                problem.check == "tests"
                and spec.wants_tests
                and re.search(r"\b(?:py)?tests?\b|prueba", clause.text, re.I)
            )
        ):
            yield problem
