"""An Aider process: a copy of the project, a private home and a relay, far from any repository of the user's."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from codeteam.backends.aider.relay import Question, Relay, open_relay
from codeteam.run import Run
from codeteam.sandbox import Policy, Sandbox, Server
from codeteam.store.workspace import Workspace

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
    project: Workspace
    home: Path
    relay: Relay

    @contextmanager
    def start(self, sandbox: Sandbox, program: Path, argv: Sequence[str | Path], cwd: Path) -> Iterator[Process]:
        """Returns at once, while Aider starts up."""
        policy = Policy(
            phase="aider",
            relay_port=self.relay.port,
            writable=[self.project.root],
            home=self.home,
            tools=[program, *filter(Path.exists, [python_of(program)])],
            env=_ENV | {"OLLAMA_API_BASE": f"http://127.0.0.1:{self.relay.port}"},
        )
        with sandbox.serve(argv, policy, cwd=cwd) as job:
            yield Process(self.run, job, self.relay)


@contextmanager
def open_stage(run: Run) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="codeteam-aider-") as folder, open_relay(run.window("coder")) as relay:
        project, home = Path(folder, "project").resolve(), Path(folder, "home").resolve()
        project.mkdir()
        home.mkdir()
        yield Stage(run, Workspace(project), home, relay)


def python_of(program: Path) -> Path:
    """That of Aider's environment, whose own installation lies elsewhere."""
    return program.resolve().with_name("python3")
