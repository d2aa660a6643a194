"""Scenarios for a JSON API: each operation, each stated status, each rule on both sides, and a restart."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.application import Application, Field, Operation, Record, Rule
from codeteam.spec.clauses import Clause
from codeteam.spec.requests import Made, Requests
from codeteam.spec.values import ABSENT, both_sides, sound_value

_NO_CRASH = list(range(200, 500))


def api_scenarios(application: Application) -> Iterator[Scenario]:
    writer = _Writer(application)
    for operation in application.operations:
        yield from getattr(writer, operation.kind)(operation)
        if operation.record and operation.parameters:
            yield writer.unknown_record(operation)
    for record in application.records if application.storage != "memory" else ():
        yield from writer.restart(record)


class _Writer:
    """A method for each kind of operation."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self._used: Any = []

    def create(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        plain = {name: value for name, value in made.sent.items() if not operation.unread}
        story.steps[-1] = story.steps[-1].model_copy(update={"holds": [plain] if plain else []})
        yield self._scenario(operation, f"creates one {record.singular}", story)
        for field in record.fields:
            if field.default_quote:
                story = Requests(self.application, self._used)
                story.create(record, {field.name: ABSENT}, holds=[{field.name: field.default}])
                yield self._scenario(operation, f"gives {field.name} its default", story, field.default_quote)
            for rule in field.rules.values() if field.source == "given" else ():
                if rule.quote:
                    yield self._record_rule(operation, record, field, rule)
        if operation.unread:
            story = Requests(self.application, self._used)
            story.create(record, keys=[field.name for field in record.fields if field.source == "computed"])
            yield self._scenario(operation, "fills in its fields", story, shows="guess")
            for values in [{}, *_variations([it for it in record.editable if not it.refers])]:
                story.create(record, values, status=_NO_CRASH)
            yield self._scenario(operation, "takes other values", story, shows="probe")

    def list(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        # A unit or a model may have been asked to wrap the list, or to page it.
        is_array = not operation.unread and self.application.framework is not None
        if not record.parent:
            story.send(operation, json=[] if is_array else None)
        made = story.create(record)
        story.send(operation, made.parent, holds=[self._likeness(made)])
        yield self._scenario(operation, f"lists the {record.name}", story, fresh=True)
        shows = "result" if is_array else "guess"
        if operation.order and (field := record.field(operation.order.field) or _first_given(record)).source == "given":
            story = Requests(self.application, self._used)
            values = [sound_value(field, turn) for turn in (1, 2, 0)]
            parent = [story.create(record, {field.name: value}) for value in values][-1].parent
            ordered = sorted(values) if field.name == operation.order.field else values
            rows = [{field.name: value} for value in ordered[:: -1 if operation.order.descending else 1]]
            story.send(operation, parent, json=rows)
            yield self._scenario(operation, "keeps its order", story, operation.order.quote, shows, fresh=True)
        for name in operation.filters:
            yield from self._filter(operation, record, name, shows)
        if operation.unread:
            story = Requests(self.application, self._used)
            made = [story.create(record, values) for values in [{}, *_variations(record.editable)[:2]]][-1]
            story.send(operation, made.parent, status=_NO_CRASH)
            # Nothing says what these parameters take, so a wrong guess may even crash it.
            held = [it[0] if isinstance(it, list) and it else it for it in made.sent.values()]
            for field, value in product(operation.inputs, ["2", "true", *held[:4]]):
                story.send(operation, made.parent, {field.name: value}, status=[*_NO_CRASH, 500])
            yield self._scenario(operation, "takes its parameters", story, shows="probe", fresh=True)

    def read(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        story.send(operation, made, holds=[self._likeness(made)])
        yield self._scenario(operation, f"gives one {record.singular}", story)

    def update(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        free = [field for field in record.editable if field.name != operation.key and not field.refers]
        named = [field for field in free if field.name in operation.quote] or free
        change = {field.name: sound_value(field, 1) for field in named[:1]}
        story.send(operation, made, send=made.sent | change if operation.method == "PUT" else change)
        self._look(story, made, holds=[change])
        yield self._scenario(
            operation, f"changes one {record.singular}", story, shows="guess" if operation.unread else "result"
        )

    def delete(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        story.send(operation, made)
        if self.application.missing_quote:
            story.send(self.application.operation("read", record.name) or operation, made, status=404)
        yield self._scenario(
            operation, f"deletes one {record.singular}", story, shows="guess" if operation.unread else "result"
        )

    def action(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = self._ready(story, record, operation)
        wanted = {it.field: _after(record, it.field, 1) if it.counts else it.value for it in operation.effects}
        target = made.sent.get(operation.redirects_to)
        story.call(operation, made, {}, answer_headers={"Location": target} if target else {})
        if wanted:
            self._look(story, made, holds=[wanted])
        if operation.refuses_repeat:
            story.call(operation, made, {}, status=operation.refuses_repeat)
        elif counted := {it.field: _after(record, it.field, 2) for it in operation.effects if it.counts}:
            story.call(operation, made, {})
            self._look(story, made, holds=[counted])
        # With a refusal that was not read, even the first request may rightly fail.
        known = {404, operation.refuses_repeat, *(rule.status for it in operation.inputs for rule in it.rules.values())}
        is_certain = wanted and set(Clause(operation.quote).errors) <= known
        yield self._scenario(operation, "does its work", story, shows="result" if is_certain else "guess")
        yield from self._input_rules(operation, record)
        story = Requests(self.application, self._used)
        made = story.create(record)
        for child in (it for it in self.application.records if it.parent == record.name and operation.gives_result):
            story.call(operation, made, {}, status=_NO_CRASH)
            for values in [{}, *_variations([it for it in child.editable if not it.refers])[:3]]:
                story.create(child, values, status=_NO_CRASH)
        for values in [{}, {}, *_variations(operation.inputs)]:
            story.call(operation, made, values, status=_NO_CRASH)
        yield self._scenario(operation, "can be repeated", story, shows="probe", fresh=True)

    def constant(self, operation: Operation) -> Iterator[Scenario]:
        story = Requests(self.application, self._used)
        story.send(operation, json=operation.answer)
        yield self._scenario(operation, "gives its answer", story)

    def function(self, operation: Operation) -> Iterator[Scenario]:
        story = Requests(self.application, self._used)
        story.call(operation, None, {}, keys=sorted(operation.answer) if isinstance(operation.answer, dict) else [])
        if operation.answer_is_stated:
            story.call(operation, None, {}, json=operation.answer)
        yield self._scenario(operation, "answers", story, shows="guess")
        yield from self._input_rules(operation, None)
        story = Requests(self.application, self._used)
        story.call(operation, None, {}, status=_NO_CRASH)
        for record in self.application.records:
            for values in [{}, {}, *_variations([it for it in record.editable if not it.refers])[:3]]:
                story.create(record, values, status=_NO_CRASH)
        for values in [{}, *_variations(operation.inputs)]:
            story.call(operation, None, values, status=_NO_CRASH)
        yield self._scenario(operation, "takes other values", story, shows="probe", fresh=True)

    def unknown_record(self, operation: Operation) -> Scenario:
        record, story = self._begin(operation)
        sends = operation.kind in ("create", "update") or (operation.inputs and operation.method != "GET")
        body = story.body(operation.inputs or record.editable, {}) if sends else None
        story.send(operation, send=body, status=404)
        quote = operation.quote if 404 in Clause(operation.quote).errors else self.application.missing_quote
        return self._scenario(operation, "refuses an unknown id", story, quote, "refusal" if quote else "guess")

    def restart(self, record: Record) -> Iterator[Scenario]:
        story = Requests(self.application, self._used)
        made = story.create(record)
        story.steps.append(Action(restart=True))
        if operation := self._look(story, made, holds=[self._likeness(made)]):
            yield self._scenario(operation, "outlasts a restart", story, self.application.storage_quote)

    def _record_rule(self, operation: Operation, record: Record, field: Field, rule: Rule) -> Scenario:
        story, status = Requests(self.application, self._used), self._refusal(rule)
        if rule.kind == "unique":
            story.create(record, {field.name: story.create(record).sent[field.name]}, status=status)
            story.create(record)
        else:
            allowed, refused = both_sides(field, rule)
            for value in refused:
                story.create(record, {field.name: value}, status=status)
            for value in allowed:
                story.create(record, {field.name: value})
        return self._scenario(operation, f"checks {field.name}: {rule.kind}", story, rule.quote, "refusal")

    def _input_rules(self, operation: Operation, record: Record | None) -> Iterator[Scenario]:
        for field in operation.inputs:
            for rule in field.rules.values():
                story = Requests(self.application, self._used)
                made = story.create(record) if record else None
                allowed, refused = both_sides(field, rule)
                for value in refused if field.name not in operation.parameters or rule.kind != "required" else ():
                    story.call(operation, made, {field.name: value}, status=self._refusal(rule))
                for value in [] if record else allowed:
                    story.call(operation, made, {field.name: value})
                name = f"checks {field.name}: {rule.kind}"
                yield self._scenario(operation, name, story, rule.quote, "refusal")

    def _filter(self, operation: Operation, record: Record, name: str, shows: Any) -> Iterator[Scenario]:
        story, field = Requests(self.application, self._used), record.field(name)
        assert field
        setters = [(it, e.value) for it in self.application.operations for e in it.effects if e.field == name]
        setters = [(it, value) for it, value in setters if value not in (None, field.default)]
        if field.source == "given" and not field.refers:
            value = sound_value(field, 1)
            made = [story.create(record, {name: it}) for it in (sound_value(field), value)][1]
        elif setters:
            value, made = setters[0][1], [story.create(record), story.create(record)][1]
            story.call(setters[0][0], made, {})
        else:
            return
        story.send(operation, made.parent, {name: value}, json=[{name: value}])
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

    def _look(self, story: Requests, made: Made, **expected: Any) -> Operation | None:
        for kind, target in (("read", made), ("list", made.parent)):
            if operation := self.application.operation(kind, made.record.name):
                story.send(operation, target, **expected)
                return operation
        return None

    def _likeness(self, made: Made) -> dict[str, Any]:
        name = _first_given(made.record).name
        return {name: made.sent.get(name)}

    def _refusal(self, rule: Rule) -> Any:
        stated = rule.status or (self.application.invalid_status if rule.kind != "unique" else None)
        return stated or list(dict.fromkeys([self.application.refusal(rule), 400, 404, 409, 422]))

    def _begin(self, operation: Operation) -> tuple[Record, Requests]:
        return self.application.record(operation.record), Requests(self.application, self._used)

    def _scenario(
        self,
        operation: Operation,
        does: str,
        story: Requests,
        quote: str = "",
        shows: Any = "result",
        fresh: bool = False,
    ) -> Scenario:
        makers = [self.application.operation("create", made.record.name) for made in story.made]
        is_touchy = [bool(maker and maker.unread) for maker in makers]
        # A rule that was not read may rightly refuse a second record, or an edge value.
        is_doubtful = sum(is_touchy) > 1 or (any(is_touchy) and shows == "refusal")
        return Scenario(
            name=f"{operation.name} {does}",
            quote=quote or operation.quote,
            operations=[operation.name],
            checks=list(story.steps),
            fresh=fresh or story.repeats or any(is_touchy),
            shows="guess" if is_doubtful and shows != "probe" else shows,
        )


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


def _first_given(record: Record) -> Field:
    given = [field for field in record.fields if field.source == "given"] or record.fields
    return next((field for field in given if field.kind == "text"), given[0])


def _after(record: Record, name: str, times: int) -> Any:
    field = record.field(name)
    start: Any = 0 if not field else sound_value(field) if field.source == "given" else field.default or 0
    return start + times
