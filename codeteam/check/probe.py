"""Requests each route of a server that has no data yet, and tells a missing route from an absent record."""

import json
import re
from dataclasses import dataclass, replace

from pydantic import JsonValue

from codeteam.check.answers import parsed
from codeteam.check.context import Context
from codeteam.check.runner import Runner
from codeteam.report import Problem
from codeteam.sandbox import Response, Server
from codeteam.scenario import Action
from codeteam.spec import Route
from codeteam.spec.openapi import openapi_routes
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.stack import Entry, StageResult

# What a sound program may raise for the lack of input, though it would be a programming error with some.
NOTHING_GIVEN = re.compile(r"NoneType|KeyError|(?:of|[Rr]eceived|as it is) (?:undefined|null)")
_ORDER = ("GET", "DELETE", "PUT", "PATCH", "POST")  # so that most of them meet an empty store
_NOWHERE = "/no-such-route-7f3a"
_MOST_UNNAMED = 30


def probe(context: Context, entry: Entry, server: Server) -> StageResult:
    runner = Runner(lambda *_: server.run(["true"]), context.scratch.serve, context.scratch.within, server=server)
    prober = _Prober(context, entry, server, runner)
    routes = sorted(context.project.spec.routes or prober.own_routes(), key=lambda it: _ORDER.index(it.method))
    step = StageResult()
    for route in routes:
        problem = prober.judge(route)
        step.passed += not problem
        step.problems += [problem] if problem else []
        if not server.alive or prober.hung:
            break
    if not routes and (response := prober.send("GET", "/")).status >= 500:
        step.problems.append(prober.failure(Route("GET", "/"), "GET /", response))
    if not step.problems and server.wait(0.05):
        output = context.scratch.clean(server.output)
        step.problems.append(context.failure("server", "The server", "stopped by itself", output, entry.file))
    step.detail = f"{step.passed} of {len(routes)} routes" if routes else "listens and answers"
    return step


@dataclass
class _Prober:
    context: Context
    entry: Entry
    server: Server
    runner: Runner
    hung: bool = False
    _logged: str = ""  # during the last request

    def send(self, method: str, path: str, body: JsonValue = None) -> Response:
        exchange = self.runner.perform(Action(request=f"{method} {path}", send=body))
        assert exchange.response
        self._logged = self.context.scratch.clean(exchange.logged)
        return exchange.response

    def own_routes(self) -> list[Route]:
        """Those that the server lists itself, and that need no body."""
        document = parsed(self.send("GET", "/openapi.json").body)
        listed = openapi_routes(json.dumps(document)) if isinstance(document, dict) else []
        return [Route.of(*it) for it in listed if it[0] == "GET" and re.fullmatch(r"/\S*", it[1])][:_MOST_UNNAMED]

    def judge(self, route: Route) -> Problem | None:
        spec = self.context.project.spec
        example = next((it.example for it in spec.interface if it.route == route), None)
        body = (example if isinstance(example, dict | list) else {}) if route.method in _ORDER[2:] else None
        query = re.sub(r"=(?:[<{:][^&]*|\.*(?=&|$))", "=1", route.query)
        path = re.sub(r"\{[^{}]*\}", "1", route.path) + f"?{query}" * bool(query)
        response = self.send(route.method, path, body)
        if response.status == 0 or (response.status >= 500 and not self._is_stated(route, response.status)):
            problem = self.failure(route, f"{route.method} {path}" + f" {json.dumps(body)}" * bool(body), response)
            if not (spec.kind or problem.line) and any(str(route) in it and "500" in it for it in spec.sentences):
                return unverified("endpoints", str(route), "it fails, and only a model can tell if it is meant to")
            is_our_input = body == {} and (NOTHING_GIVEN.search(problem.message) or not problem.line)
            return problem.model_copy(update={"severity": "warning"}) if is_our_input else problem
        if self._exists(route, path, response):
            return None
        # Without a model, any path in the description may be the one that all its routes lie under.
        bases = [] if spec.kind else re.findall(r"(?:/[\w.-]*\w)+", re.sub(r"//[^/\s]+", "", spec.text))
        for base in list(dict.fromkeys(bases))[:8]:
            moved = replace(route, path=base + route.path)
            if base != route.path and self._exists(moved, base + path, self.send(route.method, base + path, body)):
                return None
        return self._missing(route, response)

    def failure(self, route: Route, request: str, response: Response) -> Problem:
        self.hung = "in time" in (response.error or "")
        if self.hung and (services := self.context.project.spec.services):
            return unverified("endpoints", request, f"it seems to wait for {' and '.join(services)}")
        said, logged = self.context.scratch.clean(re.sub(r"<[^<>]*>", " ", response.body)), self._logged
        output = logged if self.context.crash(logged) else f"{excerpt(logged, 3)}\n{excerpt(said, 3, head=True)}"
        how = f"answered {response.status}" if response.status else f"failed, as {response.error}"
        holder = self.context.holder_of(route, self.entry.file)
        problem = self.context.failure("endpoints", request, how, output, holder)
        return problem.model_copy(update={"suspects": self.context.suspects(self.entry.file, problem.file)})

    def _is_stated(self, route: Route, status: int) -> bool:
        """A 500 is meant only as the route's usual answer, and a 501 stands for a 405."""
        spec = self.context.project.spec
        is_meant = status != 500 or any((it.route, it.status) == (route, 500) for it in spec.interface)
        return status == 501 or (is_meant and any(route.last_word in it and str(status) in it for it in spec.sentences))

    def _exists(self, route: Route, path: str, response: Response) -> bool:
        """True also where it cannot be told."""
        if response.status in (405, 501):
            return False
        unknown = self.send(route.method, _NOWHERE, {} if route.method in _ORDER[2:] else None)
        if _likeness(response, path) != _likeness(unknown, _NOWHERE):
            return True
        is_written = route.last_word in "\n".join(self.context.sources_of(self.entry.file).values())
        if response.status != 404:  # one answer for every path: a catch-all, or a login
            return is_written
        if "{" not in route.path and not re.search(r"/\d+(?:/|$)", route.path):
            return False
        allowed = self.send("OPTIONS", path).headers.get("allow")
        if allowed and allowed != self.send("OPTIONS", _NOWHERE).headers.get("allow"):
            return route.method in allowed
        return is_written and not re.search(r"Cannot [A-Z]+ /|requested URL was not", response.body)

    def _missing(self, route: Route, response: Response) -> Problem:
        project = self.context.project
        file = self.context.holder_of(route, self.entry.file)
        message = f"{route} is asked for, but the server has no such route (it answered {response.status})."
        written = project.spec.written_routes
        alike = [it for it in written if it.last_word == route.last_word]
        is_written = any(it.method == route.method and route.shape.endswith(it.shape) for it in alike)
        is_given = is_written if alike else f"/{route.last_word}" in project.spec.text
        if project.plan.files or (project.spec.kind and is_given):
            suspects = self.context.suspects(self.entry.file, file)
            return Problem(check="endpoints", file=file, message=message, suspects=suspects)
        doubt = "The description does not give that route" if project.spec.kind else "Only a model can tell if it must"
        message = f"The server has no such route as {route} (it answered {response.status}). {doubt}."
        # Beside written routes, a model may have made it up. If a sentence asks for it, that one's scenario will tell.
        is_extra = project.spec.kind and written
        return Problem(check="endpoints", severity="warning" if is_extra else "unverified", file=file, message=message)


def _likeness(response: Response, path: str) -> tuple[int, str]:
    """Equal for two answers that differ only in echoing the path, or the time."""
    body = response.body.replace(path, "").replace(path.partition("?")[0].rstrip("/") or path, "")
    return response.status, re.sub(r"[\d/]+", "", body)
