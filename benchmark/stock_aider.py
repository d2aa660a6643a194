"""The baseline: Aider with its prompts, its replies and its files untouched. It builds in --architect mode."""

import json
import os
from pathlib import Path

from codeteam.backends.aider.process import open_stage
from codeteam.backends.aider.program import require_aider
from codeteam.backends.aider.relay import Question
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.sandbox import Sandbox
from codeteam.settings import Role
from codeteam.store.workspace import Workspace
from codeteam.team.assignment import Prompt, Reply, next_seed
from codeteam.team.calls import Conversation, ask

from .contender import FILES_VARIABLE

_FLAGS = """
--yes-always --no-git --no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings
--no-detect-urls --disable-playwright --no-suggest-shell-commands --no-auto-lint --map-tokens=0 --no-pretty
--no-fancy-input --max-chat-history-tokens=1000000 --timeout=86400 --line-endings=lf
"""
# Aider knows its two models only as `architect` and `coder`: the real ones are chosen here.
_ARCHITECT_FLAGS = """
--architect --auto-accept-architect --model=ollama_chat/architect --editor-model=ollama_chat/coder
--weak-model=ollama_chat/coder --editor-edit-format=editor-whole
"""


class StockRequest(Conversation):
    ends_loops = False


def work(run: Run) -> None:
    if run.settings.no_sandbox:
        raise SetupError("Stock Aider writes wherever a model tells it to, so it runs only in the sandbox.")
    sandbox = Sandbox.open(run.toolbox)
    flags, files = _ARCHITECT_FLAGS.split(), {}
    if run.original:  # as its users work: in its default mode, with the files that matter added to the chat
        files = run.workspace.texts()
        flags = ["--model=ollama_chat/coder", *(f"--file={it}" for it in os.environ[FILES_VARIABLE].split(os.pathsep))]
    program = require_aider(run)
    with open_stage(run) as stage:
        for path, content in files.items():
            stage.project.write(path, content)
        argv = [str(program), *_FLAGS.split(), *flags, *_own_files(stage.home, run.spec.text)]
        with stage.start(sandbox, program, argv, cwd=stage.project.root) as aider:
            while question := aider.next_question():
                reply = ask(run, _request(run, question))
                question.answer.put(Reply(reply.text, "stop" if reply.done_reason == "stop" else "length"))
        for path in stage.project.files():
            Workspace(run.output).write(path, stage.project.read_bytes(path))


def _own_files(home: Path, message: str) -> list[str]:
    names = ["ollama_chat/architect", "ollama_chat/coder"]
    # For a model that is not listed here, Aider downloads a price list.
    known = {"litellm_provider": "ollama_chat", "mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0}
    contents = {
        "message-file": f"Request:\n{message}",  # Aider runs one that starts with "!", and obeys a "/"
        "model-metadata-file": json.dumps(dict.fromkeys(names, known)),
        "model-settings-file": json.dumps([{"name": name} for name in names]),
        "chat-history-file": "",
        "input-history-file": "",
    }
    for name, content in contents.items():
        (home / name).write_text(content, encoding="utf-8", errors="replace")
    return [f"--{name}={home / name}" for name in contents]


def _request(run: Run, question: Question) -> StockRequest:
    """Aider's own options, within the window and the output cap that every contender has."""
    settings = run.settings
    role: Role = "architect" if question.body["model"] == "architect" else "coder"
    thinks = run.model(role).thinks
    cap = settings.max_output_tokens + thinks * settings.thinking_tokens
    options = question.body["options"] | {"num_ctx": run.window(role), "num_predict": cap, "seed": next_seed(run)}
    messages = question.messages
    prompt = Prompt("\n".join(message["content"] for message in messages))
    return StockRequest(role, "the project", run.model(role).name, prompt, options, thinks, messages)


def claim_nothing(run: Run) -> Report:
    return Report(problems=[Problem(check="run", severity="unverified", message="Stock Aider runs nothing")])


if __name__ == "__main__":
    launch(Pipeline("stock-aider", "Aider as it comes.", "generated-project-stock", work, deliver=claim_nothing))
