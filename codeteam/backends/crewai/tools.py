"""The reviewer's tools, which CrewAI runs, and the conversation in which the model calls them."""

import json
import re
from contextlib import suppress
from typing import Any

from crewai.tools import BaseTool, tool

from codeteam.run import Run
from codeteam.store.workspace import is_secret
from codeteam.team.assignment import Reply
from codeteam.team.calls import Conversation, ask
from codeteam.team.prompting import count_tokens
from codeteam.team.reviewer import Reviewer

MOST_ROUNDS = 3
_MOST_CALLS_A_ROUND = 4

Message = dict[str, Any]


def reading_tools(run: Run) -> list[BaseTool]:
    """None for a model that thinks, which spends its tokens before any call, or for one too small to use them."""
    model = run.model("reviewer")
    if model.thinks or model.is_small or not model.calls_tools:
        return []

    def paths() -> list[str]:
        return [path for path in run.workspace.files() if not is_secret(path)]

    def fitted(text: str) -> str:
        return text if count_tokens(text) <= run.window("reviewer") // 4 else "That is too long to show."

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


def ask_with_tools(run: Run, reviewer: Reviewer, messages: list[Message], tools: list[Message]) -> Reply | None:
    """None where the reviewer is to be asked without: after a refusal, or when the window has no room for them."""
    if reviewer.complaints:
        return None
    reviewer.structured = False
    request = reviewer.request()
    reviewer.structured = True
    turns = [_as_text(message) for message in messages if message["role"] in ("assistant", "tool")]
    if count_tokens(request.prompt.text + json.dumps([turns, tools])) > reviewer.room:
        return None
    offered = tools if _rounds(messages) < MOST_ROUNDS else []
    reply = ask(run, Conversation(**vars(request), turns=[*request.messages[:2], *turns], tools=offered))
    return None if reply.done_reason == "overflow" else reply


def tool_calls(reply: Reply, messages: list[Message]) -> list[Message]:
    """The calls that a reply holds, in CrewAI's form."""
    calls = []
    for start in re.finditer(r'\{\s*"name"\s*:', reply.text) if _rounds(messages) < MOST_ROUNDS else []:
        with suppress(ValueError):
            fields, _ = json.JSONDecoder().raw_decode(reply.text, start.start())
            if isinstance(fields["name"], str) and isinstance(fields.get("arguments"), dict):
                calls.append({"function": {"name": fields["name"], "arguments": json.dumps(fields["arguments"])}})
    return calls[:_MOST_CALLS_A_ROUND]


def _rounds(messages: list[Message]) -> int:
    return sum("tool_calls" in message for message in messages)


def _as_text(message: Message) -> dict[str, str]:
    calls = [call["function"] for call in message.get("tool_calls", [])]
    lines = [json.dumps({"name": call["name"], "arguments": json.loads(call["arguments"])}) for call in calls]
    return {"role": message["role"], "content": "\n".join(lines) or message["content"]}
