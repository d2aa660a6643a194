#!/usr/bin/env python3
"""A wrapper over the real Aider CLI.

aider --architect:  architect --> editor --> check
                                    ^          |
aider, for one file:                +----------+  a missing file, or one that a check blames
"""

from codeteam.backends.aider.chat import Aider, Chat
from codeteam.backends.aider.editor import Editor, batches
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan, PlannedFile
from codeteam.run import Run
from codeteam.store.journal import Planned
from codeteam.team.coder import Coder
from codeteam.team.inspection import inspect
from codeteam.team.repair import needs_repair, next_repair, should_plan_again
from codeteam.team.tasks import Task, adopt, architect_for, drafts


def work(run: Run) -> None:
    aider = Aider(run)
    plan = first_draft(aider)
    report = inspect(run, plan)

    repairs: list[Task] = []
    for _ in range(run.settings.max_iterations):
        if not needs_repair(report, repairs):
            break
        if should_plan_again(run, plan, report, repairs):
            plan, repairs = first_draft(aider, earlier=plan), []
        else:
            repairs.append(next_repair(run, plan, report, repairs))
            with aider.chat() as chat:
                if not edit(chat, Coder(run, plan, repairs[-1], report)):
                    continue
        report = inspect(run, plan)


def first_draft(aider: Aider, earlier: Plan | None = None) -> Plan:
    run = aider.run
    asked: list[str] = []
    with aider.chat() as chat:
        plan = architect_for(run, earlier).complete(chat.ask)
        adopt(run, plan)
        # A small model cannot keep several files apart, and each file of the user's needs a prompt that shows it.
        waiting = [] if run.is_change or run.model("coder").is_small else batches(run, plan)
        if waiting:
            plan = edit_batch(chat, run, plan, waiting.pop(0))
        elif task := next(drafts(run, plan), None):
            edit(chat, Coder(run, plan, task))
            asked.append(task.path)
    for batch in waiting:
        with aider.chat() as chat:
            plan = edit_batch(chat, run, plan, batch)
    for task in drafts(run, plan, given_up=asked):
        with aider.chat() as chat:
            edit(chat, Coder(run, plan, task))
    return plan


def edit_batch(chat: Chat, run: Run, plan: Plan, batch: list[str]) -> Plan:
    """The plan comes back with any files that the editor added."""
    files = chat.apply(Editor(run, plan, batch).complete(chat.ask))
    if added := [PlannedFile(path=path) for path in files if path not in plan.paths]:
        plan = plan.model_copy(update={"files": [*plan.files, *added]})
        run.journal.record(Planned(plan=plan))
    for path, content in files.items():
        run.write(path, content)
    return plan


def edit(chat: Chat, coder: Coder) -> bool:
    """Whether the disk changed."""
    content = coder.complete(chat.ask)
    written = chat.apply({} if content is None else {coder.subject: content})
    return coder.store(written.get(coder.subject))


def main() -> None:
    summary = "Turn a description into a project that has been run, with Aider's architect and editor on local models."
    launch(Pipeline("aider", summary, "generated-project-aider", work))


if __name__ == "__main__":
    main()
