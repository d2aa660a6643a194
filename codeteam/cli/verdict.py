"""A report as a person reads it: first what to trust and what not, then why."""

from collections import Counter
from textwrap import shorten
from typing import get_args

from rich.console import Console

from codeteam.check.evidence import SET_UP
from codeteam.cli.terminal import STYLES, plain, say, show_problem
from codeteam.report import Evidence, Outcome, Report
from codeteam.spec import Spec
from codeteam.team.prompting import as_line


def show_report(report: Report, spec: Spec, headline: str, to: Console) -> None:
    """`headline` follows the status."""
    to.print(plain(report.status, f"bold {STYLES[report.status]}") + plain(f": {headline}"))
    if counts := Counter(it.outcome for it in report.evidence):
        say(f"Requirements: {', '.join(f'{counts[outcome]} {outcome}' for outcome in get_args(Outcome))}", to=to)
    shown = [it for it in report.evidence if it.outcome == "passed" and it.detail != SET_UP]
    _show_evidence("Do not rely on:", [it for it in report.evidence if it.outcome != "passed"], spec, to)
    _show_evidence("Shown to work:", shown, spec, to)
    written = {(it.method, it.shape) for it in spec.written_routes}
    if assumed := [it for it in spec.interface if (route := it.route) and (route.method, route.shape) not in written]:
        say("\nAssumed routes:", "bold", to)
        say("\n".join(f"  {as_line(it)}" for it in assumed), to=to)
    say(to=to)
    passed = [f"{it.name} ({it.detail})" if it.detail else it.name for it in report.checks if it.outcome == "passed"]
    if passed:
        to.print(plain("  passed ", "green") + plain(", ".join(passed)))
    for problem in report.problems:
        show_problem(problem, to)


def _show_evidence(title: str, evidence: list[Evidence], spec: Spec, to: Console) -> None:
    if evidence:
        say(f"\n{title}", "bold", to)
    for it in evidence:
        quote = shorten("Assumed: " * (it.quote in spec.assumptions) + it.quote, 300, placeholder="...")
        to.print(plain(f"  {it.outcome:10}", STYLES[it.outcome]) + plain(quote))
        if it.detail and it.outcome != "failed":  # a failure is among the problems
            say(f"            {shorten(it.detail, 160, placeholder='...')}", "dim", to)
