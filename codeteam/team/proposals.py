"""Usage examples that the architect proposes, where a command's description gives none."""

import json
import shlex
from typing import Any

from codeteam.spec import Example, Spec
from codeteam.spec.languages import language_of
from codeteam.team import schemas

_COUNT = 3
_RUNNERS = {"python": "python {}", "javascript": "node {}", "go": "go run ."}


def input_field(spec: Spec, is_small_model: bool) -> str | None:
    """How an example gives its input. A small model cannot write a shell command, so it gives only the data."""
    if spec.examples or spec.endpoints or spec.sam or spec.services or not (source := spec.usage.source):
        return None
    if not is_small_model:
        return "command"
    if source == "stdin":
        return "input_lines"
    if spec.behaviour.reads_file:
        return "file_json" if spec.mentions("json") else "file_lines"
    return "arguments"


def schema_for(field: str) -> schemas.Schema:
    lines = schemas.array(schemas.text(40), 4, least=1)
    given = {"command": schemas.text(200), "file_json": {"type": "object"}}.get(field, lines)
    output = {"output": schemas.text(200)} if field == "command" else {"output_lines": lines}
    return schemas.array(schemas.record({field: given} | output), _COUNT, least=_COUNT)


def examples_from(entries: Any, entry: str | None) -> list[Example]:
    """Those that were given as data, each with the command that feeds it to the program."""
    runner = _RUNNERS.get(language_of(entry or "") or "", "").format(shlex.quote(entry or ""))
    usable = [it for it in entries if isinstance(it, dict)] if runner and isinstance(entries, list) else []
    examples = [Example(_command(runner, it), "\n".join(_lines(it.get("output_lines"))).strip()) for it in usable]
    return list({example.command: example for example in examples if example.command and example.output}.values())


def _command(runner: str, given: dict[str, Any]) -> str:
    if "arguments" in given:
        return f"{runner} {shlex.join(_lines(given['arguments']))}"
    is_json = "file_json" in given
    lines = [json.dumps(given["file_json"])] if is_json else _lines(given.get("input_lines") or given.get("file_lines"))
    printing, file = shlex.join(["printf", r"%s\n", *lines]), f"sample.{'json' if is_json else 'txt'}"
    if "input_lines" in given:
        return f"{printing} | {runner}"
    return f"{printing} > {file} && {runner} {file}" if lines else ""


def _lines(value: Any) -> list[str]:
    return (
        [line for item in value for line in str(item).replace("\0", "").splitlines()] if isinstance(value, list) else []
    )
