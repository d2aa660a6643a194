"""Scenarios for plain work on records: create, list, read, update and delete, with each rule on both sides."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from codeteam.scenario import Scenario
from codeteam.spec.application import Field, Operation, Record, Rule
from codeteam.spec.clauses import Clause
from codeteam.spec.requests import ANY_REFUSAL, INVALID, telling_field
from codeteam.spec.scenario_writer import ScenarioWriter
from codeteam.spec.values import ABSENT, both_sides, sound_value, variations

_ANSWERS_WITH_IT = re.compile(r"\b(?:returns? (?:it|the)|20[01] with|devuelve|get back)\b", re.I)


class RecordWriter(ScenarioWriter):
    def create(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = story.create(record)
        if not self.application.is_foreign or _ANSWERS_WITH_IT.search(operation.quote + operation.status_quote):
            story.steps[-1] = story.steps[-1].model_copy(update={"holds": _some(story.echo(made))})
        story.look(made, holds=_some(story.echo(made)))
        quote = " ".join(filter(None, [record.quote, operation.quote]))
        yield story.scenario(operation, f"creates one {record.singular}", quote)
        yield from self._lasting(operation, story, made, holds=_some(story.echo(made)))
        for field in record.fields:
            if field.default_quote:
                story, default = self._story(), [{field.name: field.default}]
                made = story.create(record, {field.name: ABSENT})
                if not story.look(made, holds=default):
                    story.steps[-1] = story.steps[-1].model_copy(update={"holds": default})
                yield story.scenario(operation, f"gives {field.name} its default", field.default_quote)
            for rule in field.rules.values() if field.source == "given" else ():
                if rule.quote:
                    yield self._record_rule(operation, record, field, rule)
        if operation.unread:
            story = self._story()
            story.create(record, keys=[field.name for field in record.fields if field.source == "computed"])
            yield story.scenario(operation, "fills in its fields", shows="guess")
            story = self._story()
            for values in [{}, {}, *variations([it for it in record.editable if not it.refers])]:
                story.create(record, values, status="any")
            yield story.scenario(operation, "takes other values", shows="probe")

    def list(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        # Any other code may wrap the list, or page it.
        is_array = not operation.unread and self.application.framework is not None
        if not record.parent:
            story.send(operation, json=[] if is_array else None)
        made = [story.create(record), story.create(record, story.another(record))]
        story.send(operation, made[0].parent, holds=[story.likeness(it) for it in made])
        yield story.scenario(operation, f"lists the {record.name}", fresh=True)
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
            yield story.scenario(operation, "keeps its order", operation.order.quote, shows, fresh=True)
        for name in operation.filters:
            yield from self._filter(operation, record, name, shows, is_array)
        if record.parent:
            story = self._story()
            child = story.create(record)
            owner = self.application.record(record.parent)
            story.send(operation, story.create(owner, story.another(owner)), absent=[story.likeness(child)])
            yield story.scenario(operation, "keeps to its own")
        if operation.unread:
            story = self._story()
            last = [story.create(record, values) for values in [{}, *variations(record.editable)[:2]]][-1]
            story.send(operation, last.parent, status="any")
            # Nothing says what these parameters take, so a wrong guess may even crash it.
            held = [it[0] if isinstance(it, list) and it else it for it in last.sent.values()]
            for field, value in product(operation.inputs, ["2", "true", *held[:4]]):
                story.send(operation, last.parent, {field.name: value}, status="any", excused=[500])
            yield story.scenario(operation, "takes its parameters", shows="probe", fresh=True)

    def read(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        for made in [story.create(record), story.create(record, story.another(record))]:
            story.send(operation, made, holds=_some(story.echo(made)))
        yield story.scenario(operation, f"gives one {record.singular}")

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
        yield story.scenario(operation, f"changes one {record.singular}", shows=shows)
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
        yield story.scenario(operation, f"deletes one {record.singular}", shows=shows, fresh="status" not in gone)
        yield from self._lasting(operation, story, made, shows, **gone)

    def unknown_record(self, operation: Operation) -> Scenario:
        record, story = self._begin(operation)
        sends = operation.kind in ("create", "update") or (operation.inputs and operation.method != "GET")
        body = story.body(operation.inputs or record.editable, {}) if sends else None
        # Its ids may be of another form, and its body may be looked at first.
        story.send(
            operation, send=body, status=404, keys=self._error_keys(), excused=INVALID * self.application.is_foreign
        )
        quote = operation.quote if 404 in Clause(operation.quote).errors else self.application.missing_quote
        return story.scenario(operation, "refuses an unknown id", quote, "refusal" if quote else "guess")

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
        return story.scenario(operation, f"checks {field.name}: {rule.kind}", rule.quote, "refusal")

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
        scenario = story.scenario(operation, f"filters by {name}", shows=shows, fresh=True)
        # It cannot pass before the action is written, so it is the action that it tries.
        yield (
            scenario
            if field.source == "given"
            else scenario.model_copy(update={"operations": [operation.name, setters[0][0].name]})
        )


def _some(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [fields] if fields else []
