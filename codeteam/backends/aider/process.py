"""One run of the Aider CLI, in an empty folder with a private home, far from any repository of the user's."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from codeteam.backends.aider.relay import Question, Relay, open_relay
from codeteam.run import Run
from codeteam.sandbox import Policy, Sandbox, Server
from codeteam.store.workspace import Workspace

# Aider runs a message that starts with "!", and obeys one that starts with "/".
_FIRST_LINE = "Request:"
_FLAGS = """
--yes-always --no-git --no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings
--no-detect-urls --disable-playwright --no-suggest-shell-commands --no-auto-lint --map-tokens=0 --no-pretty
--no-fancy-input --max-chat-history-tokens=1000000 --timeout=86400 --line-endings=lf
"""
_ENV = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "PYTHON_DOTENV_DISABLED": "1", "BROWSER": "true"}
_ERROR = re.compile(r"(?:\w+\.)*\w*(?:Error|Exception)\b|Unable to |Failed to |aider: error")
_NOISE = re.compile(r"cannot schedule new futures|[Ss]ummariz")


@dataclass(frozen=True)
class Process:
    run: Run
    stage: Workspace
    _job: Server
    _relay: Relay

    def next_question(self) -> Question | None:
        """None once Aider has ended. Raises TimeUp."""
        while self._job.alive:
            self.run.seconds_left()
            with suppress(Empty):
                return self._relay.questions.get(timeout=0.05)
        return None

    @property
    def errors(self) -> list[str]:
        return real_errors(self._job.output)

    @property
    def last_words(self) -> str:
        return (self.errors or self._job.output.strip().splitlines() or ["it printed nothing"])[-1]


def real_errors(output: str) -> list[str]:
    lines = dict.fromkeys(line.strip()[:300] for line in output.splitlines() if _ERROR.match(line))
    return [line for line in lines if not _NOISE.search(line)]


@contextmanager
def start_aider(
    run: Run,
    sandbox: Sandbox,
    program: Path,
    message: str,
    flags: Sequence[str],
    files: Mapping[str, str] = {},
    **model_settings: object,
) -> Iterator[Process]:
    """Aider knows its two models only as `architect` and `coder`: the relay's owner chooses the real ones."""
    run.show_activity("starting Aider")
    with tempfile.TemporaryDirectory(prefix="codeteam-aider-") as folder, open_relay(run.window("coder")) as relay:
        stage, home = Path(folder, "project").resolve(), Path(folder, "home").resolve()
        stage.mkdir()
        home.mkdir()
        for path, content in files.items():
            Workspace(stage).write(path, content)
        argv = [str(program), *_FLAGS.split(), *flags, *_own_files(home, message, model_settings)]
        policy = Policy(
            phase="aider",
            relay_port=relay.port,
            writable=[stage],
            home=home,
            tools=[program, *_interpreter(program)],
            env=_ENV | {"OLLAMA_API_BASE": f"http://127.0.0.1:{relay.port}"},
        )
        with sandbox.serve(argv, policy, cwd=stage) as job:
            yield Process(run, Workspace(stage), job, relay)


def mode_flags(*, architect: bool) -> list[str]:
    if not architect:
        return ["--model=ollama_chat/coder", "--weak-model=ollama_chat/coder", "--edit-format=editor-whole"]
    editor = ["--editor-model=ollama_chat/coder", "--weak-model=ollama_chat/coder", "--editor-edit-format=editor-whole"]
    return ["--architect", "--auto-accept-architect", "--model=ollama_chat/architect", *editor]


def _own_files(home: Path, message: str, model_settings: dict[str, object]) -> list[str]:
    names = ["ollama_chat/architect", "ollama_chat/coder"]
    # For a model that is not listed here, Aider downloads a price list.
    known = {"litellm_provider": "ollama_chat", "mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0}
    contents = {
        "message-file": f"{_FIRST_LINE}\n{message}",
        "model-metadata-file": json.dumps(dict.fromkeys(names, known)),
        "model-settings-file": json.dumps([{"name": name} | model_settings for name in names]),
        "chat-history-file": "",
        "input-history-file": "",
    }
    for name, content in contents.items():
        (home / name).write_text(content, encoding="utf-8", errors="replace")
    return [f"--{name}={home / name}" for name in contents]


def _interpreter(program: Path) -> list[Path]:
    """The Python of Aider's environment, whose own installation lies elsewhere."""
    python = program.resolve().with_name("python")
    return [python] if python.exists() else []
