"""The one runner of scenarios: examples, probes, the spec's own and the benchmark's hidden checks."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Self

from codeteam.check.answers import clip, find_value, mismatch, parsed
from codeteam.check.browser import Browser, View
from codeteam.sandbox import Outcome, Response, Server
from codeteam.scenario import Action

_KEPT = re.compile(r"\{\{(\w+)\}\}")
_HOLD_JSON = ("send", "json", "holds", "absent", "rows")


class NotStarted(Exception):
    """The server ended, or listened on no port in time."""

    def __init__(self, server: Server) -> None:
        self.server = server


@dataclass(frozen=True)
class Exchange:
    """What a step sent, and what came back."""

    action: Action  # with the kept values filled in
    outcome: Outcome | None = None
    response: Response | None = None
    logged: str = ""  # by the server, meanwhile
    earlier: str | None = None  # the kept answer that this one must differ from
    view: View | None = None

    @property
    def sent(self) -> str:
        action = self.action
        if action.request:
            return action.request + ("" if action.send is None else f" {json.dumps(action.send, ensure_ascii=False)}")
        if action.run:
            return f"$ {action.run}" + (f"   (stdin: {action.stdin!r})" if action.stdin else "")
        if action.fill or action.press:
            act = f'type "{action.text}" in {action.fill}' if action.fill else f"press {action.press}"
            return act + f" beside {action.beside}" * bool(action.beside)
        if action.is_on_a_page:
            return f"open {action.open}" if action.open else "reload" if action.reload else "try what is there"
        return action.call or "restart"

    @property
    def text(self) -> str:
        """A command that is meant to fail may say so on either stream."""
        if self.outcome:
            return self.outcome.stdout if self.action.exit_code == 0 else self.outcome.output
        return self.response.body if self.response else self.view.text if self.view else ""

    @property
    def fault(self) -> str | None:
        if (view := self.view) and (view.errors or view.obstacle or view.is_frozen):
            return f"It throws {view.errors[0].message}" if view.errors else view.obstacle or "The page does not answer"
        fault = mismatch(self.action, self.text, self.outcome, self.response)
        return fault or (f"Expected a change, but got {clip(self.text)!r} again" if self.text == self.earlier else None)

    @property
    def is_excused(self) -> bool:
        """Whether the project may only have a fair interface other than the one that was guessed."""
        code = self.outcome.exit_code if self.outcome else self.response.status if self.response else None
        if code in self.action.excused:
            return True
        if not (self.action.excused and self.action.keep):
            return False
        return not mismatch(self.action.model_copy(update={"keep": {}}), self.text, self.outcome, self.response)


@dataclass
class Runner:
    """One copy of a project. `execute` takes a command, its stdin and a timeout; `serve` takes a command."""

    execute: Callable[[list[str], str, float], Outcome]
    serve: Callable[[str], AbstractContextManager[Server]]
    within: Callable[[float], float] = lambda seconds: seconds  # cuts a wait to the time that is left
    start_seconds: float = 20
    port: int | None = None  # the one to talk to, where the server has it among others
    caller: Callable[[str], str] = lambda call: "false"  # the command that prints what a call returns
    browser: Browser | None = None
    server: Server | None = None
    _command: str = ""
    _kept: dict[str, Any] = field(default_factory=dict)
    _serving: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, command: str) -> Server:
        """Raises NotStarted, whose server is still there to be looked at."""
        self.stop()
        self._command = command
        self.server = server = self._serving.enter_context(self.serve(command))
        if not (lowest := server.wait_for_port(self.within(self.start_seconds))):
            raise NotStarted(server)
        if self.port not in (None, lowest) and self.port in server.ports():
            server.port = self.port
        return server

    def stop(self) -> None:
        self._serving.close()
        self.server = None

    def play(self, actions: list[Action], seconds: float = 10) -> Iterator[Exchange]:
        for is_on_a_page, group in groupby(actions, lambda it: it.is_on_a_page):
            steps = list(group)
            yield from self._visit(steps) if is_on_a_page else (self.perform(it, seconds) for it in steps)

    def perform(self, action: Action, seconds: float = 10) -> Exchange:
        if self._kept:
            parts = action.model_dump(by_alias=True, exclude_defaults=True).items()
            action = Action.model_validate({key: self._filled(it, key in _HOLD_JSON) for key, it in parts})
        if action.restart:
            if self.server:
                self.start(self._command)
            return Exchange(action)
        already = len(self.server.output) if self.server else 0
        outcome = self._run(action, seconds) if action.run or action.call else None
        response = self._request(action, seconds) if action.request else None
        self.within(0)
        logged = self.server.output[already:] if self.server else ""
        exchange = Exchange(action, outcome, response, logged, self._kept.get(action.unlike))
        for name, key in action.keep.items():
            self._kept[name] = find_value(parsed(exchange.text), key) if key else exchange.text
        return exchange

    def _visit(self, steps: list[Action]) -> Iterator[Exchange]:
        """All at once, since the browser takes a second to start."""
        assert self.browser and self.server
        already = len(self.server.output)
        views = self.browser.visit(self.server, steps, self.within(600))
        self.within(0)
        for step, view in zip(steps, views, strict=False):
            yield Exchange(step, logged=self.server.output[already:], earlier=self._kept.get(step.unlike), view=view)
            self._kept |= dict.fromkeys(step.keep, view.text)

    def _run(self, action: Action, seconds: float) -> Outcome:
        argv = ["sh", "-c", action.run or self.caller(action.call)]
        if self.server:
            return self.server.run(argv, stdin=action.stdin, timeout=self.within(seconds))
        return self.execute(argv, action.stdin, seconds)

    def _request(self, action: Action, seconds: float) -> Response:
        if not self.server:
            return Response(0, error="no server is running")
        method, path = action.request.split()
        headers = ({} if action.send is None else {"Content-Type": "application/json"}) | action.headers
        response = self.server.request(method, path, action.send, headers, timeout=self.within(seconds))
        target = re.sub(r"^https?://[^/]+", "", response.headers.get("location", ""))
        if response.status in (301, 307, 308) and target != path and without_slash(target) == without_slash(path):
            response = self.server.request(method, target, action.send, headers, timeout=self.within(seconds))
        if response.status == 0 or response.status >= 500:
            self.server.wait(0.15)  # the traceback is logged after the answer
        return response

    def _filled(self, value: Any, keeps_numbers: bool) -> Any:
        if isinstance(value, dict):
            return {key: self._filled(item, keeps_numbers) for key, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item, keeps_numbers) for item in value]
        if not isinstance(value, str):
            return value
        whole = _KEPT.fullmatch(value) if keeps_numbers else None
        if whole and isinstance(number := self._kept.get(whole[1]), int | float):
            return number
        # The project chose these values, so nothing in one may end a path or steer a shell.
        safe = {name: re.sub(r"[^\w.:/=+-]", "_", str(kept)) for name, kept in self._kept.items()}
        return _KEPT.sub(lambda name: safe.get(name[1], name[0]), value)


def without_slash(path: str) -> str:
    return path.partition("?")[0].rstrip("/")
