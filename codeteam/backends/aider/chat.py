"""A chat with Aider. It composes each prompt and applies each edit, and in between we proofread the reply."""

from contextlib import ExitStack
from typing import Self

from codeteam.backends.aider.listings import from_aider, to_aider
from codeteam.backends.aider.process import Process, mode_flags, start_aider
from codeteam.backends.aider.program import INSTALL_COMMAND, require_aider
from codeteam.backends.aider.relay import Question
from codeteam.errors import SetupError
from codeteam.run import Run
from codeteam.sandbox import Sandbox, SandboxUnavailable
from codeteam.team.assignment import Reply, Request
from codeteam.team.calls import Conversation, ask


class Aider:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.program = require_aider(run)
        try:
            self.sandbox = Sandbox.open(run.toolbox, disabled=run.settings.no_sandbox)
        except SandboxUnavailable:
            # Aider runs none of the model's code, and is handed only paths that we have checked.
            run.note("There is no sandbox, so Aider runs unconfined in its staging folder", warning=True)
            self.sandbox = Sandbox("unconfined")

    def chat(self) -> "Chat":
        return Chat(self)


class Chat:
    """The first request starts Aider: in --architect mode if it is the architect's, else as the editor alone."""

    _process: Process
    _question: Question

    def __init__(self, aider: Aider) -> None:
        self._aider = aider
        self._cleanup = ExitStack()
        self._opening: Request | None = None  # the one whose text is in Aider's pending question

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def ask(self, request: Request) -> Reply:
        if self._opening is None or self._opening.role != request.role:
            self._hand_over(request)
            self._opening = request
        # After a refused reply, Aider's question stays open, and is put again in the new request's words.
        *earlier, last = self._question.messages
        content = last["content"].replace(self._opening.prompt.text, request.prompt.text)
        turns = [*earlier, {"role": last["role"], "content": content}]
        return ask(self._aider.run, Conversation(**vars(request), turns=turns))

    def apply(self, files: dict[str, str]) -> dict[str, str]:
        """Has Aider write the files, and returns what is then in its folder: its exit code means nothing."""
        if not files:
            return {}
        self._question.answer.put(Reply(to_aider(files), "stop"))
        self._process.next_question()
        for error in self._process.errors:
            self._aider.run.note(f"Aider: {error}", warning=True)
        return {path: from_aider(text) for path in files if (text := self._process.stage.read(path)) is not None}

    def _hand_over(self, request: Request) -> None:
        aider, text = self._aider, request.prompt.text
        if self._opening:
            # The editor sees only what the architect answers, so that answer carries the user's request too.
            self._question.answer.put(Reply(text, "stop"))
        else:
            # Streamed, a literal <think> in code would be deleted. The reminder only repeats the system prompt.
            flags = [*mode_flags(architect=request.role == "architect"), "--no-stream"]
            starting = start_aider(aider.run, aider.sandbox, aider.program, text, flags, reminder="none")
            self._process = self._cleanup.enter_context(starting)
        if (question := self._process.next_question()) is None:
            raise SetupError(
                f"{aider.program} ended without asking the model ({self._process.last_words}). "
                f"Install the release that this was tested with: `{INSTALL_COMMAND}`."
            )
        self._question = question
