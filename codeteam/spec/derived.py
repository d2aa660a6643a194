"""Scenarios that follow from the interface alone: a record that was acknowledged is there, and a guard holds.

A step that only sets up is `excused`, since the tester's example may be one that the project rightly refuses.
"""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue

from codeteam.scenario import PROGRAM, SUCCESS, Action, Scenario
from codeteam.spec import Route, Spec

REFUSALS = [400, 403, 404, 409, 415, 422]
_TOKEN_FIELDS = "token|access_token|accessToken|jwt"


def derived_scenarios(spec: Spec) -> list[Scenario]:
    """They run in order, on one copy."""
    scenarios = _Api(spec).scenarios() if spec.wants_server else _of_commands(spec) if spec.kind == "command" else ()
    return [it.model_copy(update={"fresh": not place}) for place, it in enumerate(scenarios)]


def _of_commands(spec: Spec) -> Iterator[Scenario]:
    uses = {it.does: it.example for it in reversed(spec.interface) if isinstance(it.example, str)}
    if spec.keeps_data and "create" in uses and "list" in uses:
        steps = [
            Action(run=uses["list"], exit_code="any", keep={"before": ""}),
            Action(run=uses["create"], excused=[1, 2]),
            Action(run=uses["list"], unlike="before", excused=[1, 2]),
        ]
        yield Scenario(name="what is added is there the next time", checks=steps)
    for command in dict.fromkeys(it.example for it in spec.interface if isinstance(it.example, str)):
        step = Action(run=command, exit_code="any")
        yield Scenario(name=f"{command.replace(PROGRAM, spec.program)} does not crash", shows="probe", checks=[step])


class _Api:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.operations = {operation.route: operation for operation in spec.interface if operation.route}
        self.log_in = self._find("log in", "POST")
        self.ids: dict[str, str] = {}  # the name under which a record's id is kept, by the shape of its collection

    def scenarios(self) -> Iterator[Scenario]:
        sign_up = self._find("sign up", "POST")
        if sign_up and self.log_in:
            yield from self._accounts(sign_up, self.log_in)
        collections = [route for route, it in self.operations.items() if (it.does, route.method) == ("create", "POST")]
        made = [(route, it) for route in sorted(collections, key=_depth) if (it := self._creation(route))]
        yield from (scenario for _, scenario in made)
        yield from (scenario for route, _ in made for scenario in (*self._nesting(route), *self._guard(route)))
        if sign_up and self.log_in:
            yield from self._second_user(sign_up, self.log_in, [route for route, _ in made])
        changes = [scenario for route, _ in made for scenario in self._change(route)]
        yield from changes
        if self.spec.keeps_data and (looks := [step for route, _ in made for step in self._looks(route)]):
            yield Scenario(name="records outlast a restart", checks=[Action(restart=True), *looks])
            for change in changes:
                yield Scenario(name=f"{change.name}, also after a restart", checks=change.checks[1:])
        for route, _ in reversed(made):
            yield from self._deletion(route)

    def _accounts(self, sign_up: Route, log_in: Route) -> Iterator[Scenario]:
        account, given = self.operations[sign_up].example, self.operations[log_in].example
        if not (isinstance(account, dict) and isinstance(given, dict) and given):
            return
        given = {name: account.get(name, value) for name, value in given.items()}
        entry = self._step(log_in, send=given, keep={"token": _TOKEN_FIELDS}, excused=REFUSALS)
        yield Scenario(name="a user signs up and logs in", checks=[self._step(sign_up, excused=REFUSALS), entry])
        secret = list(given)[-1]
        wrong = Action(request=str(log_in), send=given | {secret: f"{given[secret]}x"}, status=[401, *REFUSALS])
        if len(given) > 1:
            yield Scenario(name=f"a wrong {secret} is refused", shows="refusal", checks=[entry, wrong])

    def _creation(self, route: Route) -> Scenario | None:
        example, one = self.operations[route].example, self._member(route, "read", "GET")
        if not isinstance(example, dict) or not (field := _telling_field(example)):
            return None
        name = self.ids[route.shape] = f"record{len(self.ids) + 1}"
        parameter = re.findall(r"\{(\w+)\}", one.path)[-1:] if one else []
        keep = {name: "|".join(dict.fromkeys([*parameter, "id", "_id"])), f"{name}_{field}": field}
        steps = [self._step(route, keep=keep, excused=REFUSALS)]
        if listing := self._find("list", "GET", route.shape):  # which may rightly leave a new record out
            steps.append(self._step(listing, keep={f"{name}_listed": field}, excused=REFUSALS))
        steps[1:1] = [self._step(one, holds=[{field: f"{{{{{name}_{field}}}}}"}])] if one else []
        return Scenario(name=f"{route} makes a record that can be read", checks=steps)

    def _nesting(self, collection: Route) -> Iterator[Scenario]:
        """With no data, a router that is mounted at the wrong path cannot be told from a parent that is absent."""
        parent_shape = collection.shape.rpartition("/")[0]
        parent, listing = self._find("read", "GET", parent_shape or "/"), self._find("list", "GET", collection.shape)
        is_written = any((it.method, it.shape) == ("GET", collection.shape) for it in self.spec.written_routes)
        if parent and listing and is_written and parent_shape.removesuffix("/{}") in self.ids:
            steps = [self._step(parent, excused=REFUSALS), self._step(listing, excused=[400, 403, 422])]
            yield Scenario(name=f"{listing} is served at that full path", checks=steps)

    def _change(self, collection: Route) -> Iterator[Scenario]:
        route = self._member(collection, "change", "PUT") or self._member(collection, "change", "PATCH")
        one = self._member(collection, "read", "GET")
        example = varied(self.spec, self.operations[route].example, "c") if route else None
        if route and one and isinstance(example, dict) and (field := _telling_field(example)):
            name = f"{self.ids[collection.shape]}_changed"
            steps = [
                self._step(route, send=example, keep={name: field}, excused=REFUSALS),
                self._step(one, holds=[{field: f"{{{{{name}}}}}"}]),
            ]
            yield Scenario(name=f"{route} answers with the changed record, and keeps it", checks=steps)

    def _looks(self, collection: Route) -> list[Action]:
        if one := self._member(collection, "read", "GET"):
            return [self._step(one)]
        listing, example = self._find("list", "GET", collection.shape), self.operations[collection].example
        kept = f"{{{{{self.ids[collection.shape]}_listed}}}}"
        return [self._step(listing, holds=[{_telling_field(example): kept}])] if listing else []

    def _deletion(self, collection: Route) -> Iterator[Scenario]:
        route, one = self._member(collection, "delete", "DELETE"), self._member(collection, "read", "GET")
        if not (route and one):
            return
        second = varied(self.spec, self.operations[collection].example, "b")
        keep = {"second": "|".join(dict.fromkeys([re.findall(r"\{(\w+)\}", one.path)[-1], "id", "_id"]))}
        gone = self._step(one, last="second").model_copy(update={"status": [404, 410]})
        steps = [
            self._step(collection, send=second, keep=keep, excused=REFUSALS),
            self._step(route, last="second", excused=[403, 409]),
            gone,
            self._step(one),
        ]
        yield Scenario(name=f"{route} removes that record alone", checks=steps)

    def _guard(self, collection: Route) -> Iterator[Scenario]:
        one = self._member(collection, "read", "GET") or self._find("list", "GET", collection.shape)
        if one and self.log_in and self.operations[one].needs_token:
            stranger = Action(request=self._step(one).request, status=[401, 403, 404, 422])
            yield Scenario(name=f"{one} needs a token", shows="refusal", checks=[stranger])

    def _second_user(self, sign_up: Route, log_in: Route, collections: list[Route]) -> Iterator[Scenario]:
        """Records may be meant for all. But one that is a 404 to somebody must not be in their list."""
        account, given = varied(self.spec, self.operations[sign_up].example, "d"), self.operations[log_in].example
        if not (isinstance(account, dict) and isinstance(given, dict) and given):
            return
        given = {name: account.get(name, value) for name, value in given.items()}
        steps = [
            self._step(sign_up, send=account, excused=REFUSALS),
            self._step(log_in, send=given, keep={"other_token": _TOKEN_FIELDS}, excused=REFUSALS),
        ]
        as_other = {"headers": {"Authorization": "Bearer {{other_token}}"}}
        for collection in collections:
            one, listing = self._member(collection, "read", "GET"), self._find("list", "GET", collection.shape)
            if one and listing and self.operations[one].needs_token:
                field = _telling_field(self.operations[collection].example)
                record = {field: f"{{{{{self.ids[collection.shape]}_{field}}}}}"}
                steps += [
                    self._step(one).model_copy(update=as_other | {"status": 404, "excused": [*SUCCESS, 401, 403]}),
                    self._step(listing, absent=[record], excused=REFUSALS).model_copy(update=as_other),
                ]
                yield Scenario(name=f"{listing} lists nothing that {one} hides", shows="refusal", checks=steps)
                steps = []

    def _step(self, route: Route, last: str = "", **fields: Any) -> Action:
        """Each parameter is the id of a record of the collection before it, or for the last one, the kept `last`."""
        operation, parts = self.operations[route], route.shape.split("{}")
        names = [self.ids.get("{}".join(parts[: count + 1]).rstrip("/")) for count in range(len(parts) - 1)]
        names[-1:] = [last] if last else names[-1:]
        path = parts[0] + "".join(
            (f"{{{{{it}}}}}" if it else "1") + part for it, part in zip(names, parts[1:], strict=True)
        )
        if operation.needs_token:
            fields["headers"] = {"Authorization": "Bearer {{token}}"} if self.log_in else {}
            fields["excused"] = [*fields.get("excused", []), *([] if self.log_in else [401])]
        elif "excused" in fields:
            fields["excused"] = [401, *fields["excused"]]
        is_stated = any(str(route) in it and str(operation.status) in it for it in self.spec.sentences)
        fields.setdefault("send", operation.example if route.method in ("POST", "PUT", "PATCH") else None)
        status = operation.status if is_stated and operation.status in SUCCESS and route.method != "GET" else None
        return Action(request=f"{route.method} {path}", status=status or SUCCESS, **fields)

    def _find(self, does: str, method: str, shape: str = "") -> Route | None:
        found = (route for route, it in self.operations.items() if (it.does, route.method) == (does, method))
        return next((route for route in found if shape in ("", route.shape)), None)

    def _member(self, collection: Route, does: str, method: str) -> Route | None:
        return self._find(does, method, f"{collection.shape}/{{}}")


def varied(spec: Spec, example: JsonValue, letter: str) -> Any:
    """Other text in each field, but for values that the description gives, which may be the only ones allowed."""
    if isinstance(example, dict):
        return {name: varied(spec, value, letter) for name, value in example.items()}
    if not isinstance(example, str) or example in spec.text or re.fullmatch(r"[\d\W_TZ]+", example):
        return example
    return letter + example if "@" in example else example + letter


def _telling_field(example: JsonValue) -> str:
    """One whose value tells this record from others."""
    fields = (
        {name: it for name, it in example.items() if re.fullmatch(r"\w+", name)} if isinstance(example, dict) else {}
    )
    return next((name for name, value in fields.items() if isinstance(value, str)), next(iter(fields), ""))


def _depth(route: Route) -> int:
    return route.shape.count("{}")
