"""Creates the records that a tester's steps take for granted, which is a small model's commonest mistake."""

import re
from typing import Any

from codeteam.scenario import SUCCESS, Action
from codeteam.spec import Route, Spec
from codeteam.spec.derived import REFUSALS


class SetUp:
    """For steps that run in order, on one server that starts with no data."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._examples = {
            route.shape: it.example
            for it in spec.interface
            if (route := it.route) and (it.does, route.method) == ("create", "POST")
            if isinstance(it.example, dict) and not it.needs_token
        }
        self._filled: set[str] = set()  # the collections that a step has added to
        self._names: dict[str, str] = {}  # under which an id is kept, by the path that the tester gave its record
        self.kept: set[str] = set()

    def with_records(self, step: Action) -> list[Action]:
        """The step, after those that it needs."""
        route = next((it for it in self._spec.routes if it.serves(step.request)), None)
        steps = self._prepared(step, route) if route else [step]
        if route and route.method == "POST" and min(step.statuses) < 400:
            self._filled.add(route.shape)
        return steps

    def _prepared(self, step: Action, route: Route) -> list[Action]:
        path, mark, query = step.request.partition(" ")[2].partition("?")
        words, shape = path.split("/"), route.shape.split("/")
        listed = step.json_ if isinstance(step.json_, list) else step.holds
        expected = [it for it in listed if isinstance(it, dict)] * (route.method == "GET")
        # What the description itself names may be there from the start.
        is_stated = any(isinstance(it, str) and it in self._spec.text for one in expected for it in one.values())
        may_create = not is_stated and 404 not in step.statuses
        steps = []
        for at in (at for at, word in enumerate(shape) if word == "{}" and "/".join(shape[:at]) in self._examples):
            collection, record = "/".join(shape[:at]), "/".join(words[: at + 1])
            variable = re.fullmatch(r"\{\{(\w+)\}\}", words[at])
            is_missing = variable[1] not in self.kept if variable else collection not in self._filled
            if may_create and is_missing and record not in self._names:
                name = self._names[record] = variable[1] if variable else f"made{len(self._names) + 1}"
                keep = {name: "|".join(dict.fromkeys([route.path.split("/")[at].strip("{}"), "id", "_id"]))}
                like = expected[0] if expected and at == len(shape) - 1 else {}
                steps.append(self._creation(collection, "/".join(words[:at]), like, keep))
            words[at] = f"{{{{{self._names[record]}}}}}" if record in self._names else words[at]
        if may_create and route.shape in self._examples and route.shape not in self._filled:
            steps += [self._creation(route.shape, "/".join(words), it, {}) for it in expected]
        return [*steps, step.model_copy(update={"request": f"{route.method} {'/'.join(words)}{mark}{query}"})]

    def _creation(self, collection: str, path: str, like: dict[str, Any], keep: dict[str, str]) -> Action:
        self._filled.add(collection)
        body = {name: like.get(name, value) for name, value in self._examples[collection].items()}
        return Action(request=f"POST {path}", send=body, status=SUCCESS, keep=keep, excused=REFUSALS)
