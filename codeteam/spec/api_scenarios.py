"""Scenarios for a JSON API. Those of its actions, constants and functions are written here."""

import re
from collections.abc import Iterator
from typing import Any

from codeteam.scenario import Scenario
from codeteam.spec.access_scenarios import access_scenarios
from codeteam.spec.application import ACCOUNT_KINDS, Application, Operation, Record
from codeteam.spec.clauses import Clause
from codeteam.spec.record_scenarios import RecordWriter
from codeteam.spec.requests import INVALID, Made, Requests
from codeteam.spec.scenario_writer import ScenarioWriter
from codeteam.spec.values import both_sides, sound_value, variations


def api_scenarios(application: Application) -> Iterator[Scenario]:
    used: list[tuple[str, Any]] = []
    records, logic = RecordWriter(application, used), _LogicWriter(application, used)
    yield from access_scenarios(application, used)
    for operation in (it for it in application.operations if it.kind not in ACCOUNT_KINDS):
        writer = logic if operation.kind in ("action", "constant", "function") else records
        yield from getattr(writer, operation.kind)(operation)
        if operation.record and operation.parameters:
            yield records.unknown_record(operation)


class _LogicWriter(ScenarioWriter):
    def action(self, operation: Operation) -> Iterator[Scenario]:
        record, story = self._begin(operation)
        made = self._ready(story, record, operation)
        wanted = {it.field: _after(record, it.field, 1) if it.counts else it.value for it in operation.effects}
        target = made.sent.get(operation.redirects_to)
        headers = {"Location": target} if target else {}
        excused = INVALID * bool(self.application.is_foreign and operation.inputs)
        # Where nothing says how, at least something must change.
        is_vague = not (wanted or target) and operation.method != "GET" and story.look(made, keep={"before": ""})
        story.call(operation, made, {}, answer_headers=headers, excused=excused)
        if wanted or is_vague:
            story.look(made, **({"holds": [wanted]} if wanted else {"unlike": "before"}))
        if operation.refuses_repeat:
            story.call(operation, made, {}, status=operation.refuses_repeat)
        elif counted := {it.field: _after(record, it.field, 2) for it in operation.effects if it.counts}:
            story.call(operation, made, {})
            story.look(made, holds=[wanted := counted])
        # With a refusal that was not read, even the first request may rightly fail.
        known = {404, operation.refuses_repeat, *(rule.status for it in operation.inputs for rule in it.rules.values())}
        shows = "result" if (wanted or target) and set(Clause(operation.quote).errors) <= known else "guess"
        yield story.scenario(operation, "does its work", shows=shows)
        if wanted:
            yield from self._lasting(operation, story, made, shows, holds=[wanted])
        yield from self._input_rules(operation, record)
        story = self._story()
        made = story.create(record)
        for child in (it for it in self.application.records if it.parent == record.name and operation.gives_result):
            story.call(operation, made, {}, status="any")
            for values in [{}, *variations([it for it in child.editable if not it.refers])[:3]]:
                story.create(child, values, status="any")
        for values in [{}, {}, *variations(operation.inputs)]:
            story.call(operation, made, values, status="any")
        yield story.scenario(operation, "can be repeated", shows="probe", fresh=True)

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
        yield story.scenario(operation, "gives its answer", shows="result" if is_exact else "change")

    def function(self, operation: Operation) -> Iterator[Scenario]:
        story = self._story()
        if operation.answer_is_stated:
            story.call(operation, None, {}, json=operation.answer)
        elif operation.answers_with_array:
            story.call(operation, None, {}, matches=[r"\A\s*\["])
        else:
            story.call(operation, None, {}, keys=sorted(operation.answer) if isinstance(operation.answer, dict) else [])
        yield story.scenario(operation, "answers", shows="guess")
        yield from self._input_rules(operation, None)
        story = self._story()
        story.call(operation, None, {}, status="any")
        for record in self.application.records:
            for values in [{}, {}, *variations([it for it in record.editable if not it.refers])[:3]]:
                story.create(record, values, status="any")
        for values in [{}, *variations(operation.inputs)]:
            story.call(operation, None, values, status="any")
        yield story.scenario(operation, "takes other values", shows="probe", fresh=True)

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
                yield story.scenario(operation, name, rule.quote, "refusal")

    def _ready(self, story: Requests, record: Record, operation: Operation) -> Made:
        """A record on which the action will show: one that is returned has first been borrowed."""
        made = story.create(record)
        idle = {it.field for it in operation.effects if (field := record.field(it.field)) and field.default == it.value}
        for other in self.application.operations[: self.application.operations.index(operation)]:
            if other.record == record.name and idle & {effect.field for effect in other.effects}:
                story.call(other, made, {})
                break
        return made


def _is_a_signal(answer: Any) -> bool:
    values = answer.values() if isinstance(answer, dict) else [None]
    return all(it is True or re.fullmatch(r"(?i)ok|up|healthy|alive|pong|v?\d+\.\d+\.\d+", str(it)) for it in values)


def _after(record: Record, name: str, times: int) -> Any:
    field = record.field(name)
    start: Any = 0 if not field else sound_value(field) if field.source == "given" else field.default or 0
    return start + times
