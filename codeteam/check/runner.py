"""The one runner of scenarios: examples, probes, the spec's own and the benchmark's hidden checks."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Self

from codeteam.check.answers import clip, find_value, is_seen, mismatch, parsed
from codeteam.check.browser import Browser, View
from codeteam.sandbox import Outcome, Response, Server
from codeteam.scenario import KEPT, Action

_NAME_A_PLACE = ("run", "request", "call", "start", "headers")
_HOLD_JSON = ("send", "json", "holds", "absent", "rows")
_QUIET_SECONDS, _WATCH_SECONDS = 2.0, 6.0
# Whole at once, so that a watcher never reads half of it.
_WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat >.incoming && mv -- .incoming "$1"'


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
    views_before: tuple[View, ...] = ()  # since the page was opened
    ending: Outcome | None = None  # of a program that was to keep running
    is_blocked: bool = False  # it was not taken, for want of a value that an earlier step did not give

    @property
    def sent(self) -> str:
        files = self.action.files.items()
        written = [
            f"make the folder {path}" if path.endswith("/") else f"write {text!r} to {path}" for path, text in files
        ]
        return ", ".join(filter(None, [*written, self._deed]))

    @property
    def _deed(self) -> str:
        action = self.action
        if action.request:
            body = "" if action.send is None else f" {json.dumps(action.send, ensure_ascii=False)}"
            return action.request + body + "".join(f" ({name}: {brief(it)})" for name, it in action.headers.items())
        if action.run or action.start:
            return f"$ {action.run or action.start}" + (f"   (stdin: {action.stdin!r})" if action.stdin else "")
        if action.fill or action.press:
            act = f'type "{action.text}" in {action.fill}' if action.fill else f"press {action.press}"
            return act + f" beside {action.beside}" * bool(action.beside)
        if action.is_on_a_page:
            return f"open {action.open}" if action.open else "reload" if action.reload else "try what is there"
        return action.call or "restart" * action.restart

    @property
    def text(self) -> str:
        """A command that is meant to fail may say so on either stream."""
        if self.outcome:
            return self.outcome.stdout if self.action.exit_code == 0 else self.outcome.output
        return self.response.body if self.response else self.view.text if self.view else self.logged

    @property
    def was_there(self) -> bool:
        """Whether all that it expects to see has stood on the page since it was opened, and so shows nothing."""
        if not (self.view and self.action.see and (self.action.press or self.action.fill) and self.views_before):
            return False
        counts = [
            [sum(is_seen(wanted, line) for line in view.text.splitlines()) for view in (*self.views_before, self.view)]
            for wanted in self.action.see
        ]
        return all(len(set(it)) == 1 for it in counts)

    @property
    def fault(self) -> str | None:
        if (view := self.view) and (view.errors or view.obstacle or view.is_frozen):
            return f"It throws {view.errors[0].message}" if view.errors else view.obstacle or "The page does not answer"
        if self.ending:
            return f"It ended with exit code {self.ending.exit_code}. {clip(self.ending.output)}"
        fault = mismatch(self.action, self.text, self.outcome, self.response)
        if not fault and (unlogged := [it for it in self.action.logs if it not in self.logged]):
            return f"Expected the server to print {unlogged[0]!r}, but it printed {clip(self.logged)!r}"
        if not fault and self.was_there and (news := self.news) and re.search(r"\d", self.action.see[0] + news):
            return f"Expected to see {self.action.see[0]!r}, which was there before. What is new is {clip(news)!r}"
        return fault or (f"Expected a change, but got {clip(self.text)!r} again" if self.text == self.earlier else None)

    @property
    def news(self) -> str:
        """What a page shows that it did not before this step."""
        earlier = self.views_before[-1].text.splitlines() if self.views_before else []
        return " ".join(line for line in self.text.splitlines() if line not in earlier).strip()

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
    respond: Callable[[str, str, str | None], Response | None] = lambda *request: None  # where no server runs
    browser: Browser | None = None
    server: Server | None = None
    _command: str = ""
    _kept: dict[str, Any] = field(default_factory=dict)  # None where the answer lacked it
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

    def forget(self) -> None:
        self._kept = {}

    def play(self, actions: list[Action], seconds: float = 10) -> Iterator[Exchange]:
        for is_on_a_page, group in groupby(actions, lambda it: it.is_on_a_page):
            steps = list(group)
            yield from self._visit(steps) if is_on_a_page else (self.perform(it, seconds) for it in steps)

    def perform(self, action: Action, seconds: float = 10) -> Exchange:
        if any(self._kept.get(name, "") is None for name in KEPT.findall(json.dumps(action.given))):
            self._kept |= dict.fromkeys(action.keep)
            return Exchange(action, is_blocked=True)
        if self._kept:
            action = Action.model_validate({key: self._filled(it, key) for key, it in action.given.items()})
        if action.restart:
            if self.server:
                self.start(self._command)
            return Exchange(action)
        if action.start:
            self.stop()
        already = len(self.server.output) if self.server else 0
        for path, text in action.files.items():
            argv = ["mkdir", "-p", "--", path] if path.endswith("/") else ["sh", "-c", _WRITE, "sh", path]
            self._execute(argv, text, seconds)
        if action.start:
            self.server = self._serving.enter_context(self.serve(action.start))
        outcome = response = ending = None
        if action.run or action.call:
            outcome = self._execute(["sh", "-c", action.run or self.caller(action.call)], action.stdin, seconds)
        elif action.request:
            response = self._request(action, seconds)
        elif self.server:
            ending = self._watch(self.server, action, already)
        self.within(0)
        logged = self.server.output[already:] if self.server else ""
        exchange = Exchange(action, outcome, response, logged, self._kept.get(action.unlike), ending=ending)
        for name, key in action.keep.items():
            is_refused = bool(key and response and response.status >= 400 and response.status not in action.statuses)
            self._kept[name] = None if is_refused else find_value(parsed(exchange.text), key) if key else exchange.text
        return exchange

    def _watch(self, server: Server, action: Action, already: int) -> Outcome | None:
        """Waits for what a running program is to print, or long enough to see that it keeps quiet."""
        began = time.monotonic()
        while not (ending := server.wait(self.within(0.1))) and (waited := time.monotonic() - began) < _WATCH_SECONDS:
            if waited > _QUIET_SECONDS and not mismatch(action, server.output[already:]):
                break
        return ending

    def _visit(self, steps: list[Action]) -> Iterator[Exchange]:
        """All at once, since the browser takes a second to start."""
        assert self.browser and self.server
        already = len(self.server.output)
        views = self.browser.visit(self.server, steps, self.within(600))
        self.within(0)
        before: tuple[View, ...] = ()
        for step, view in zip(steps, views, strict=False):
            before = () if step.open else before
            yield Exchange(step, None, None, self.server.output[already:], self._kept.get(step.unlike), view, before)
            before += (view,)
            self._kept |= dict.fromkeys(step.keep, view.text)

    def _execute(self, argv: list[str], stdin: str, seconds: float) -> Outcome:
        if self.server:
            return self.server.run(argv, stdin=stdin, timeout=self.within(seconds))
        return self.execute(argv, stdin, seconds)

    def _request(self, action: Action, seconds: float) -> Response:
        method, path = action.request.split()
        if not self.server:
            body = action.send if isinstance(action.send, str | None) else json.dumps(action.send)
            return self.respond(method, path, body) or Response(0, error="no server is running")
        headers = ({} if action.send is None else {"Content-Type": "application/json"}) | action.headers
        response = self.server.request(method, path, action.send, headers, timeout=self.within(seconds))
        target = re.sub(r"^https?://[^/]+", "", response.headers.get("location", ""))
        if response.status in (301, 307, 308) and target != path and without_slash(target) == without_slash(path):
            response = self.server.request(method, target, action.send, headers, timeout=self.within(seconds))
        if response.status == 0 or response.status >= 500 or action.logs:
            self.server.wait(0.15)  # the log is written after the answer
        return response

    def _filled(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(item, key) for name, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item, key) for item in value]
        if not isinstance(value, str):
            return value
        if key in _HOLD_JSON and (whole := KEPT.fullmatch(value)) and whole[1] in self._kept:
            return self._kept[whole[1]]
        # The project chose these values, so nothing in one may end a path or steer a shell.
        unsafe = r"[^\w.:/=+-]" if key in _NAME_A_PLACE else "\0"
        texts = {name: re.sub(unsafe, "_", str(kept)) for name, kept in self._kept.items()}
        return KEPT.sub(lambda name: texts.get(name[1], name[0]), value)


def brief(text: str) -> str:
    """A token costs a model much to read, and its ends tell it from another."""
    return re.sub(r"[\w.-]{60,}", lambda token: f"{token[0][:4]}…{token[0][-6:]}", text)


def without_slash(path: str) -> str:
    return path.partition("?")[0].rstrip("/")
