"""What a change has to remember besides the state that every run has."""

from typing import Literal

from pydantic import BaseModel

Wish = Literal["change", "repair", "question"]


class Progress(BaseModel, frozen=True):
    # What the tester made of the request.
    wish: Wish = "change"
    new: tuple[str, ...] = ()  # the sentences that do not hold yet
    leads: tuple[str, ...] = ()  # names and files to look at
    is_about_form: bool = False  # it asks for other spacing, characters or comments
    answer: str = ""  # to a question

    plans: int = 0
    pending: tuple[str, ...] = ()  # planned files that the coder has not had yet
    parts_done: tuple[str, ...] = ()  # the labels, in the first of those files

    # What held before the change and no longer does, as the reviewer has ruled.
    judged: tuple[str, ...] = ()
    replaced_steps: tuple[tuple[str, int | None], ...] = ()  # a scenario's name, and a step of it or else all
    replaced_examples: tuple[str, ...] = ()
    replaced_tests: tuple[str, ...] = ()  # as `identity` gives them
    open_tests: tuple[str, ...] = ()  # the files that hold those

    def but(self, **changes: object) -> "Progress":
        return self.model_copy(update=changes)
