"""Loads a project's page in a browser, tries what is there, and plays the scenarios that are about it."""

import base64
import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from codeteam.check.browser import PYTHON, Browser
from codeteam.check.context import Context
from codeteam.check.evidence import Observation
from codeteam.check.page_errors import PageErrors, needs_the_internet
from codeteam.check.runner import Exchange, NotStarted, Runner
from codeteam.check.scenarios import Played, runner_for
from codeteam.check.start import server_command, start_failure
from codeteam.report import Problem
from codeteam.scenario import Action, Scenario
from codeteam.spec.page_words import is_in_the_markup, promised_words
from codeteam.spec.scenarios import scenarios_of
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.node.package import packages_of
from codeteam.stacks.page.site import Site, find_site
from codeteam.stacks.stack import StageResult
from codeteam.tools import ToolMissing

_EXPLORING = Scenario(
    name="what is there", shows="probe", checks=[Action(open="/"), Action(explore=True), Action(reload=True)]
)


@dataclass
class PageResult:
    step: StageResult
    observations: list[Observation] = field(default_factory=list)
    screenshot: bytes = b""


def try_page(context: Context) -> PageResult | None:
    """None for a project with no page."""
    spec = context.project.spec
    scenarios = [it for it in scenarios_of(spec) if it.is_on_a_page]
    server = next((entry for entry in context.entries if entry.server), None)
    served = (server.file, server_command(context, server)) if server else None
    site = find_site(context.project, served, bool(context.entries))
    if not site:
        is_built = any(package.is_vite for package in packages_of(context.project))
        problem = unverified("page", "The page", "no index.html or development server was found that shows it alone")
        return PageResult(StageResult([problem], name="page")) if spec.page or scenarios or is_built else None
    try:
        played = list(_play(context, site, scenarios))
    except ToolMissing as lack:
        return PageResult(StageResult([Problem(check="page", severity="unverified", message=str(lack))], name="page"))
    finally:
        context.scratch.reset()
    if not played:
        return None
    stated = [it for it in played if it.scenario.is_stated]
    step = StageResult([it.problem for it in played if it.problem], site.command, name="page")
    step.problems += _broken_promises(context, site)
    step.passed = sum(not it.problem for it in played)
    if stated:
        step.detail = f"{sum(not it.problem for it in stated)} of {len(stated)} scenarios, in a browser"
    elif not step.problems:
        step.detail = "it loads in a browser, and its buttons throw no error"
    shots = [it.view.screenshot for one in played for it in one.exchanges if it.view and it.view.screenshot]
    observations = [it.observation for it in played if it.scenario is not _EXPLORING]
    return PageResult(step, observations, base64.b64decode(shots[-1]) if shots else b"")


def _play(context: Context, site: Site, scenarios: list[Scenario]) -> Iterator[Played]:
    scratch, spec = context.scratch, context.project.spec
    command = site.command if site.has_data or site.is_compiled else site.served_by(PYTHON)
    # The first scenario goes last, as the screenshot is of the end. Only a server's own data calls for a restart.
    every = [_EXPLORING, *scenarios[1:], *scenarios[:1]]
    with runner_for(context) as runner:
        try:
            if site.has_data and not (spec.page or scenarios or _shows_html(runner, command)):
                return
            runner.browser = Browser(scratch.toolbox)
            scratch.readable += [it for it in runner.browser.readable if it not in scratch.readable]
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


def _broken_promises(context: Context, site: Site) -> Iterator[Problem]:
    """A label or a message that is in no file. Steps could not tell, since it may show only at some point."""
    spec = context.project.spec
    texts = (text for path, text in context.project.texts.items() if not path.endswith((".md", ".toml", ".txt")))
    code = " ".join(html.unescape(" ".join(texts)).lower().split())
    for words, sentence in promised_words(spec.clauses).items() if spec.page else ():
        if words.lower() not in code:
            files = [*site.scripts[:1], site.html]
            files = files[::-1] if is_in_the_markup(words, sentence) and not site.is_compiled else files
            message = f'"{words}" is nowhere in the page. The description says: "{sentence[:300]}"'
            yield Problem(check="page", file=files[0], message=message, suspects=files[1:])


def _shows_html(runner: Runner, command: str) -> bool:
    return "<html" in (answer := runner.start(command).request("GET", "/")).body.lower() and answer.status == 200


def _on(site: Site, step: Action) -> Action:
    return step.model_copy(update={"open": site.path}) if step.open == "/" else step


def _judge(errors: PageErrors, scenario: Scenario, exchanges: Sequence[Exchange]) -> Played:
    clean, done, is_guess, refused = errors.context.scratch.clean, [], False, []
    for exchange in exchanges:
        view = exchange.view
        done += [f"press {it}" for it in view.done[-3:]] if view and exchange.action.explore else [exchange.sent]
        after = f"After {', '.join(done[1:][-6:])}" if done[1:] else "On loading"
        if view and (problem := errors.find(view, after, clean(exchange.logged))):
            return Played(scenario, problem, tuple(exchanges))
        is_guess |= bool(view and view.is_guess)
        refused += view.refused if view else []
        if scenario.shows != "probe" and (fault := exchange.fault):
            message = f"{after}: {clean(fault)}" + "".join(f". It sent {it}" for it in refused[-1:])
            message += f'. The description says: "{scenario.quote[:300]}"' * bool(scenario.quote)
            is_absent = view and view.obstacle and not (exchange.action.beside or errors.site.is_compiled)
            problem = errors.blaming(errors.site.html if is_absent else None, message)
            if view and view.outside:
                problem = needs_the_internet(view)
            elif is_guess or scenario.shows == "guess":
                problem = problem.model_copy(update={"severity": "warning"})
            return Played(scenario, problem, tuple(exchanges))
    shown = ", ".join(exchanges[-1].action.see) or excerpt(" ".join(exchanges[-1].text.split()))
    return Played(scenario, None, tuple(exchanges), f"{', '.join(done[1:][-6:])} -> {shown}")
