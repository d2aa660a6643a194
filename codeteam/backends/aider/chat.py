"""The run's one Aider, and its chats. Aider composes the prompts and applies the replies, in its copy."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from codeteam.backends.aider.orders import Order
from codeteam.backends.aider.process import Process, Stage, open_stage, python_of
from codeteam.backends.aider.program import require_aider
from codeteam.backends.aider.relay import CHAT, CHECK, ORDER, Question
from codeteam.backends.aider.turn import Turn
from codeteam.run import Run
from codeteam.sandbox import Sandbox, SandboxUnavailable
from codeteam.store.workspace import is_secret
from codeteam.team.assignment import Reply


class AiderEnded(Exception):
    """With its last words."""


@dataclass
class Aider:
    """Between our calls it waits for the answer to a question: what to do next, or how its edits have checked."""

    _stage: Stage
    _process: Process
    _question: Question | None = None

    def begin(self, order: Order, message: str) -> None:
        """Any earlier chat ends, as it does on an empty reply or a check with nothing to say."""
        while self._waiting().path != ORDER:
            self._answer("")
        files = self._copy_project(order)
        fields = {"chat": order.paths, "editable": order.editable, "edit_format": order.edit_format}
        self._answer(json.dumps(fields | {"message": message, "files": files}))

    def go_on(self, order: Order, problems: str) -> bool:
        """Answers its test command. False where that has ended the chat, since Aider reflects only so often."""
        if self._waiting().path != CHECK:
            return False
        self._copy_project(order)
        self._answer(problems)
        return self.wants_model

    @property
    def wants_model(self) -> bool:
        return self._waiting().path == CHAT

    def take_turn(self, order: Order, temperature: float) -> dict[str, str]:
        """Has the model answer Aider, and returns the files that then differ from the project's."""
        run = self._stage.run
        self._answer(Turn(run, order, self._waiting().messages, temperature).answer())
        self._waiting()
        texts = {path: self._stage.project.read(path) or "" for path in order.editable}
        return {path: text for path, text in texts.items() if text.strip() and text != run.workspace.read(path)}

    def _copy_project(self, order: Order) -> list[str]:
        copy, texts = self._stage.project, dict.fromkeys(order.paths, "") | self._stage.run.workspace.texts()
        texts = {path: text for path, text in texts.items() if not is_secret(path)}
        for path in set(copy.files()) - set(texts):
            copy.delete(path)
        for path, text in texts.items():
            if copy.read(path) != text:  # the map reads again only what is newer
                copy.write(path, text)
        return sorted(texts)

    def _waiting(self) -> Question:
        """Raises AiderEnded and TimeUp."""
        if self._question is None:
            self._stage.run.show_activity("waiting for Aider")
            self._question = self._process.next_question()
        if self._question is None:
            raise AiderEnded(self._process.last_words)
        return self._question

    def _answer(self, text: str) -> None:
        self._waiting().answer.put(Reply(text, "stop"))
        self._question = None


@contextmanager
def start_aider(run: Run) -> Iterator[Aider]:
    program = require_aider(run)
    try:
        sandbox = Sandbox.open(run.toolbox, disabled=run.settings.no_sandbox)
    except SandboxUnavailable:
        # Aider runs none of the model's code, and may write only the paths that we name.
        run.note("There is no sandbox, so Aider runs unconfined in its copy of the project", warning=True)
        sandbox = Sandbox("unconfined")
    with open_stage(run) as stage:
        driver = shutil.copy(Path(__file__).with_name("driver.py"), stage.home)
        argv = [python_of(program), driver, str(stage.relay.port), stage.project.root, run.model("coder").name]
        # Not in the project: LiteLLM would import from its working directory.
        with stage.start(sandbox, program, argv, cwd=stage.home) as process:
            yield Aider(stage, process)
