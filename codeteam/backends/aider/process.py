"""An Aider process: a copy of the project, a private home and a relay, far from any repository of the user's."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from codeteam.backends.aider.relay import Question, Relay, open_relay
from codeteam.run import Run
from codeteam.sandbox import Policy, Sandbox, Server
from codeteam.store.temporary import temporary_folder
from codeteam.store.workspace import Workspace

# The relay chooses the real models. Under their own names, LiteLLM might download their tokenizers.
ARCHITECT, CODER = "ollama_chat/architect", "ollama_chat/coder"
ARCHITECT_FLAGS = ("--architect", "--auto-accept-architect", f"--model={ARCHITECT}", f"--editor-model={CODER}")
ANCHOR = ".keep"  # an empty file at the top of the project
# No question, no download, no telemetry, no command of the model's, and no summary of the chat.
_FLAGS = f"""
--yes-always --no-git --no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings
--no-detect-urls --disable-playwright --no-suggest-shell-commands --no-auto-lint --map-tokens=0 --no-pretty
--no-fancy-input --weak-model={CODER} --max-chat-history-tokens=1000000 --timeout=86400 --line-endings=lf
"""
_ENV = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "PYTHON_DOTENV_DISABLED": "1",
    "PYTHONHASHSEED": "0",
    "BROWSER": "true",
}


@dataclass(frozen=True)
class Process:
    _run: Run
    _job: Server
    _relay: Relay

    def next_question(self) -> Question | None:
        """None once Aider has ended. Raises TimeUp."""
        while self._job.alive:
            self._run.seconds_left()
            with suppress(Empty):
                return self._relay.questions.get(timeout=0.05)
        return None

    @property
    def last_words(self) -> str:
        return (self._job.output.strip().splitlines() or ["it printed nothing"])[-1][:300]


@dataclass(frozen=True)
class Stage:
    run: Run
    program: Path
    sandbox: Sandbox
    relay: Relay
    project: Workspace
    home: Path
    kept: Workspace  # our own files, which Aider can only read

    def keep(self, name: str, content: str) -> Path:
        self.kept.write(name, content)
        return self.kept.root / name

    def chat_files(self, paths: Sequence[str]) -> list[Path]:
        """Without git, Aider takes the folder that its files share for the project's, so one may have to be added."""
        if os.path.commonpath([Path(path).parent for path in paths]):
            self.project.write(ANCHOR, "")
            paths = [*paths, ANCHOR]
        return [self.project.root / path for path in paths]

    @contextmanager
    def start(self, arguments: Sequence[str], message: str, *, in_project: bool = False) -> Iterator[Process]:
        """Returns at once, while Aider starts up."""
        policy = Policy(
            phase="aider",
            relay_port=self.relay.port,
            writable=[self.project.root],
            home=self.home,
            path=[self.kept.root],
            tools=[self.program, *filter(Path.exists, [_python_of(self.program)])],
            env=_ENV | {"OLLAMA_API_BASE": f"http://127.0.0.1:{self.relay.port}"},
        )
        argv = [str(self.program), *_FLAGS.split(), *self._own_files(message), *arguments]
        # In the project, Aider obeys its settings, and LiteLLM imports its modules.
        with self.sandbox.serve(argv, policy, cwd=self.project.root if in_project else self.home) as job:
            yield Process(self.run, job, self.relay)

    def _own_files(self, message: str) -> list[str]:
        # For a model that is not listed here, Aider downloads a price list.
        known = {
            "litellm_provider": "ollama_chat",
            "mode": "chat",
            "input_cost_per_token": 0,
            "output_cost_per_token": 0,
        }
        contents = {
            "message-file": f"Request:\n{message}",  # Aider runs one that starts with "!", and obeys a "/"
            "model-metadata-file": json.dumps(dict.fromkeys([ARCHITECT, CODER], known)),
            "model-settings-file": json.dumps([{"name": ARCHITECT}, {"name": CODER}]),
        }
        histories = [f"--{name}={self.home / name}" for name in ("chat-history-file", "input-history-file")]
        return [*histories, *(f"--{name}={self.keep(name, content)}" for name, content in contents.items())]


@contextmanager
def open_stage(run: Run, program: Path, sandbox: Sandbox) -> Iterator[Stage]:
    """The command `check` is on Aider's PATH."""
    with temporary_folder("codeteam-aider-") as folder, open_relay(run.window("coder")) as relay:
        project, home, kept = (Path(folder, name).resolve() for name in ("project", "home", "kept"))
        project.mkdir()
        home.mkdir()
        stage = Stage(run, program, sandbox, relay, Workspace(project), home, Workspace(kept))
        client = stage.keep("check.py", Path(__file__).with_name("check_command.py").read_text(encoding="utf-8"))
        argv = [str(_python_of(program)), "-I", str(client), str(relay.port)]
        stage.keep("check", f"#!/bin/sh\nexec {shlex.join(argv)}\n")
        yield stage


def _python_of(program: Path) -> Path:
    """That of Aider's environment, whose own installation lies elsewhere."""
    return program.resolve().with_name("python3")
