"""The tester writes a scenario for each sentence. It never sees the code, so that agreement with it is evidence."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from codeteam.check.calls import A_METHOD
from codeteam.run import Run
from codeteam.scenario import SUCCESS, Action, Scenario
from codeteam.spec import Spec
from codeteam.spec.routes import METHODS
from codeteam.spec.set_up import SetUp, is_one_story
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt, Reply
from codeteam.team.inventions import without_inventions, without_placeholders
from codeteam.team.prompting import as_json, render
from codeteam.team.replies import by_number, json_object, strings_in, without_reasoning
from codeteam.team.shown_examples import after_shown_commands, with_shown_files

MOST_SENTENCES = 14  # in one call
_MOST_STEPS = 16
_NO_SUCH_COMMAND = 127  # the shell's exit code
_ALIKE_STATUSES = (SUCCESS, [400, 422])
_TEXTS = schemas.array(schemas.STRING, 20)
_CALCULATION = schemas.text(160)  # room to work an answer out, for a model that cannot think first
_SAID = {"contains": _TEXTS, "lacks": _TEXTS}
_AS_THEY_ARE = ["request", "send", "status", "headers", "answer_headers", "keep", "restart", "run", "exit_code", "call"]
_AS_THEY_ARE += ["fill", "text", "press", "beside", "reload"]


class ScenarioWriter(Assignment[list[Scenario]]):
    """The result leaves out the sentences that cannot be tried."""

    role = "tester"
    tries = 2
    may_think = True

    def __init__(self, run: Run, spec: Spec, sentences: Sequence[str], *, may_keep_data: bool = False) -> None:
        super().__init__(run, "the scenarios")
        self._may_keep_data = may_keep_data or spec.keeps_data
        self._spec = spec
        self._sentences = {spec.number_of(it): it for it in sentences}
        self._keys = {spec.key_of(number): it for number, it in self._sentences.items()}
        self._earlier = [it.scenario.quote for it in spec.proposals]

    def prompt(self) -> Prompt:
        is_again = any(it in self._earlier for it in self._sentences.values())
        values = {"keys": self._keys, "sample": _sample_step(self._spec), "is_again": is_again}
        text = render("scenarios", spec=self._spec, complaint=self.complaint, **values)
        steps = schemas.array(schemas.either(*_step_schemas(self._spec)), _MOST_STEPS)
        if self._spec.kind == "watcher":  # or a small model starts it, and gives it nothing to see
            steps = schemas.either(schemas.array(schemas.STRING, 0), steps | {"minItems": 2})
        temperature = 0.6 if is_again or self.complaints else 0
        schema = schemas.record({key: {"$ref": "#/$defs/steps"} for key in self._keys}) | {"$defs": {"steps": steps}}
        return Prompt(text, schema=schema, temperature=temperature)

    def accept(self, reply: Reply) -> list[Scenario] | Complaint:
        """Of a reply that was cut short, the lists that it finished are worth the minutes that they took."""
        if reply.done_reason in ("length", "repetition"):
            with suppress(ValueError, AttributeError):
                finished = list(from_json(reply.text[reply.text.index("{") :], allow_partial=True).items())[:-1]
                reply = Reply(as_json(dict(finished)), "stop") if finished else reply
        return super().accept(reply)

    def read(self, text: str, prompt: Prompt) -> list[Scenario]:
        lists = by_number(json_object(without_reasoning(text)))
        if not any(isinstance(lists.get(number), list) for number in self._sentences):
            raise Complaint("it has no list of steps under the keys that were given")
        scenarios: list[Scenario] = []
        story: list[Action] = []
        goes_on = is_one_story(map(lists.get, self._sentences))
        for number, sentence in self._sentences.items():
            entries = lists[number] if isinstance(lists.get(number), list) else []
            if not entries:
                continue
            with suppress(ValidationError):  # such as one with no usable step
                name = f"sentence {number}" + f", take {(take := self._earlier.count(sentence) + 1)}" * (take > 1)
                set_up = SetUp(self._spec, scenarios, story)
                steps = _steps(self._spec, entries, set_up, text)
                story = set_up.story if goes_on else []
                steps = _started(steps, scenarios) if self._spec.kind == "watcher" else _opened(steps)
                steps = after_shown_commands(self._spec, steps) if self._may_keep_data else steps
                scenarios.append(Scenario(name=name, quote=sentence, checks=with_shown_files(self._spec, steps)))
        return scenarios

    def fallback(self) -> list[Scenario]:
        return []


def _sample_step(spec: Spec) -> dict[str, Any]:
    """A small model copies it, so it is a real example only where there is no other sentence to copy it under."""
    shown = [it for it in spec.examples if it.output and it.command.startswith(f"{spec.program} ")]
    if shown and len(spec.behaviours) == 1:
        with suppress(ValueError):
            arguments = shlex.split(shown[0].command.removeprefix(f"{spec.program} "))
            return {"arguments": arguments, "prints": shown[0].output.split("\n")}
    return {}


def _step_schemas(spec: Spec) -> Iterator[schemas.Schema]:
    def step(required: str, **fields: schemas.Schema) -> schemas.Schema:
        return schemas.record(fields, optional=fields.keys() - set(required.split()))

    names, lines = schemas.table(schemas.STRING), schemas.array(schemas.STRING, 60)
    shell = step("run", run=schemas.STRING, prints=lines, **_SAID)
    if spec.kind == "page":
        seen = {"see": _TEXTS, "in_order": _TEXTS, "lacks": _TEXTS}
        yield step("fill text", fill=schemas.STRING, text=schemas.STRING, beside=schemas.STRING, **seen)
        yield step("press", press=schemas.STRING, beside=schemas.STRING, **seen)
        yield step("reload", reload={"const": True}, **seen)
    if spec.kind in ("api", "sam") or spec.routes:
        body = schemas.either(schemas.OBJECT, {"type": "array"})
        # Where it need not say what a success holds, a small model does not.
        success = {"status": {"type": "integer", "enum": [200, 201]}}
        answers = {
            "status expect": success | {"expect": body},
            "status calculation expect": success | {"calculation": _CALCULATION, "expect": body},
            "status": {"status": {"type": "integer", "enum": [int(it) for it in HTTPStatus if it > 201]}},
        }
        further = {"expect": body, "keep": names, **_SAID, "answer_headers": names, "logs": _TEXTS}
        target = {"method": schemas.one_of(METHODS), "path": schemas.STRING}  # in one string, the path gets lost
        # A grammar keeps this order only among required fields, and a body must come before its answer.
        for sent in ({}, {"send": body}, {"headers": names}, {"headers": names, "send": body}):
            for required, answer in answers.items():
                yield step(f"method path {' '.join(sent)} {required}", **target, **sent, **(answer | further))
    if spec.kind == "api":
        yield from (step("restart", restart={"const": True}), shell)
    elif spec.kind == "watcher":
        # Flat, since a small model forgets to close a table of files, and takes a file at the start for a new one.
        yield step("start_with_arguments", start_with_arguments=_TEXTS, lacks=_TEXTS, before_any_new_file=_TEXTS)
        yield step("write lines", write=schemas.STRING, lines=lines, calculation=_CALCULATION, **_SAID)
    elif spec.kind == "library":
        yield from (step("call", call=schemas.STRING, returns={}, raises=schemas.BOOLEAN), shell)
    elif spec.kind == "command":
        ending = schemas.either(schemas.INTEGER, {"const": "nonzero"})
        rest = {"files": schemas.table(lines), "stdin": lines, "calculation": _CALCULATION, "prints": lines}
        rest |= {**_SAID, "exit_code": ending}
        yield schemas.record({"arguments": _TEXTS, **rest}, optional=rest)  # in one string, a small model writes prose


def _steps(spec: Spec, entries: list[Any], set_up: SetUp, reply: str) -> list[Action]:
    """Up to the first that makes no sense, since the rest would go on from it."""
    with suppress(ValidationError, AttributeError, TypeError):
        for entry in entries[:_MOST_STEPS]:
            fields = _fields(spec, without_inventions(spec, _without_nulls(entry), set_up.steps))
            fields["keep"] = {name: it for name, it in fields.get("keep", {}).items() if f"{{{name}}}" in reply}
            if not set_up.add(Action.model_validate(fields)):
                break
    return set_up.steps


def _fields(spec: Spec, entry: dict[str, Any]) -> dict[str, Any]:
    """As in acceptance.toml, without what cannot apply."""
    entry = entry | ({"request": f"{entry['method']} {entry['path']}"} if {"method", "path"} <= entry.keys() else {})
    entry = entry | ({"files": {entry["write"]: entry.get("lines", [])}} if "write" in entry else {})
    fields = {key: entry[key] for key in _AS_THEY_ARE if key in entry}
    fields |= {key: strings_in(entry[key]) for key in ("contains", "lacks", "see", "in_order", "logs") if key in entry}
    if spec.program in entry:
        fields["run"] = spec.for_any_program(str(entry[spec.program]))
    if isinstance(entry.get("arguments"), list):
        fields["run"] = spec.for_any_program(shlex.join(spec.arguments_in(entry["arguments"])))
    if "before_any_new_file" in entry:
        fields["contains"] = strings_in(entry["before_any_new_file"])
    if "start_with_arguments" in entry:
        # A made-up absolute path is taken to lie in the scenario's own folder, here and in the files.
        fields["start"] = spec.for_any_program(shlex.join(str(it).lstrip("/") for it in entry["start_with_arguments"]))
    fields |= {key: _lines(entry[name]) for key, name in [("stdin", "stdin"), ("output", "prints")] if name in entry}
    if entry.get("files"):
        root = "/" * (spec.kind == "watcher")
        fields["files"] = {path.lstrip(root): _lines(lines) for path, lines in entry["files"].items()}
    if "output" in fields:
        fields["output"] = fields["output"].rstrip("\n")
    if "request" in entry:
        fields["request"] = re.sub(r"(?<=\S) (?!/)", "%20", " ".join(entry["request"].split()))
        fields["request"] = re.sub(r"(?<=/)\{\w+\}", r"{\g<0>}", fields["request"])  # as the interface has it
        if str(status := entry.get("status", 200)) not in " ".join([spec.numbered, *spec.assumptions]):  # a guess
            fields["status"] = next((alike for alike in _ALIKE_STATUSES if status in alike), status)
        if entry["request"].startswith(("GET ", "DELETE ")):
            fields.pop("send", None)
        if (expected := entry.get("expect", {})) != {} and entry.get("status") not in (204, 301, 302, 303, 307, 308):
            if isinstance(expected, dict) and list(expected) == ["body"] and isinstance(expected["body"], dict):
                expected = expected["body"]  # the answer's own. A field of that name would hold it too
            fields["keys"] = []
            expected = without_placeholders(expected, fields["keys"], f"{entry['request']} {entry.get('send')}")
            fields |= {"holds": [expected] * bool(expected)} if isinstance(expected, dict) else {"json": expected}
    if "run" in entry and spec.kind != "command":
        fields["excused"] = [_NO_SUCH_COMMAND]  # then it was prose, or a tool that is not here
    if "call" in entry:
        fields |= {"exit_code": "nonzero"} if entry.get("raises") else {"json": entry.get("returns")}
        fields["excused"] = [A_METHOD]
    return fields


def _started(steps: list[Action], earlier: Sequence[Scenario]) -> list[Action]:
    """A watcher finds what was written before it, and the folders that files will come to. It must be started."""
    if steps and earlier and not any(it.start for it in steps):
        steps = [Action(start=earlier[-1].checks[0].start), *steps]
    for at, step in enumerate(steps):
        if step.start:
            folders = {f"{folder}/": "" for it in steps for path in it.files if (folder := path.rpartition("/")[0])}
            files = {path: text for it in steps[: at + 1] for path, text in it.files.items()}
            return [step.model_copy(update={"files": folders | files}), *steps[at + 1 :]]
    return []


def _opened(steps: list[Action]) -> list[Action]:
    """A page is opened first."""
    opened: list[Action] = []
    for step in steps:
        opened += [Action(open="/")] * (step.is_on_a_page and not (opened and opened[-1].is_on_a_page)) + [step]
    return opened


def _lines(value: Any) -> str:
    return "".join(f"{line}\n" for line in (value if isinstance(value, list) else str(value).splitlines()))


def _without_nulls(value: Any) -> Any:
    """TOML has none, and what is run must be what acceptance.toml can hold."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value
