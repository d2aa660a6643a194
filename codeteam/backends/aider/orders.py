"""What Aider is asked to do in one chat, and which files it may touch."""

from collections.abc import Sequence
from dataclasses import dataclass

from codeteam.check import is_test
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.store.workspace import is_secret
from codeteam.team import excerpts
from codeteam.team.assignment import prompt_room
from codeteam.team.prompting import count_tokens, render

# A longer list would not fit in one reply.
_MOST_AT_ONCE = 12


@dataclass(frozen=True)
class Order:
    plan: Plan
    paths: list[str]  # those in the chat
    editable: list[str]  # and those that the model may have added to it
    creates: bool  # first drafts of a new project's files
    edit_format: str | None  # None leaves it to Aider

    @property
    def subject(self) -> str:
        return self.paths[0] if len(self.paths) == 1 else "the files"

    def message(self, description: str = "", problems: Sequence[str] = ()) -> str:
        files = [self.plan.file(path) for path in self.paths]
        return render("aider", description=description, creates=self.creates, files=files, problems=problems)


def order_for(run: Run, plan: Plan, wanted: Sequence[str], *, is_draft: bool) -> Order | None:
    """For the first of the wanted files, and as many of the others as fit. None where the first is not for Aider."""
    creates = is_draft and not run.original
    # A test that the plan does not name may only get new values, which the shared way sees to.
    unplanned = [path for path in (wanted[0], *excerpts.original_texts(run)) if not is_test(path)]
    editable = [path for path in dict.fromkeys([*plan.paths, *unplanned]) if not is_secret(path)]
    # Aider's instructions, its map and the chat so far need the other half.
    room = prompt_room(run.window("coder"), run.settings.max_output_tokens) // 2
    paths, size = list[str](), 0
    for path in dict.fromkeys(wanted):
        tokens = count_tokens(run.workspace.read(path) or "")
        if path in editable and size + tokens <= room and len(paths) < _MOST_AT_ONCE:
            paths, size = [*paths, path], size + tokens
    if wanted[0] not in paths:
        return None
    is_too_long_to_repeat = size > run.settings.max_output_tokens // 2
    edit_format = "whole" if creates else "diff" if is_too_long_to_repeat else None
    return Order(plan, paths, paths if creates else editable, creates, edit_format)
