"""All the scenarios of a spec."""

from collections.abc import Iterator

from codeteam.scenario import Scenario
from codeteam.spec import Spec
from codeteam.spec.api_scenarios import api_scenarios
from codeteam.spec.application import Application
from codeteam.spec.calls import call_scenarios
from codeteam.spec.command_scenarios import command_scenarios
from codeteam.spec.page_scenarios import page_scenarios
from codeteam.spec.routes import find_operations
from codeteam.spec.shown_commands import shown_scenarios, watcher_scenarios
from codeteam.spec.storage import read_storage


def scenarios_of(spec: Spec) -> list[Scenario]:
    """Those of acceptance.toml come first, and hide any of the same name."""
    written = {it.name for it in spec.acceptance.scenarios}
    derived: dict[str, Scenario] = {}
    for scenario in () if spec.acceptance.is_all else _derived(spec):
        name, count = scenario.name, 1
        while name in derived and derived[name].checks != scenario.checks:
            name = f"{scenario.name} ({(count := count + 1)})"
        derived[name] = scenario.model_copy(update={"name": name})
    return [*spec.acceptance.scenarios, *(it for name, it in derived.items() if name not in written)]


def _derived(spec: Spec) -> Iterator[Scenario]:
    application, behaviour = spec.application, spec.behaviour
    if application:
        yield from api_scenarios(application) if spec.wants_server else command_scenarios(application)
    elif spec.wants_server and not spec.needs_credentials:
        exact = [endpoint for endpoint in spec.endpoints if endpoint.methods]
        constant = [it for it in find_operations(exact, spec.clauses) if it.kind == "constant"]
        yield from api_scenarios(Application(operations=constant, is_foreign=True))
    if spec.page:
        yield from page_scenarios(spec.main_use, spec.page_uses, spec.clauses)
    if spec.page or spec.endpoints or spec.sam or spec.services or behaviour.names_web_framework or spec.port:
        return
    yield from watcher_scenarios(spec.clauses)
    if not (behaviour.is_interactive or behaviour.never_ends):
        read_storage(stored := Application(), spec.clauses)
        shown = shown_scenarios(spec.clauses, stored.storage_quote)
        # Of a program that may run for long, only a command that is said to print something is sure to end.
        yield from (it for it in shown if it.shows == "result" or not behaviour.may_not_end)
    if behaviour.is_library and spec.language in ("python", "javascript", None):
        yield from call_scenarios(spec.prose, spec.clauses)
