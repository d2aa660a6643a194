"""Requests each endpoint of a running server, and tells a missing route from an absent record."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

from codeteam.check.bodies import OpenApi, guess_body
from codeteam.check.context import Context
from codeteam.check.evidence import Observation
from codeteam.report import Outcome, Problem
from codeteam.sandbox import Response, Server
from codeteam.spec import Endpoint
from codeteam.spec.clauses import route_name
from codeteam.spec.values import guess_value
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.stack import Entry, StageResult

# Records are made first and deleted last, so that the requests between find one.
_ORDER = ("POST", "GET", "PUT", "PATCH", "DELETE")
_NOWHERE = "/no-such-route-7f3a"
_PREFIXES = ("/api", "/api/v1", "/v1")
_PARAMETER = re.compile(r"\{([^{}]*)\}")
_MOST_UNNAMED = 30


def probe(context: Context, entry: Entry, server: Server) -> StageResult:
    prober = _Prober(context, entry, server, OpenApi(_json(server.request("GET", "/openapi.json", timeout=3))))
    named = context.project.spec.endpoints
    own = [Endpoint(path, (method,)) for method, path in prober.api.operations][:_MOST_UNNAMED]
    endpoints = sorted(named or own, key=lambda it: (_ORDER.index((*it.methods, "GET")[0]), "{" in it.path))
    step = StageResult()
    for endpoint in endpoints:
        problem = prober.judge(endpoint)
        step.passed += not problem or problem.severity == "warning"
        step.problems += [problem] if problem else []
        if named:
            context.observations.append(prober.observation(endpoint, problem))
        if not server.alive or prober.hung:
            break
    if not endpoints and (response := prober.send("GET", "/", timeout=3)).status >= 500:
        step.problems.append(prober.failure("GET /", response))
    if not step.problems and server.wait(0.05):
        output = context.scratch.clean(server.output)
        step.problems.append(context.failure("server", "The server", "stopped by itself", output, entry.file))
    step.detail = f"{step.passed} of {len(endpoints)} endpoints" if endpoints else "listens and answers"
    step.detail = step.detail if step.passed < len(endpoints) or not step.problems else ""
    return step


@dataclass
class _Prober:
    context: Context
    entry: Entry
    server: Server
    api: OpenApi
    hung: bool = False
    _records: dict[str, dict[str, object]] = field(default_factory=dict)  # what a POST made, by its path
    _read_up_to: int = 0
    _last: tuple[str, int] = ("", 0)  # the request for the endpoint that was last judged, and its status

    def send(self, method: str, path: str, body: object = None, timeout: float = 10) -> Response:
        self._read_up_to = len(self.server.output)
        response = self.server.request(method, path, body, timeout=self.context.scratch.within(timeout))
        self.context.scratch.within(0)
        target = re.sub(r"^https?://[^/]+", "", response.headers.get("location", ""))
        if response.status in (301, 307, 308) and target != path and _bare(target) == _bare(path):
            return self.server.request(method, target, body)
        return response

    def judge(self, endpoint: Endpoint) -> Problem | None:
        doubt = False
        for method in endpoint.methods or ("GET", "POST", "PUT", "DELETE"):
            path, body, is_record = self._request(method, endpoint)
            response = self.send(method, path, body)
            self._last = f"{method} {path}", response.status
            if response.status == 0 or (response.status >= 500 and not self._is_meant(endpoint, response)):
                sent = f" with the body {json.dumps(body)[:200]}" if body is not None else ""
                return self.failure(f"{method} {path}{sent}", response)
            exists = self._exists(method, endpoint, path, response, is_record)
            if exists and method == "POST" and response.status < 300:
                self._remember(endpoint.path, response)
            if exists:
                return None
            doubt |= exists is None
        if doubt:
            message = f"{endpoint} answers as an unknown path does. There was no record to ask for, so it may exist."
            return Problem(check="endpoints", severity="warning", file=self._holder(endpoint.path), message=message)
        return self._missing(endpoint, method, response)

    def observation(self, endpoint: Endpoint, problem: Problem | None) -> Observation:
        (request, status), route = self._last, route_name(endpoint)
        if problem:
            return Observation(
                "", "failed" if problem.severity == "error" else "not tried", problem.message, route=route
            )
        detail = f"The route is there: {request} -> {status}"
        outcome: Outcome = "not tried" if status in (401, 403) else "passed"
        return Observation("", outcome, detail, frozenset([status]), route, is_proof=status < 400)

    def failure(self, request: str, response: Response) -> Problem:
        self.server.wait(0.15)  # the traceback is logged after the answer
        self.hung = "in time" in (response.error or "")
        if self.hung and (services := self.context.project.spec.services):
            return unverified("endpoints", request, f"it seems to wait for {' and '.join(services)}")
        logged = self.context.scratch.clean(self.server.output[self._read_up_to :])
        said = self.context.scratch.clean(re.sub(r"<[^<>]*>", " ", response.body))
        output = logged if self.context.crash(logged) else f"{excerpt(logged, 3)}\n{excerpt(said, 3, head=True)}"
        how = f"answered {response.status}" if response.status else f"failed, as {response.error}"
        problem = self.context.failure("endpoints", request, how, output, self.entry.file)
        if problem.line or problem.severity != "error":
            return problem
        return self._problem(self._holder(request.split()[1]), problem.message)

    def _is_meant(self, endpoint: Endpoint, response: Response) -> bool:
        """Whether a 5xx is no failure: the description promises it, or it stands for a 405 or, in Flask, a 400."""
        status = response.status
        if status == 501 or "BadRequestKeyError" in response.body:
            return True
        promise = rf"{re.escape(endpoint.path)}(?![\w/])(?:(?!\b(?:if|when|on|si|cuando)\b)[^/\n.])*\b{status}\b[.,]"
        return bool(re.search(promise, self.context.project.spec.text.replace("\n", ".\n") + "."))

    def _request(self, method: str, endpoint: Endpoint) -> tuple[str, object, bool]:
        """The path, the body, and whether the path names a record that exists."""
        operation = self.api.find(method, endpoint.path)
        record = self._records.get(endpoint.path.split("/{")[0], {})
        samples = list(self.api.parameters(operation or {}, "path").values())
        known: list[bool] = []

        def value(parameter: re.Match[str]) -> str:
            name = parameter[1]
            made = record.get(name) or (record.get("id") or record.get("_id") if "id" in name.lower() else None)
            known.append(bool(made) and not known)
            return str(
                made if known[-1] else samples[len(known) - 1] if len(known) <= len(samples) else guess_value(name)
            )

        path = _PARAMETER.sub(value, endpoint.path)
        query = re.sub(r"(\w+)=(?:[<{:][^&]*|\.*(?=&|$))", lambda it: f"{it[1]}={guess_value(it[1])}", endpoint.query)
        query = query or urlencode(self.api.parameters(operation or {}, "query"), doseq=True)
        body = None
        if operation is not None:
            body = self.api.body(operation)
        elif method in ("POST", "PUT", "PATCH"):
            body = guess_body(self.context.project.spec, endpoint, self.context.sources_of(self.entry.file).values())
        return f"{path}?{query}" if query else path, body, bool(known) and all(known)

    def _exists(self, method: str, endpoint: Endpoint, path: str, response: Response, is_record: bool) -> bool | None:
        """None where it cannot be told."""
        if response.status in (405, 501):
            return False
        unknown = self.send(method, _NOWHERE, {} if method in ("POST", "PUT", "PATCH") else None)
        if _likeness(response, path) != _likeness(unknown, _NOWHERE):
            return True
        is_written = endpoint.path == "/" or _last_word(endpoint.path) in self._code()
        if response.status != 404:  # one answer for every path: a catch-all, or a login
            return is_written
        if "{" not in endpoint.path and not re.search(r"/\d+(?:/|$)", endpoint.path):
            return False
        if is_record or self.api.operations:
            return not is_record and self.api.find(method, endpoint.path) is not None
        allowed = self.send("OPTIONS", path).headers.get("allow")
        if allowed and allowed != self.send("OPTIONS", _NOWHERE).headers.get("allow"):
            return method in allowed
        return None if is_written and not re.search(r"Cannot [A-Z]+ /|requested URL was not", response.body) else False

    def _remember(self, path: str, response: Response) -> None:
        answer = _json(response)
        if isinstance(answer, dict):
            inner = [it for it in answer.values() if isinstance(it, dict) and "id" in it and "id" not in answer]
            self._records[path] = inner[0] if inner else answer

    def _missing(self, endpoint: Endpoint, method: str, response: Response) -> Problem:
        message = f"{endpoint} is in the description, but the server has no such route (it answered {response.status})."
        path = _PARAMETER.sub("1", endpoint.path)
        unknown = _likeness(self.send("GET", _NOWHERE), _NOWHERE)
        for prefix in (*_PREFIXES, "/" + path.split("/")[1]) if response.status == 404 else ():
            if _likeness(self.send("GET", prefix + path), prefix + path) != unknown and prefix in _PREFIXES:
                return self._problem(self._holder(prefix), f"{message} It is under {prefix}: remove that prefix.")
            if self.api.find(method, prefix + path) is not None and "{" not in endpoint.path:
                return self._problem(self._holder(prefix), f"{message} It is at {prefix}{endpoint.path}.")
        return self._problem(self._holder(endpoint.path), message)

    def _holder(self, path: str) -> str:
        """The file that most likely has this route, or should have it."""
        sources = self.context.sources_of(self.entry.file)
        word = re.escape(_last_word(path))
        routes = {file: len(re.findall(r"[\"'`](?:[A-Z]+ )?/[\w{:<\"'`]", text)) for file, text in sources.items()}
        named = [file for file in sources if routes[file] and re.search(word.removesuffix("s"), file)]
        holders = [file for file, text in sources.items() if re.search(rf"(?<![\w.])(?:/[\w-]+)*/{word}\b", text)]
        return next(iter(named + holders), max(routes, key=routes.__getitem__, default=self.entry.file))

    def _problem(self, file: str, message: str) -> Problem:
        return Problem(
            check="endpoints", file=file, message=message, suspects=self.context.suspects(self.entry.file, file)
        )

    def _code(self) -> str:
        return "\n".join(self.context.sources_of(self.entry.file).values())


def _bare(path: str) -> str:
    return path.partition("?")[0].rstrip("/")


def _last_word(path: str) -> str:
    return next((part for part in reversed(_bare(path).split("/")) if re.fullmatch(r"[A-Za-z][\w.-]*", part)), "")


def _likeness(response: Response, path: str) -> tuple[int, str]:
    """Equal for two answers that differ only in echoing the path, or the time."""
    body = response.body.replace(path, "").replace(_bare(path) or path, "")
    return response.status, re.sub(r"[\d/]+", "", body)


def _json(response: Response) -> object:
    try:
        return response.json() if 200 <= response.status < 300 else None
    except (ValueError, RecursionError):
        return None
