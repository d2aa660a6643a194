"""The tools of the coder and the reviewer, which CrewAI runs, and the form in which a model calls them."""

import json
import re
from contextlib import suppress
from typing import Any

from crewai.tools import BaseTool, tool

from codeteam.run import Run
from codeteam.settings import Role
from codeteam.store.workspace import is_secret
from codeteam.team.assignment import Reply
from codeteam.team.prompting import count_tokens

_MOST_ROUNDS = 3
_MOST_CALLS_A_ROUND = 4

Message = dict[str, Any]


def reading_tools(run: Run, role: Role) -> list[BaseTool]:
    """None for a model that thinks, which spends its tokens before any call."""
    model = run.model(role)
    if role not in ("coder", "reviewer") or model.thinks or not model.calls_tools:
        return []

    def paths() -> list[str]:
        return [path for path in run.workspace.files() if not is_secret(path)]

    def fitted(text: str) -> str:
        return text if count_tokens(text) <= run.window(role) // 4 else "That is too long to show."

    @tool("list_files")
    def list_files() -> str:
        """List the project's files."""
        return fitted("\n".join(paths()))

    @tool("read_file")
    def read_file(path: str) -> str:
        """Read one of the project's files."""
        path = path.removeprefix("./")
        text = run.workspace.read(path) if path in paths() else None
        return "The project has no such text file." if text is None else fitted(text or "The file is empty.")

    return [list_files, read_file]


def may_call(messages: list[Message]) -> bool:
    return sum("tool_calls" in message for message in messages) < _MOST_ROUNDS


def tool_calls(reply: Reply) -> list[Message]:
    """The calls that a reply ends with, in CrewAI's form. What looks like one inside a file is none."""
    calls, rest = [], ""
    for start in re.finditer(r'\{\s*"name"\s*:', reply.text):
        with suppress(ValueError):
            fields, end = json.JSONDecoder().raw_decode(reply.text, start.start())
            if isinstance(fields["name"], str) and isinstance(fields.get("arguments"), dict):
                calls.append({"function": {"name": fields["name"], "arguments": json.dumps(fields["arguments"])}})
                rest = reply.text[end:]
    is_fenced_alone = rest.strip() == "```" and re.search(r'```\w*\s*\{\s*"name"', reply.text)
    return calls[:_MOST_CALLS_A_ROUND] if is_fenced_alone or re.fullmatch(r"\]?\s*(?:<[^>]*>\s*)?", rest) else []


def as_turn(message: Message) -> dict[str, str]:
    """With its calls as the text that the model wrote."""
    calls = [call["function"] for call in message.get("tool_calls", [])]
    lines = [json.dumps({"name": call["name"], "arguments": json.loads(call["arguments"])}) for call in calls]
    return {"role": message["role"], "content": "\n".join(lines) or message["content"]}
