"""One of Aider's questions, put to the model like any other call, and the reply made safe for Aider to read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from codeteam.backends.aider.listings import Fence, read_blocks, read_listings, write_listings
from codeteam.backends.aider.orders import Order
from codeteam.backends.aider.relay import Question
from codeteam.team.assignment import Assignment, Complaint, Prompt, Reply
from codeteam.team.calls import Conversation, ask
from codeteam.team.coder import Task
from codeteam.team.prompting import count_tokens
from codeteam.team.replies import without_reasoning
from codeteam.team.replies.files import as_strict_json, read_file, with_prefill

# Aider chooses a fence that none of its files holds, and shows the spec in it.
_SHOWN_FENCE = re.compile(r"/SPEC\.md\n(`{3,}|<\w+>)\n")


def answer(order: Order, tasks: Sequence[Task], question: Question) -> str | None:
    """Empty where the model has none that Aider could use, and None where it could not be asked."""
    turn = (Directions if question.role == "architect" else Edits)(order, tasks, question.messages)
    if count_tokens(turn.prompt().text) > turn.room:
        order.run.note(f"Aider's chat about {turn.subject} does not fit the window, so it ends")
        return None
    return turn.complete(lambda request: ask(order.run, Conversation(**vars(request), turns=question.messages)))


class _Turn(Assignment[str]):
    tries = 1

    def __init__(self, order: Order, tasks: Sequence[Task], messages: list[dict[str, str]]) -> None:
        super().__init__(order.run, ", ".join(task.path for task in tasks))
        self._order = order
        self._tasks = tasks
        self._text = "\n".join(message["content"] for message in messages)
        self._temperature = 0.7 if order.is_retry or tasks[0].mode == "fresh" else 0.2

    def accept(self, reply: Reply) -> str | Complaint:
        """What a reply has finished is worth having, however it ended."""
        if reply.done_reason != "stop":
            with suppress(Complaint):
                text = self.read_finished(reply.text)
                self.run.note(f"The reply about {self.subject} was cut short. Aider gets the part that is finished")
                return text
        return super().accept(reply)

    def read_finished(self, text: str) -> str:
        return self.read(text, self.prompt())

    def fallback(self) -> str:
        return ""


class Directions(_Turn):
    role = "architect"
    may_think = True

    def prompt(self) -> Prompt:
        return Prompt(self._text, temperature=self._temperature, max_tokens=self._order.direction_tokens)

    def read(self, text: str, prompt: Prompt) -> str:
        if not (directions := without_reasoning(text).strip()):
            raise Complaint("it is empty")
        return directions


class Edits(_Turn):
    role = "coder"

    def prompt(self) -> Prompt:
        """A draft is begun for the model, which would otherwise write each file once to explain it, and then again."""
        is_begun = self.may_prefill and self._are_new and self._fence[0].startswith("`")
        prefill = f"{self._tasks[0].path}\n{self._fence[0]}" if is_begun else ""
        return Prompt(self._text, prefill, temperature=self._temperature)

    def watch(self, text: str, prompt: Prompt) -> str:
        """Ends the reply with its last file, since Aider reads none of the talk that follows."""
        opening, closing = map(re.escape, self._fence)
        wanted = [it.path for it in self._tasks] if self._are_new else self._order.paths
        listings = (rf"^{re.escape(path)}\n{opening}\w*\n.+?\n{closing}\n" for path in wanted)
        is_done = all(re.search(it, with_prefill(text, prompt.prefill), re.M | re.S) for it in listings)
        return "stop" if is_done and self._order.edit_format == "editor-whole" else ""

    def accept(self, reply: Reply) -> str | Complaint:
        is_named = self._tasks[0].path in read_listings(reply.text, self._order.paths)
        begins_again = is_named or reply.text.startswith("```")
        text = reply.text if begins_again else with_prefill(reply.text, self._prompt.prefill)
        return super().accept(replace(reply, text=text))

    def read(self, text: str, prompt: Prompt) -> str:
        text, path = self._in_backticks(text), self._tasks[0].path
        is_unnamed = read_listings(text, self._order.paths).keys().isdisjoint(self._order.paths)
        if self._order.edit_format == "editor-whole" and len(self._tasks) == 1 and is_unnamed:
            return self._for_aider([(path, read_file(text, path))])
        return self.read_finished(text)

    def read_finished(self, text: str) -> str:
        text = self._in_backticks(text)
        if self._order.edit_format == "editor-diff":
            return self._for_aider(read_blocks(text, self._tasks[0].path))
        files = read_listings(text, self._order.paths)
        return self._for_aider([(path, as_strict_json(content, path)) for path, content in files.items()])

    def _for_aider(self, edits: list[tuple[str, str]]) -> str:
        if strays := dict.fromkeys(path for path, _ in edits if path not in self._order.paths):
            self.run.note(f"Aider is not handed the edit to {', '.join(strays)}, which is not in its chat")
        listings = [write_listings({path: text}, self._fence) for path, text in edits if path not in strays]
        if not any(listings):
            raise Complaint("it holds no edit that Aider can take")
        return "\n".join(listings)

    @property
    def _are_new(self) -> bool:
        return self._tasks[0].mode == "draft" and not self.run.original

    @property
    def _fence(self) -> Fence:
        opening = shown[1] if (shown := _SHOWN_FENCE.search(self._text)) else "````"
        return opening, opening.replace("<", "</")

    def _in_backticks(self, text: str) -> str:
        """Where a file holds four backticks, Aider asks for tags such as <source>."""
        if self._fence[0].startswith("`"):
            return text
        return "\n".join("`" * 9 if line in self._fence else line for line in text.split("\n"))
