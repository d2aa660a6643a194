#!/usr/bin/env python3
"""A wrapper round the command `aider --architect`, which runs in the sandbox, on a copy of a few files at a time.

SPEC.md --> architect --> editor --> --test-cmd --> our guards --> the shared check
                            ^                                            |
                            '------- the faults, for three rounds -------'

Aider writes and repairs all the code. It is started again for as long as the supervisor has work for it.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from codeteam.backends.aider.orders import Order, order_for
from codeteam.backends.aider.process import ARCHITECT_FLAGS, Stage, open_stage
from codeteam.backends.aider.program import INSTALL_COMMAND, require_aider
from codeteam.backends.aider.relay import CHECK, Question
from codeteam.backends.aider.turn import answer
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.sandbox import Sandbox, SandboxUnavailable
from codeteam.store.events import Rejected
from codeteam.team.assignment import Complaint, Reply
from codeteam.team.coder import Task
from codeteam.team.team import Team

MOST_MISSES = 2  # chats that yield no draft, before a file is given up


def work(team: Team) -> None:
    run = team.run
    program, misses = require_aider(run), Counter[str]()
    with open_stage(run, program, sandbox_for(run)) as stage:
        while tasks := next_tasks(team):
            is_retry = misses[tasks[0].path] > 0  # then alone, since a group may be too much for one reply
            order = order_for(run, team.state.plan or Plan(), tasks[:1] if is_retry else tasks, is_retry=is_retry)
            for task in Chat(team, stage, order).hold():
                run.note(f"Aider made no usable edit to {task.path}", warning=True)
                misses[task.path] += 1
                if task.mode != "draft" or misses[task.path] >= MOST_MISSES:
                    team.coder(team.state, task).store(None)
                    team.state = team.after_writing(team.state, task, [])


def next_tasks(team: Team) -> list[Task]:
    """Takes the shared steps until there is code to write: one repair, or all the drafts. Empty at the end."""
    while (step := team.next(team.state)).kind not in ("write", "end"):
        team.state = team.take(step, team.state)
    if step.tasks and step.tasks[0].mode == "draft":  # one reply can hold a file and those that import it
        return [Task(path=it) for it in team.undrafted(team.state.plan or Plan()) if it not in team.state.given_up]
    return list(step.tasks)


def command(order: Order, spec: Path, files: Sequence[Path]) -> list[str]:
    """What follows `aider`, besides the message and the flags that keep it local."""
    return [
        *ARCHITECT_FLAGS,
        f"--editor-edit-format={order.edit_format}",
        "--auto-test",
        "--test-cmd=check",
        "--no-stream",  # streamed, a literal <think> in code would be deleted
        f"--read={spec}",  # the editor sees no message of ours, only the architect's reply and the files
        *(f"--file={file}" for file in files),
    ]


class Chat:
    """One run of the command."""

    def __init__(self, team: Team, stage: Stage, order: Order) -> None:
        self.team, self.run, self.stage, self.order = team, team.run, stage, order
        self.tasks = order.tasks  # what Aider was last asked for
        self.shown: dict[str, str] = {}  # its files, as we last left them
        self.answered: set[str] = set()  # the existing files in the editor's last reply, changed or not
        self.was_refused = False
        self.is_settled = False  # the team knows what came of the last request

    def hold(self) -> Sequence[Task]:
        """Gives the tasks for which Aider had no edit."""
        self.show(self.order.texts())
        spec = self.stage.keep("SPEC.md", self.order.spec())
        files = self.stage.chat_files(self.order.paths)
        message, is_heard = self.order.message(self.tasks, to_architect=True), False
        with self.stage.start(command(self.order, spec, files), message) as aider:
            while question := aider.next_question():
                is_heard = True
                text = self.test() if question.path == CHECK else self.reply(question)
                question.answer.put(Reply(text, "stop"))
            if not is_heard:  # its exit code is 0 whatever happens
                raise SetupError(
                    f"Aider ended before it asked the model anything ({aider.last_words}). "
                    f"Install the release that this was tested with: `{INSTALL_COMMAND}`."
                )
        return [] if self.is_settled else self.tasks

    def reply(self, question: Question) -> str:
        text = answer(self.order, self.tasks, question)
        # A chat that has outgrown the window costs no iteration: the next one starts short.
        self.is_settled &= text is None
        self.answered = {line for line in (text or "").split("\n") if self.shown.get(line)}
        return text or ""

    def test(self) -> str:
        """What Aider's test command prints, and fails with. Empty where this chat has nothing more to do."""
        before = {path: self.run.workspace.read(path) for path in self.order.paths}
        written, remarks = self.take_edits()
        self.was_refused = bool(remarks) and not written and not self.was_refused
        if not self.was_refused:  # the editor may put a refused edit right once, at no cost
            self.record(written)
        tasks = next_tasks(self.team)
        self.show({path: self.run.workspace.read(path) or "" for path in self.order.paths})
        if written and all(self.run.workspace.read(path) == before[path] for path in written):
            remarks.append("Your last edit checked worse than before, so it was taken back.")
        # Another file needs another chat, and so does a fresh start or a turn for the architect.
        tasks = [it for it in tasks if it.path in self.order.paths and it.mode in ("draft", "repair")]
        if not tasks:
            return ""
        self.tasks = tasks
        return self.order.message(tasks, remarks)

    def take_edits(self) -> tuple[list[str], list[str]]:
        """Puts Aider's files through the guards. Gives the paths that have changed, and the refusals."""
        written, refusals = [], []
        for path in self.order.paths:
            content = self.stage.project.read(path)
            if content is None or content == self.shown[path]:
                continue
            coder = self.team.coder(self.team.state, self.tasks[0].model_copy(update={"path": path}))
            try:
                has_changed = coder.store(coder.judge(path, content))
            except Complaint as complaint:
                self.run.journal.record(Rejected(subject=path, complaint=str(complaint)))
                has_changed = (flawed := coder.fallback()) is not None and coder.store(flawed)
                self.answered.discard(path)
                refusals += [] if has_changed else [f"Your edit to {path} was refused, and taken back: {complaint}."]
            written += [path] * has_changed
        return written, refusals

    def record(self, written: Sequence[str]) -> None:
        team = self.team
        if self.tasks[0].mode != "draft":  # one iteration, however many files the editor has touched
            team.state, self.is_settled = team.after_writing(team.state, self.tasks[0], written), True
            return
        for task in (it for it in self.tasks if it.path in {*written, *self.answered}):
            changed = [task.path] * (task.path in written)  # the plan of a change may name a file that needs none
            team.state, self.is_settled = team.after_writing(team.state, task, changed), True

    def show(self, texts: dict[str, str]) -> None:
        """Aider reads its files anew for each request, so it sees what was mended or taken back."""
        self.shown = texts
        for path, text in texts.items():
            self.stage.project.write(path, text)


def sandbox_for(run: Run) -> Sandbox:
    try:
        return Sandbox.open(run.toolbox, disabled=run.settings.no_sandbox)
    except SandboxUnavailable:
        # Aider runs none of the model's code, and is handed only edits to the files that we name.
        run.note("There is no sandbox, so Aider runs unconfined in its copy of the project", warning=True)
        return Sandbox("unconfined")


def main() -> None:
    summary = "Turn a description into a project that has been run, with Aider's architect and editor, on local models."
    launch(Pipeline("aider", summary, "generated-project-aider", work))


if __name__ == "__main__":
    main()
