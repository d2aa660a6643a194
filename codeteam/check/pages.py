"""Loads a project's page in a browser, tries what is there, and plays the scenarios that are about it."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from codeteam.check.browser import PYTHON, Browser
from codeteam.check.context import Context
from codeteam.check.judging import Played, judge
from codeteam.check.page_errors import PageErrors, needs_the_internet
from codeteam.check.runner import Exchange, NotStarted, Runner
from codeteam.check.scenarios import runner_for, scenarios_of
from codeteam.check.start import server_entry, start_failure
from codeteam.report import Problem
from codeteam.scenario import Action, Scenario
from codeteam.stacks.failures import unverified
from codeteam.stacks.page.site import Site, find_site
from codeteam.tools import ToolMissing

_EXPLORING = Scenario(
    name="what is there", shows="probe", checks=[Action(open="/"), Action(explore=True), Action(reload=True)]
)


@dataclass
class PageResult:
    played: list[Played]
    command: str = ""  # that shows the page
    screenshot: bytes = b""


def try_page(context: Context) -> PageResult | None:
    """None for a project with no page."""
    project = context.project
    scenarios = [it for it in scenarios_of(project.spec) if it.is_on_a_page]
    server = server_entry(context) if any(entry.server for entry in context.entries) else None
    site = find_site(project, (server.file, server.command) if server else None, bool(context.entries))
    if not site:
        is_built = any(re.search(r"(?:^|/)vite\.config\.", path) for path in project.paths)
        problem = unverified("page", "The page", "no index.html or development server was found that shows it alone")
        return (
            PageResult([Played(_EXPLORING, problem)]) if project.spec.kind == "page" or scenarios or is_built else None
        )
    try:
        played = list(_play(context, site, scenarios))
    except ToolMissing as lack:
        return PageResult([Played(_EXPLORING, Problem(check="page", severity="unverified", message=str(lack)))])
    finally:
        context.scratch.reset()
    if played and not played[0].problem:
        played[0] = replace(played[0], problem=_never_answered(site, played))
    shots = [it.view.screenshot for one in played for it in one.exchanges if it.view and it.view.screenshot]
    return PageResult(played, site.command, base64.b64decode(shots[-1]) if shots else b"") if played else None


def _play(context: Context, site: Site, scenarios: list[Scenario]) -> Iterator[Played]:
    scratch, spec = context.scratch, context.project.spec
    command = site.command if site.has_data or site.is_compiled else site.served_by(PYTHON)
    every = [_EXPLORING, *scenarios]
    with runner_for(context) as runner:
        try:
            if site.has_data and not (spec.kind == "page" or scenarios or _shows_html(runner, command)):
                return
            runner.browser = Browser(scratch.toolbox)
            scratch.readable += [it for it in runner.browser.readable if it not in scratch.readable]
            # Only a server's own data calls for a restart.
            for batch in [[it] for it in every] if site.has_data else [every]:
                runner.stop()
                scratch.reset()
                errors = PageErrors(context, site, runner.start(command))
                exchanges = runner.play([_on(site, step) for it in batch for step in it.checks])
                for scenario in batch:
                    if not (own := list(islice(exchanges, len(scenario.checks)))):
                        return
                    yield (played := _judge(errors, scenario, own))
                    if played.problem and played.problem.severity != "warning" and scenario is _EXPLORING:
                        return
        except NotStarted as failure:
            yield Played(_EXPLORING, start_failure(context, "page", site.command, site.program, failure.server))


def _shows_html(runner: Runner, command: str) -> bool:
    return "<html" in (answer := runner.start(command).request("GET", "/")).body.lower() and answer.status == 200


def _on(site: Site, step: Action) -> Action:
    return step.model_copy(update={"open": site.path}) if step.open == "/" else step


def _judge(errors: PageErrors, scenario: Scenario, exchanges: Sequence[Exchange]) -> Played:
    context, site, done = errors.context, errors.site, []
    for exchange in exchanges:
        view = exchange.view
        done += [f"press {it}" for it in view.done[-3:]] if view and exchange.action.explore else [exchange.sent]
        after = f"After {', '.join(done[1:][-6:])}" if done[1:] else "On loading"
        if view and (problem := errors.find(view, after, context.scratch.clean(exchange.logged))):
            return Played(scenario, problem, exchanges)
        if view and view.outside and exchange.fault and scenario.shows != "probe":
            return Played(scenario, needs_the_internet(view), exchanges)
    played = judge(context, scenario, exchanges, [], site.program)
    if not played.problem or played.problem.check != "scenarios":
        return played
    is_absent = any(it.view and it.view.obstacle and not it.action.beside for it in exchanges) and not site.is_compiled
    blame = errors.blaming(site.html if is_absent else None, "")
    return replace(played, problem=played.problem.model_copy(update={"file": blame.file, "suspects": blame.suspects}))


def _never_answered(site: Site, played: list[Played]) -> Problem | None:
    """A server may refuse what was typed. A request of the page's that it refuses every time is another matter."""
    steps = [(it.action, it.view) for one in played for it in one.exchanges if it.view]
    answered = {re.sub(r"\d+", "", request) for _, view in steps for request in view.answered}
    for action, view in steps if site.has_data else ():
        for request, _, status in (it.partition(" -> ") for it in view.refused):
            if re.sub(r"\d+", "", request) not in answered and status in ("400", "404", "405", "415", "422"):
                is_sure = action.open or status in ("405", "415")
                return Problem(
                    check="page",
                    severity="error" if is_sure else "unverified",
                    file=next(iter(site.scripts), site.html),
                    message=f"The page sends {request}, and its server never accepts that: it answers {status}.",
                    suspects=[site.program or site.html],
                    is_repairable=True,
                )
    return None
