"""Scenarios for a JSON API: each operation, each stated status, each rule on both sides, and a restart."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.access_scenarios import access_scenarios
from codeteam.spec.application import ACCOUNT_KINDS, Application, Field, Operation, Record, Rule
from codeteam.spec.clauses import Clause
from codeteam.spec.requests import ANY_REFUSAL, INVALID, Made, Requests, telling_field
from codeteam.spec.values import ABSENT, both_sides, sound_value

_ANSWERS_WITH_IT = re.compile(r"\b(?:returns? (?:it|the)|20[01] with|devuelve|get back)\b", re.I)


def api_scenarios(application: Application) -> Iterator[Scenario]:
    used: list[tuple[str, Any]] = []
    writer = _Writer(application, used)
    yield from access_scenarios(application, used)
    for operation in (it for it in application.operations if it.kind not in ACCOUNT_KINDS):
        yield from getattr(writer, operation.kind)(operation)
        if operation.record and operation.parameters:
            yield writer.unknown_record(operation)


class _Writer:
    """A method for each kind of operation."""

    def __init__(self, application: Application, used: "list[tuple[str, Any]]") -> None:
        self.application = application
        self._used = used

    def create(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        if not self.application.is_foreign or _ANSWERS_WITH_IT.search(operation.quote + operation.status_quote):
            story.steps[-1] = story.steps[-1].model_copy(update={"holds": _some(story.echo(made))})
        story.look(made, holds=_some(story.echo(made)))
        quote = " ".join(filter(None, [record.quote, operation.quote]))
        yield self._scenario(operation, f"creates one {record.singular}", story, quote)
        yield from self._lasting(operation, story, made, holds=_some(story.echo(made)))
        for field in record.fields:
            if field.default_quote:
                story, default = self._story(), [{field.name: field.default}]
                made = story.create(record, {field.name: ABSENT})
                if not story.look(made, holds=default):
                    story.steps[-1] = story.steps[-1].model_copy(update={"holds": default})
                yield self._scenario(operation, f"gives {field.name} its default", story, field.default_quote)
            for rule in field.rules.values() if field.source == "given" else ():
                if rule.quote:
                    yield self._record_rule(operation, record, field, rule)
        if operation.unread:
            story = self._story()
            story.create(record, keys=[field.name for field in record.fields if field.source == "computed"])
            yield self._scenario(operation, "fills in its fields", story, shows="guess")
            for values in [{}, *_variations([it for it in record.editable if not it.refers])]:
                story.create(record, values, status="any")
            yield self._scenario(operation, "takes other values", story, shows="probe")

    def list(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        # Any other code may wrap the list, or page it.
        is_array = not operation.unread and self.application.framework is not None
        if not record.parent:
            story.send(operation, json=[] if is_array else None)
        made = [story.create(record), story.create(record, story.another(record))]
        story.send(operation, made[0].parent, holds=[story.likeness(it) for it in made])
        yield self._scenario(operation, f"lists the {record.name}", story, fresh=True)
        shows = "guess" if operation.unread and not self.application.is_foreign else "result"
        if (
            operation.order
            and (field := record.field(operation.order.field) or telling_field(record)).source == "given"
        ):
            story = self._story()
            values = [*dict.fromkeys(sound_value(field, turn) for turn in (1, 2, 0))]
            made = [story.create(record, {field.name: value}) for value in values]
            ordered = sorted(values) if field.name == operation.order.field else values
            rows = [{field.name: value} for value in ordered[:: -1 if operation.order.descending else 1]]
            story.send(operation, made[0].parent, **{"json" if is_array else "rows": rows})
            yield self._scenario(operation, "keeps its order", story, operation.order.quote, shows, fresh=True)
        for name in operation.filters:
            yield from self._filter(operation, record, name, shows, is_array)
        if record.parent:
            story = self._story()
            child = story.create(record)
            owner = self.application.record(record.parent)
            story.send(operation, story.create(owner, story.another(owner)), absent=[story.likeness(child)])
            yield self._scenario(operation, "keeps to its own", story)
        if operation.unread:
            story = self._story()
            last = [story.create(record, values) for values in [{}, *_variations(record.editable)[:2]]][-1]
            story.send(operation, last.parent, status="any")
            # Nothing says what these parameters take, so a wrong guess may even crash it.
            held = [it[0] if isinstance(it, list) and it else it for it in last.sent.values()]
            for field, value in product(operation.inputs, ["2", "true", *held[:4]]):
                story.send(operation, last.parent, {field.name: value}, status="any", excused=[500])
            yield self._scenario(operation, "takes its parameters", story, shows="probe", fresh=True)

    def read(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        for made in [story.create(record), story.create(record, story.another(record))]:
            story.send(operation, made, holds=_some(story.echo(made)))
        yield self._scenario(operation, f"gives one {record.singular}", story)

    def update(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made, other = story.create(record), story.create(record, story.another(record))
        free = [field for field in record.editable if field.name != operation.key and not field.refers]
        named = [field for field in free if field.name in operation.quote]
        changed = named or [field for field in free if field.required] or free[:1]
        change = {it.name: sound_value(it, len(self._used) + 1 if "unique" in it.rules else 1) for it in changed}
        self._used += change.items()
        body = made.sent | change if operation.method == "PUT" else change
        excused = INVALID * self.application.is_foreign
        if operation.method == "PATCH" and len(change) > 1:  # what is not sent must stay
            first = next(iter(change))
            story.send(operation, made, send={first: change[first]}, excused=excused)
            story.look(made, holds=_some({it.name: made.sent[it.name] for it in changed[1:] if it.name in made.sent}))
        story.send(operation, made, send=body, excused=excused)
        wanted = _some({name: it for name, it in change.items() if name in story.echo(made) or named})
        story.look(made, holds=wanted)
        story.look(other, holds=[story.likeness(other)])
        shows = "guess" if operation.unread else "result"
        yield self._scenario(operation, f"changes one {record.singular}", story, shows=shows)
        yield from self._lasting(operation, story, made, shows, holds=wanted)

    def delete(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        other, made = story.create(record), story.create(record, story.another(record))
        story.send(operation, made)
        gone: dict[str, Any] = {"absent": [story.likeness(made)]}
        if self.application.operation("read", record.name):
            gone["status"] = 404 if self.application.missing_quote or self.application.framework else "any"
        elif self.application.missing_quote:
            story.send(operation, made, status=404)
        story.look(made, **gone)
        story.look(other, holds=[story.likeness(other)])
        shows = "guess" if operation.unread else "result"
        yield self._scenario(
            operation, f"deletes one {record.singular}", story, shows=shows, fresh="status" not in gone
        )
        yield from self._lasting(operation, story, made, shows, **gone)

    def action(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = self._ready(story, record, operation)
        wanted = {it.field: _after(record, it.field, 1) if it.counts else it.value for it in operation.effects}
        target = made.sent.get(operation.redirects_to)
        headers = {"Location": target} if target else {}
        excused = INVALID * bool(self.application.is_foreign and operation.inputs)
        story.call(operation, made, {}, answer_headers=headers, excused=excused)
        if wanted:
            story.look(made, holds=[wanted])
        if operation.refuses_repeat:
            story.call(operation, made, {}, status=operation.refuses_repeat)
        elif counted := {it.field: _after(record, it.field, 2) for it in operation.effects if it.counts}:
            story.call(operation, made, {})
            story.look(made, holds=[wanted := counted])
        # With a refusal that was not read, even the first request may rightly fail.
        known = {404, operation.refuses_repeat, *(rule.status for it in operation.inputs for rule in it.rules.values())}
        shows = "result" if (wanted or target) and set(Clause(operation.quote).errors) <= known else "guess"
        yield self._scenario(operation, "does its work", story, shows=shows)
        if wanted:
            yield from self._lasting(operation, story, made, shows, holds=[wanted])
        yield from self._input_rules(operation, record)
        story = self._story()
        made = story.create(record)
        for child in (it for it in self.application.records if it.parent == record.name and operation.gives_result):
            story.call(operation, made, {}, status="any")
            for values in [{}, *_variations([it for it in child.editable if not it.refers])[:3]]:
                story.create(child, values, status="any")
        for values in [{}, {}, *_variations(operation.inputs)]:
            story.call(operation, made, values, status="any")
        yield self._scenario(operation, "can be repeated", story, shows="probe", fresh=True)

    def constant(self, operation: Operation) -> Iterator[Scenario]:
        story = self._story()
        # Unless the code was written from it, the answer may have been shown as a sample.
        is_exact = self.application.framework or _is_a_signal(operation.answer)
        keys = (
            [key for key, it in operation.answer.items() if it is not None]
            if isinstance(operation.answer, dict)
            else []
        )
        story.send(operation, **({"json": operation.answer} if is_exact else {"keys": keys}))
        yield self._scenario(operation, "gives its answer", story, shows="result" if is_exact else "change")

    def function(self, operation: Operation) -> Iterator[Scenario]:
        story = self._story()
        if operation.answer_is_stated:
            story.call(operation, None, {}, json=operation.answer)
        elif operation.answers_with_array:
            story.call(operation, None, {}, matches=[r"\A\s*\["])
        else:
            story.call(operation, None, {}, keys=sorted(operation.answer) if isinstance(operation.answer, dict) else [])
        yield self._scenario(operation, "answers", story, shows="guess")
        yield from self._input_rules(operation, None)
        story = self._story()
        story.call(operation, None, {}, status="any")
        for record in self.application.records:
            for values in [{}, {}, *_variations([it for it in record.editable if not it.refers])[:3]]:
                story.create(record, values, status="any")
        for values in [{}, *_variations(operation.inputs)]:
            story.call(operation, None, values, status="any")
        yield self._scenario(operation, "takes other values", story, shows="probe", fresh=True)

    def unknown_record(self, operation: Operation) -> Scenario:
        record, story = self._begin(operation)
        sends = operation.kind in ("create", "update") or (operation.inputs and operation.method != "GET")
        body = story.body(operation.inputs or record.editable, {}) if sends else None
        # Its ids may be of another form, and its body may be looked at first.
        story.send(
            operation, send=body, status=404, keys=self._error_keys(), excused=INVALID * self.application.is_foreign
        )
        quote = operation.quote if 404 in Clause(operation.quote).errors else self.application.missing_quote
        return self._scenario(operation, "refuses an unknown id", story, quote, "refusal" if quote else "guess")

    def _lasting(
        self, operation: Operation, story: Requests, made: Made, shows: Any = "result", **expected: Any
    ) -> Iterator[Scenario]:
        """The story so far, and then what it did must outlast a restart."""
        if self.application.storage != "memory":
            story.steps.append(Action(restart=True))
            if story.look(made, **expected):
                quote = self.application.storage_quote
                yield self._scenario(operation, "outlasts a restart", story, quote, shows, fresh=True)

    def _record_rule(self, operation: Operation, record: Record, field: Field, rule: Rule) -> Scenario:
        story, status = self._story(), self._refusal(rule)
        # First a sound record, or a server that refuses everything would pass.
        first = story.create(record)
        allowed, refused = ([], [first.sent[field.name]]) if rule.kind == "unique" else both_sides(field, rule)
        for value in refused:
            values = {field.name: value}
            excused = ANY_REFUSAL * bool(operation.unread)
            story.create(record, values, status=status, keys=self._error_keys(), excused=excused)
        for value in [] if rule.kind in ("required", "format") else allowed:
            story.create(record, {field.name: value}, is_stated=True)
        return self._scenario(operation, f"checks {field.name}: {rule.kind}", story, rule.quote, "refusal")

    def _input_rules(self, operation: Operation, record: Record | None) -> Iterator[Scenario]:
        for field in operation.inputs:
            for rule in field.rules.values():
                story = self._story()
                made = story.create(record) if record else None
                if self.application.is_foreign and not record:
                    story.call(operation, None, {}, excused=INVALID)
                allowed, refused = both_sides(field, rule)
                for value in refused if field.name not in operation.parameters or rule.kind != "required" else ():
                    story.call(operation, made, {field.name: value}, status=self._refusal(rule))
                for value in [] if record else allowed:
                    story.call(operation, made, {field.name: value})
                name = f"checks {field.name}: {rule.kind}"
                yield self._scenario(operation, name, story, rule.quote, "refusal")

    def _filter(
        self, operation: Operation, record: Record, name: str, shows: Any, is_array: bool
    ) -> Iterator[Scenario]:
        story, field = self._story(), record.field(name)
        assert field
        setters = [(it, e.value) for it in self.application.operations for e in it.effects if e.field == name]
        setters = [(it, value) for it, value in setters if value not in (None, field.default)]
        if field.source == "given" and not field.refers:
            value = sound_value(field, 1)
            other, made = [story.create(record, {name: it}) for it in (sound_value(field), value)]
            unwanted = other.sent[name]
        elif setters:
            value, unwanted = setters[0][1], field.default
            made = [story.create(record), story.create(record, story.another(record))][1]
            story.call(setters[0][0], made, {})
        else:
            return
        found = {"json": [{name: value}]} if is_array else {"holds": [{name: value}], "absent": [{name: unwanted}]}
        story.send(operation, made.parent, {name: value}, **found)
        scenario = self._scenario(operation, f"filters by {name}", story, shows=shows, fresh=True)
        # It cannot pass before the action is written, so it is the action that it tries.
        yield (
            scenario
            if field.source == "given"
            else scenario.model_copy(update={"operations": [operation.name, setters[0][0].name]})
        )

    def _ready(self, story: Requests, record: Record, operation: Operation) -> Made:
        """A record on which the action will show: one that is returned has first been borrowed."""
        made = story.create(record)
        idle = {it.field for it in operation.effects if (field := record.field(it.field)) and field.default == it.value}
        for other in self.application.operations[: self.application.operations.index(operation)]:
            if other.record == record.name and idle & {effect.field for effect in other.effects}:
                story.call(other, made, {})
                break
        return made

    def _error_keys(self) -> "Sequence[str]":
        return [self.application.error_key] if self.application.error_quote else []

    def _refusal(self, rule: Rule) -> Any:
        stated = rule.status or (self.application.invalid_status if rule.kind != "unique" else None)
        return stated or list(dict.fromkeys([self.application.refusal(rule), 400, 404, 409, 422]))

    def _story(self) -> Requests:
        return Requests(self.application, self._used)

    def _begin(self, operation: Operation) -> tuple[Record, Requests]:
        return self.application.record(operation.record), self._story()

    def _scenario(
        self,
        operation: Operation,
        does: str,
        story: Requests,
        quote: str = "",
        shows: Any = "result",
        fresh: bool = False,
    ) -> Scenario:
        names_error = any(step.keys and 400 <= step.statuses[0] < 500 for step in story.steps)
        general = [self.application.error_quote * names_error, operation.status_quote * (shows == "result")]
        return Scenario(
            name=f"{operation.name} {does}",
            quote=" ".join(dict.fromkeys(filter(None, [quote or operation.quote, *general]))),
            operations=[operation.name],
            checks=list(story.steps),
            fresh=fresh or story.needs_empty_store,
            shows=shows,
        )


def _some(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [fields] if fields else []


def _is_a_signal(answer: Any) -> bool:
    values = answer.values() if isinstance(answer, dict) else [None]
    return all(it is True or re.fullmatch(r"(?i)ok|up|healthy|alive|pong|v?\d+\.\d+\.\d+", str(it)) for it in values)


def _variations(fields: "list[Field]") -> "list[dict[str, Any]]":
    """Two samples of a unit that agree on all of these most likely compute the same."""
    varied: list[dict[str, Any]] = []
    for field in fields:
        choices: Any = field.limit("choices")
        varied += [{field.name: sound_value(field, turn)} for turn in range(1, len(choices) if choices else 2)]
        varied += [] if field.required else [{field.name: ABSENT}]
        if field.kind == "number" and not field.refers:
            varied.append({field.name: round(sound_value(field) - 0.7, 2)})
    return [*varied[:8], {field.name: sound_value(field, 1) for field in fields}] if fields else []


def _after(record: Record, name: str, times: int) -> Any:
    field = record.field(name)
    start: Any = 0 if not field else sound_value(field) if field.source == "given" else field.default or 0
    return start + times
