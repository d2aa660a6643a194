"""The tester lists a program's routes, commands or functions, and decides what a vague description leaves open."""

import re
import shlex
from contextlib import suppress
from typing import Any, get_args

from pydantic import ValidationError

from codeteam.run import Run
from codeteam.spec import Operation, Spec
from codeteam.spec.reading import Work
from codeteam.spec.routes import METHODS
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import as_json, as_line, render
from codeteam.team.replies import json_object, strings_in, without_reasoning

Interface = tuple[tuple[str, ...], tuple[Operation, ...]]  # the assumptions, and the operations
_FEW_BEHAVIOURS = 2
_SUCCESSES = [200, 201, 202, 204, 301, 302, 303, 307, 308]
_SAMPLE_BODY = {"harbour": "Vigo", "depth": 12}  # in the prompt, from where a small model copies its route


class InterfaceReader(Assignment[Interface]):
    role = "tester"
    tries = 2

    def __init__(self, run: Run, spec: Spec, *, is_new: bool) -> None:
        super().__init__(run, "the interface")
        self._spec = spec
        self._is_new = is_new
        self._has_routes = spec.kind in ("api", "page", "sam")
        # Asked to decide what a full description leaves open, a small model contradicts it.
        self._is_brief = len(spec.behaviours) <= _FEW_BEHAVIOURS and not (spec.examples or spec.written_routes)
        self._decides_answers = is_new and self._is_brief and self._has_routes

    def prompt(self) -> Prompt:
        does = schemas.one_of(get_args(Work))
        value = schemas.either(*({"type": it} for it in ("string", "number", "boolean", "array", "object")))
        body = schemas.either({"type": "null"}, schemas.table(value))
        route = {
            "method": schemas.one_of(METHODS),
            "path": schemas.text(120),
            "does": does,
            "body": body,
            "status": {"type": "integer", "enum": _SUCCESSES},
            "needs_token": schemas.BOOLEAN,
        }
        words = schemas.array(schemas.text(60), 12)  # in one string, a small model writes prose
        other = {"arguments": words, "does": does, "sample_values": words}
        if self._spec.kind == "command":  # among the arguments, a small model leaves it out
            other = {"subcommand": schemas.text(40)} | other
        if self._spec.kind == "library":
            other = {"name": schemas.text(120), "does": does, "example": schemas.text(200)}
        entry = schemas.record(route if self._has_routes else other)
        if self._decides_answers:  # asked for them in sentences, a small model copies the sample or stays vague
            plain = route | {"does": schemas.one_of(it for it in get_args(Work) if it != "other")}
            answered = route | {"does": {"const": "other"}, "answer": body}
            entry = schemas.either(schemas.record(plain), schemas.record(answered))
        fields = {"interface": schemas.array(entry, 60)}
        # A small model heeds a key's name more than what is said of it.
        key = "_in_".join(["assumptions", *re.findall(r"\w+", self._spec.human_language)[:1]])
        if self._is_new:
            fields |= {} if self._is_brief else {"is_vague": schemas.BOOLEAN}
            fields[key] = schemas.array(schemas.text(240), 6)
        values = {"key": key, "is_new": self._is_new, "has_routes": self._has_routes, "complaint": self.complaint}
        values["sample_body"] = _SAMPLE_BODY
        text = render(
            "interface", spec=self._spec, is_brief=self._is_brief, decides_answers=self._decides_answers, **values
        )
        return Prompt(text, schema=schemas.record(fields), temperature=0.5 if self.complaints else 0)

    def read(self, text: str, prompt: Prompt) -> Interface:
        fields, operations = json_object(without_reasoning(text)) or {}, dict[str, Operation]()
        answers = []
        for entry in entries if isinstance(entries := fields.get("interface"), list) else ():
            with suppress(ValidationError, AttributeError, TypeError):
                if operation := self._operation(entry):
                    operations.setdefault(operation.name, operation)
                    if self._decides_answers and entry.get("answer"):
                        answers.append(f"{as_line(operation)} {as_json(entry['answer'])}")
        if not operations and self._is_new and self._spec.kind == "api":
            raise Complaint('"interface" must list the routes')
        is_open = self._is_new and fields.get("is_vague") is not False
        said = next((it for key, it in fields.items() if key.startswith("assumptions")), None)
        assumptions = [" ".join(it.split()) for it in strings_in(said)] * is_open
        new = [it for it in assumptions if re.search(r"\w", it) and it not in self._spec.text]
        interface = tuple(dict.fromkeys([*answers, *new])), tuple(operations.values())
        # Every scenario sends these bodies, and a right server refuses a price of "number".
        sent = [pair for it in operations.values() if isinstance(it.example, dict) for pair in it.example.items()]
        if typed := [name for name, value in sent if value in schemas.TYPE_NAMES]:
            self.doubt(
                interface, f'"{typed[-1]}" holds the name of a type; give each field a value that a user would send'
            )
        return interface

    def fallback(self) -> Interface:
        return self.doubted or ((), tuple(Operation(name=str(route)) for route in self._spec.written_routes))

    def _operation(self, entry: dict[str, Any]) -> Operation | None:
        does: Work = entry["does"] if entry.get("does") in get_args(Work) else "other"
        if not self._has_routes:
            names, values = (self._spec.arguments_in(entry.get(key) or []) for key in ("arguments", "sample_values"))
            first = self._spec.arguments_in(str(entry.get("subcommand") or "").split())
            names, values = (it if it[: len(first)] == first else first + it for it in (names, values))
            example = str(entry.get("example") or shlex.join(values))
            example = example if self._spec.kind == "library" else self._spec.for_any_program(example)
            name = str(entry.get("name") or " ".join(names) or self._spec.program)
            return Operation(name=" ".join(name.split()), does=does, example=example)
        route = Operation(name=f"{entry.get('method')} {entry.get('path')}").route
        if not route or (entry.get("body") == _SAMPLE_BODY and route.path.strip("/") not in self._spec.text):
            return None
        # The description's own name for a parameter may be the field that holds it.
        same = [it for it in self._spec.written_routes if it.serves(str(route))]
        same.sort(key=lambda it: it.shape != route.shape)
        return Operation(
            name=str(next(iter(same), route)) + f"?{route.query}" * bool(route.query),
            does=does,
            example=entry.get("body") if route.method not in ("GET", "DELETE") else None,
            status=entry.get("status"),
            needs_token=entry.get("needs_token") is True,
        )
