"""One of Aider's questions, put to the model like any other call, and the reply made safe for Aider to read."""

from contextlib import suppress

from codeteam.backends.aider.listings import read_listings, write_listings
from codeteam.backends.aider.orders import Order
from codeteam.run import Run
from codeteam.team.assignment import Assignment, Complaint, Prompt, Reply
from codeteam.team.calls import Conversation, ask
from codeteam.team.prompting import count_tokens
from codeteam.team.replies import without_reasoning
from codeteam.team.replies.files import read_file

_SEARCH = "<<<<<<< SEARCH"


class Turn(Assignment[str]):
    role = "coder"
    tries = 1

    def __init__(self, run: Run, order: Order, messages: list[dict[str, str]], temperature: float) -> None:
        super().__init__(run, order.subject)
        self._order = order
        self._messages = messages
        self._temperature = temperature

    def answer(self) -> str:
        """Empty where there is none that Aider could use."""
        if count_tokens(self.prompt().text) > self.room:
            self.run.note(f"Aider's chat about {self.subject} does not fit the window")
            return ""
        return self.complete(lambda request: ask(self.run, Conversation(**vars(request), turns=self._messages)))

    def prompt(self) -> Prompt:
        return Prompt("\n".join(message["content"] for message in self._messages), temperature=self._temperature)

    def accept(self, reply: Reply) -> str | Complaint:
        """A listing with its closing fence is whole, however the reply ended."""
        is_usable = _SEARCH not in reply.text and self._listings(reply.text)
        return super().accept(Reply(reply.text, "stop") if is_usable else reply)

    def read(self, text: str, prompt: Prompt) -> str:
        if _SEARCH in text or "```" not in text:  # edits that Aider matches itself, or a request for more files
            return without_reasoning(text)
        if not (files := self._listings(text)) and len(self._order.paths) == 1 and not read_listings(text):
            with suppress(Complaint):
                files = {self.subject: read_file(text, self.subject, "")}
        # Its instructions show the fence that it has chosen.
        if not (listings := write_listings(files, "````" if "````" in self._messages[0]["content"] else "```")):
            raise Complaint("it holds no file that Aider can take")
        return listings

    def fallback(self) -> str:
        return ""

    def _listings(self, text: str) -> dict[str, str]:
        return {path: content for path, content in read_listings(text).items() if path in self._order.editable}
