"""Supplies the records that a tester's steps take for granted, which is a small model's commonest mistake."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from codeteam.scenario import KEPT, SUCCESS, Action, Scenario
from codeteam.spec import Route, Spec
from codeteam.spec.blanks import kept_id, stores, with_ids
from codeteam.spec.derived import REFUSALS, varied


class SetUp:
    """The steps of one scenario, which starts with no data. The tester wrote `earlier` just before it.

    `story` is what those stored, where the tester's lists go on from each other.
    """

    def __init__(self, spec: Spec, earlier: Sequence[Scenario], story: Sequence[Action] = ()) -> None:
        self._spec = spec
        self._earlier = earlier
        self._examples = {
            route.shape: it.example
            for it in spec.interface
            if (route := it.route) and (it.does, route.method) == ("create", "POST")
            if isinstance(it.example, dict) and not it.needs_token
        }
        self._names: dict[str, str] = {}  # under which an id is kept, by the path that the tester gave its record
        self._story = story
        self._retold = len(story)  # how many of its steps the scenario begins with
        self.steps = list(story)

    @property
    def story(self) -> list[Action]:
        """For the next scenario."""
        own = map(_as_set_up, filter(_changes_data, self.steps[self._retold :]))
        return [*self.steps[: self._retold], *self._story[self._retold :], *own]

    def add(self, step: Action) -> bool:
        """After the steps that it needs. It is left out if it uses a value that no step keeps."""
        self._go_back_for(step)
        is_first, step = not self.steps, with_ids(step, self.steps)
        self._borrow_for(step)
        if is_first and self._spec.keeps_data and step.run and step.exit_code == 0:
            self._borrow_commands_for(step)
        if route := self._route(step):
            step = self._with_records(self._by_its_id(self._with_body(step, route), route), route)
        elif step.request and self._spec.routes and min(step.statuses) < 400:
            step = step.model_copy(update={"excused": [404, 405]})  # the tester may have made the route up
        if _variables(f"{step.request} {step.headers}") - self._kept():
            return False
        if is_first and step.statuses == [409]:  # with no data, nothing can be in its way but itself
            self.steps.append(step.expecting())
        self.steps.append(step)
        return True

    def _go_back_for(self, step: Action) -> None:
        """An empty list that nothing has emptied belongs before the story's first addition to it."""
        retold, own = self.steps[: self._retold], self.steps[self._retold :]
        requests, adding = [it.request for it in retold], step.request.replace("GET ", "POST ", 1)
        only_adds = all(it.startswith("POST ") for it in requests) and not any(map(_changes_data, own))
        if step.json_ == [] and only_adds and adding in requests:
            self._retold = requests.index(adding)
            self.steps = [*retold[: self._retold], *own]

    def _borrow_for(self, step: Action) -> None:
        """What an earlier scenario stored, up to the step that keeps a missing value or sends a word of the path."""
        missing = _variables(f"{step.request} {step.headers} {step.send}") - self._kept()
        route, words = self._route(step), step.request.partition("?")[0].split("/")
        is_meant = route and not self.steps and 404 not in step.statuses
        named = [it for it, part in zip(words, route.shape.split("/"), strict=False) if part == "{}"] if route else []
        for scenario in self._earlier:
            storing = [it for it in scenario.checks if stores(it)]
            for count, it in enumerate(storing, 1):
                sent = it.send.values() if isinstance(it.send, dict) and is_meant else ()
                if missing & it.keep.keys() or any(value in named for value in sent):
                    self.steps += [new for new in map(_as_set_up, storing[:count]) if new not in self.steps]
                    return self._borrow_for(step)
        return None

    def _borrow_commands_for(self, step: Action) -> None:
        """Those of another subcommand that an earlier scenario began with, if this one is to print what they stored."""
        printed = set(re.findall(r"[^\W\d]+", " ".join([step.output or "", *step.contains])))
        for scenario in self._earlier:
            subcommand = scenario.checks[0].run.split()[1:2]
            alike = [it for it in scenario.checks if it.run.split()[1:2] == subcommand and it.exit_code == 0]
            storing = [it for it in alike if printed & set(it.run.split()[2:])]
            if storing and subcommand != step.run.split()[1:2]:
                self.steps += [it.expecting() for it in storing]
                return

    def _with_body(self, step: Action, route: Route) -> Action:
        """A request for what is absent is otherwise sound, or a right server may refuse it for its lack of a body."""
        body = next((it.example for it in self._spec.interface if it.route == route), None)
        is_bare = step.send is None and step.statuses == [404] and isinstance(body, dict)
        return step.model_copy(update={"send": body}) if is_bare else step

    def _by_its_id(self, step: Action, route: Route) -> Action:
        """In place of another of the record's fields."""
        words = step.request.split("/")
        for at in (at for at, part in enumerate(route.path.split("/")) if part == "{id}"):
            for place, made in enumerate(self.steps):
                sent = made.send if isinstance(made.send, dict) and "id" not in made.send else {}
                is_its = made.request == f"POST /{'/'.join(words[1:at])}" and words[at] in sent.values()
                if is_its and stores(made):
                    words[at] = kept_id(self.steps, place)
        return step.model_copy(update={"request": "/".join(words)})

    def _with_records(self, step: Action, route: Route) -> Action:
        path, mark, query = step.request.partition(" ")[2].partition("?")
        words, shape = path.split("/"), route.shape.split("/")
        listed = step.json_ if isinstance(step.json_, list) else step.holds
        expected = [it for it in listed if isinstance(it, dict)] * (route.method == "GET")
        # What the description itself names may be there from the start.
        is_stated = any(isinstance(it, str) and it in self._spec.text for one in expected for it in one.values())
        may_create = not is_stated and 404 not in step.statuses
        for at in (at for at, word in enumerate(shape) if word == "{}" and "/".join(shape[:at]) in self._examples):
            collection, record = "/".join(shape[:at]), "/".join(words[: at + 1])
            variable = KEPT.fullmatch(words[at])
            is_missing = variable[1] not in self._kept() if variable else not self._has_added_to(collection)
            if may_create and is_missing and record not in self._names:
                name = self._names[record] = variable[1] if variable else f"made{len(self._names) + 1}"
                keep = {name: "|".join(dict.fromkeys([route.path.split("/")[at].strip("{}"), "id", "_id"]))}
                like = expected[0] if expected and at == len(shape) - 1 else {}
                self._create(collection, "/".join(words[:at]), like, keep)
            words[at] = f"{{{{{self._names[record]}}}}}" if record in self._names else words[at]
        if may_create and route.shape in self._examples and not self._has_added_to(route.shape):
            for like in expected:
                self._create(route.shape, "/".join(words), like, {})
        return step.model_copy(update={"request": f"{route.method} {'/'.join(words)}{mark}{query}"})

    def _create(self, collection: str, path: str, like: dict[str, Any], keep: dict[str, str]) -> None:
        made = sum(it.request == f"POST {path}" for it in self.steps)  # a field may have to be unique
        example = varied(self._spec, self._examples[collection], "b" * made)
        body = {name: like.get(name, value) for name, value in example.items()}
        self.steps.append(Action(request=f"POST {path}", send=body, status=SUCCESS, keep=keep, excused=REFUSALS))

    def _has_added_to(self, collection: str) -> bool:
        routes = [self._route(it) for it in self.steps if stores(it)]
        return any(it and (it.method, it.shape) == ("POST", collection) for it in routes)

    def _route(self, step: Action) -> Route | None:
        return next((it for it in self._spec.routes if it.serves(step.request)), None)

    def _kept(self) -> set[str]:
        return {name for step in self.steps for name in step.keep}


def is_one_story(lists: Iterable[Any]) -> bool:
    """Whether the tester's lists go on from each other, as they do if one counts its ids on from those before it."""
    made: Counter[str] = Counter()
    for entries in (it for it in lists if isinstance(it, list)):
        before = made.copy()
        for entry in (it for it in entries if isinstance(it, dict) and it.get("method") == "POST"):
            path, expected = str(entry.get("path")), entry.get("expect")
            made[path] += entry.get("status") in SUCCESS
            if before[path] and isinstance(expected, dict) and expected.get("id") == made[path]:
                return True
    return False


def _changes_data(step: Action) -> bool:
    return step.request.startswith(("POST ", "PUT ", "PATCH ", "DELETE ")) and min(step.statuses) < 400


def _as_set_up(step: Action) -> Action:
    return step.expecting(status=SUCCESS, keep=step.keep, excused=REFUSALS)


def _variables(text: str) -> set[str]:
    return set(KEPT.findall(text))
