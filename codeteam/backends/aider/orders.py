"""What Aider is given for one chat: the files that it may edit, the spec to read, and the message."""

from collections.abc import Sequence
from dataclasses import dataclass

from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.spec.languages import language_of
from codeteam.stacks.files import sources
from codeteam.stacks.shown_starter import starter_for
from codeteam.team.assignment import prompt_room
from codeteam.team.coder import MOST_PROBLEMS, Task, whole_or_interface, with_its_line
from codeteam.team.hints import draft_hints, repair_hints
from codeteam.team.prompting import count_tokens, render

_NEW_FILE_TOKENS = 1000  # a guess. What a reply then leaves out is asked for again
_INSTRUCTION_TOKENS = 900  # Aider's own, and our message


@dataclass(frozen=True)
class Order:
    run: Run
    plan: Plan
    tasks: Sequence[Task]  # one repair, or drafts
    paths: Sequence[str]  # in the chat
    edit_format: str
    is_retry: bool
    manifests: dict[str, str]  # the usual ones, for those that are to be drafted

    @property
    def direction_tokens(self) -> int:
        """The most that the architect may write, since it all has to fit in the editor's prompt."""
        return min(self.run.settings.max_output_tokens, _room(self.run) // 4)

    def texts(self) -> dict[str, str]:
        """A file to be written afresh is shown empty, unless it is the user's."""
        fresh = {it.path for it in self.tasks if self._is_afresh(it)}
        return {path: "" if path in fresh else self.run.workspace.read(path) or "" for path in self.paths}

    def _is_afresh(self, task: Task) -> bool:
        return task.mode == "fresh" and task.path not in self.run.original

    def message(self, tasks: Sequence[Task], remarks: Sequence[str] = (), *, to_architect: bool = False) -> str:
        task, source = tasks[0], self.run.workspace.read(tasks[0].path)
        return render(
            "aider_message",
            remarks=remarks,
            to_architect=to_architect,
            is_afresh=self._is_afresh(task),
            is_change=bool(self.run.original),
            files=[self.plan.file(it.path) for it in tasks],
            problems=[with_its_line(it, task.path, source) for it in task.problems[:MOST_PROBLEMS]],
            alternatives=[it for it in task.alternatives if it in self.paths],
            hints=repair_hints(task.path),
        )

    def spec(self) -> str:
        """Gives up whole parts, the least needed first, until the editor's prompt will fit."""
        run, texts, others = self.run, self.texts(), self._others()
        new = [path for path, text in texts.items() if not (text or run.original)]
        starter = {name: text for path in new for name, text in starter_for(run.spec, self.plan, path).items()}
        room = _room(run) - _INSTRUCTION_TOKENS - self.direction_tokens - count_tokens("".join(texts.values()))
        while True:
            text = render(
                "aider_spec",
                spec=run.spec,
                listing=[it for it in self.plan.files if it.action != "delete"],
                starter=starter,
                others=others,
                manifests=self.manifests,
                hints={path: draft_hints(run, self.plan, path) for path in new},
                paths=self.paths,
            )
            if count_tokens(text) <= room or not (starter or others):
                return f"{text}\n"
            left_out, starter = "the starter" if starter else others.popitem()[0], {}
            run.note(f"Aider's spec for {', '.join(self.paths)} leaves out {left_out}, to fit the window")

    def _others(self) -> dict[str, str]:
        """What the chat's files import, whole while that is short, and else each source file's interface."""
        near = [other for path in self.paths for other in self.plan.file(path).depends_on]
        paths = (it for it in dict.fromkeys([*near, *sources(self.plan.paths)]) if it not in self.paths)
        return whole_or_interface(self.run.workspace, paths, near, _room(self.run) // 8)


def order_for(run: Run, plan: Plan, tasks: Sequence[Task], *, is_retry: bool) -> Order:
    """For the first task, with as many other files as the editor could write out in the same reply."""

    def size(path: str) -> int:
        return count_tokens(run.workspace.read(path) or "") or _NEW_FILE_TOKENS

    first, *others = dict.fromkeys([*(it.path for it in tasks), *tasks[0].alternatives])
    drafts = [it.path for it in tasks if it.mode == "draft" and not (run.original or language_of(it.path))]
    usual = {path: text for path in drafts if (text := run.checker.usual_manifest(run.workspace, plan, path))}
    others = [it for it in others if (it in usual) == (first in usual)]  # a manifest follows from the finished code
    paths, room = [first], min(run.settings.max_output_tokens, run.window("coder") // 4) - size(first)
    for path in others:
        if (room := room - size(path)) >= 0:
            paths.append(path)
    # Written out whole, a long file of the user's is slow, and may come back altered elsewhere.
    longest_whole = run.settings.max_output_tokens * (1 if first in run.original and not is_retry else 3) // 4
    edit_format = "editor-diff" if run.workspace.exists(first) and size(first) > longest_whole else "editor-whole"
    manifests = {path: usual[path] for path in paths if path in usual}
    return Order(run, plan, [it for it in tasks if it.path in paths], paths, edit_format, is_retry, manifests)


def _room(run: Run) -> int:
    return prompt_room(min(run.window("architect"), run.window("coder")), run.settings.max_output_tokens)
