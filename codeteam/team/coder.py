"""The coder: one file a call, written against what that file has to agree with."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import BaseModel

from codeteam.check import interface, is_test, syntax_problem
from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.run import Run
from codeteam.spec.languages import language_of
from codeteam.stacks.files import sources
from codeteam.stacks.shown_starter import starter_for, subject_patterns
from codeteam.store.workspace import Workspace
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.hints import draft_hints, repair_hints
from codeteam.team.prompting import count_tokens, fence_name, render
from codeteam.team.replies.files import find_elision, read_file
from codeteam.team.replies.patches import apply_patch, is_patch

MOST_PROBLEMS = 4
_WHOLE_TOKENS = 1500  # of other files; past that, only their interfaces are shown
_FEWEST_TESTS = 3
_CHANCE_LINES = 3  # that any two files may share
_TEST = re.compile(r"^\s*(?:(?:async )?def test|func Test|(?:it|test)\()", re.M)

# `repair` and `rethink` show the file and its faults, the second to the architect's model. `fresh` starts again.
Mode = Literal["draft", "repair", "fresh", "rethink"]


class Task(BaseModel, frozen=True):
    path: str
    mode: Mode = "draft"
    problems: tuple[Problem, ...] = ()
    alternatives: tuple[str, ...] = ()  # files that may be at fault instead
    is_again: bool = False  # an earlier repair of this file gained nothing
    setback: str = ""  # what the repair before it broke
    part: str = ""  # the label of the only one to edit, in a change


class Written(NamedTuple):
    path: str
    content: str


class Coder(Assignment[Written | None]):
    """The result is None where no reply could be used."""

    def __init__(self, run: Run, plan: Plan, task: Task) -> None:
        super().__init__(run, task.path)
        self.task = task
        self.role = "architect" if task.mode == "rethink" else "coder"
        self.may_think = task.mode == "rethink"
        self.tries = 3 if task.mode == "draft" else 2
        self._plan = plan
        self._shown = run.workspace.read(task.path) if task.mode in ("repair", "rethink") else None
        self._unparsed: Written | None = None
        self._complaints_unshown = 0  # those from before there was a version to show

    @property
    def temperature(self) -> float:
        return 0.7 if self.complaints or self.task.is_again or self.task.mode == "fresh" else 0.2

    def prompt(self) -> Prompt:
        prompt = self.for_one_block(self._fitted_text())
        return replace(prompt, prefill="The cause:") if prompt.prefill and self._explains_first() else prompt

    def _explains_first(self) -> bool:
        """A small model that must begin a repair with the code copies the file as it is."""
        is_first_sight = len(self.complaints) == self._complaints_unshown
        return self._shown is not None and bool(language_of(self.subject)) and is_first_sight

    def for_one_block(self, text: str) -> Prompt:
        """The answer is begun for the model, and ends with its code, so no time goes on chatter."""
        if not self.may_prefill or self.subject.endswith(".md"):
            return Prompt(text, temperature=self.temperature)
        return Prompt(text, f"```{fence_name(self.subject)}", ("\n```\n",), temperature=self.temperature)

    def watch(self, text: str, prompt: Prompt) -> str:
        """Where a file is shown, the reply may be a patch, in which such comments do no harm."""
        blocks = (prompt.prefill + text).split("```")
        if self._shown is not None or len(blocks) != 2:
            return ""
        # Only once, since the project may be about the same thing in other words.
        if not self.complaints and any(it.search(blocks[1]) for it in self._starters_names):
            return "borrowing"
        return "elision" if find_elision(blocks[1]) else ""

    @cached_property
    def _starters_names(self) -> list[re.Pattern[str]]:
        """Those that the project does not use itself."""
        spec = self.run.spec
        own = "\n".join([spec.text, *map(str, spec.routes), *self._others().values()])
        return [it for it in subject_patterns(spec) if not it.search(own)]

    def read(self, text: str, prompt: Prompt) -> Written:
        if self._shown is not None and self.is_patch(text):
            return self.judge(self.subject, apply_patch(text, self._shown))
        written = self.file_in(text, prompt)
        # Told only the bad line of a draft that it cannot see, a small model copies that line into the next.
        is_new_code = self._shown is None and written.path == self.subject and language_of(self.subject)
        try:
            return self.judge(*written)
        except Complaint:
            if is_new_code and self._unparsed == written:
                self._shown, self._complaints_unshown = written.content, len(self.complaints) + 1
            raise

    def is_patch(self, text: str) -> bool:
        return is_patch(text.replace("```", "", 1), self.subject, self._shown or "")

    def file_in(self, text: str, prompt: Prompt) -> Written:
        """It may be another suspect, which the reply names in its first comment, or else has more lines of."""
        opening = re.search(r"(?:\A\s*|```\w*\n)(?:#|//|<!--|/\*) *(\S+)", text)
        suspects, given = [self.subject, *self.task.alternatives], set(map(str.strip, text.split("\n")))

        def shared_lines(path: str) -> int:
            return len(given.intersection(map(str.strip, (self.run.workspace.read(path) or "").split("\n"))))

        likest = max(suspects, key=shared_lines)
        likest = likest if shared_lines(likest) > 2 * shared_lines(self.subject) + _CHANCE_LINES else self.subject
        path = opening[1] if opening and opening[1] in suspects else likest
        return Written(path, read_file(text, path, prompt.prefill))

    def wanted_parts(self) -> list[str] | None:
        """None asks for the whole file. Otherwise the model chooses the functions, and these are the likeliest."""
        return None

    def judge(self, path: str, content: str) -> Written:
        """Raises Complaint."""
        old = self.run.workspace.read(path) or ""
        if is_patch(content, path, old):
            raise Complaint("it is a patch; give the whole file")
        if elision := find_elision(content, old):
            raise Complaint(f"part of the file is left out ({elision})")
        if problem := syntax_problem(path, content):
            self._unparsed = Written(path, content)
            raise Complaint(f"it has a syntax error: {problem}")
        tests = len(_TEST.findall(old)) * is_test(path)
        if self.task.mode == "fresh" and path not in self.run.original:  # the coder's own, which it is not shown
            tests = min(tests, _FEWEST_TESTS)
        if len(_TEST.findall(content)) < tests:
            raise Complaint(f"it drops tests; keep at least {tests}")
        return Written(path, content)

    def fallback(self) -> Written | None:
        """A draft with a syntax error is still something to repair."""
        return None if self.run.workspace.exists(self.subject) else self._unparsed

    def store(self, written: Written | None) -> bool:
        """Whether the disk changed."""
        if written is None or written.content == self.run.workspace.read(written.path):
            self.run.note(f"No {'usable reply for' if written is None else 'change to'} {self.subject}")
            return False
        self.run.write(*written)
        return True

    def _fitted_text(self) -> str:
        """Gives up whole parts, the least needed first, until the prompt fits. Nothing is cut in the middle."""
        listing, others = [file for file in self._plan.files if file.action != "delete"], self._others()
        # A test that crashes has most often lost the starter's set-up.
        has_crashed = is_test(self.subject) and any(it.file == self.subject and it.line for it in self.task.problems)
        starter = starter_for(self.run.spec, self._plan, self.subject) if self._shown is None or has_crashed else {}
        # Left to itself, a small model fills a manifest with packages and flags that it half remembers.
        is_new_manifest = self.task.mode == "draft" and not language_of(self.subject)
        usual = self.run.checker.usual_manifest(self.run.workspace, self._plan, self.subject) if is_new_manifest else ""
        while True:
            is_new = self._shown is None
            hints = draft_hints(self.run, self._plan, self.subject) if is_new else repair_hints(self.subject)
            text = render(
                "file",
                usual=usual,
                spec=self.run.spec,
                listing=listing if len(listing) > 1 else [],
                starter=starter,
                is_test=is_test(self.subject),
                others=others,
                file=self._plan.file(self.subject),
                current=self._shown,
                problems=[with_its_line(it, self.subject, self._shown) for it in self.task.problems[:MOST_PROBLEMS]],
                alternatives=[it for it in self.task.alternatives if others.get(it) == self.run.workspace.read(it)],
                hints=hints,
                setback=self.task.setback,
                explains_first=self._explains_first(),
                parts=self.wanted_parts(),
                complaint=self.complaint,
            )
            # The reply to a file that is shown is about as long as that file.
            fits_reply = count_tokens(text + (self._shown or "")) <= self.run.window(self.role)
            if count_tokens(text) + 200 <= self.room and fits_reply:
                return text
            if starter:
                left_out, starter = "the starter", {}
            elif others:
                left_out = others.popitem()[0]
            elif len(listing) > 1:
                left_out, listing = "the list of files", []
            elif self._shown is not None:
                left_out, self._shown = "its earlier version", None
            else:
                return text
            self.run.note(f"The prompt for {self.subject} leaves out {left_out}, to fit the window")

    def _others(self) -> dict[str, str]:
        """What the file imports or may share a fault with, whole while that is short, and else its interface."""
        near = [*self.task.alternatives, *self._plan.file(self.subject).depends_on]
        is_code = bool(language_of(self.subject))
        paths = [it for it in dict.fromkeys([*near, *sources(self._plan.paths) * is_code]) if it != self.subject]
        room = _WHOLE_TOKENS * (1 + bool(self.task.alternatives)) * (is_code or self.subject.endswith("css"))
        others = whole_or_interface(self.run.workspace, paths, near, room)
        return dict(sorted(others.items(), key=lambda it: [*self._plan.paths, it[0]].index(it[0])))


class UsualManifest(Coder):
    """Ours, where the coder's cannot be repaired. Asked afresh, a small model makes the same mistake again."""

    def __init__(self, run: Run, plan: Plan, task: Task, content: str) -> None:
        super().__init__(run, plan, task)
        self.tries, self._content = 0, content

    def fallback(self) -> Written:
        self.run.note(f"{self.subject} could not be repaired, so the usual one is tried")
        return Written(self.subject, self._content)


def whole_or_interface(workspace: Workspace, paths: Iterable[str], near: Sequence[str], room: int) -> dict[str, str]:
    """The `near` files whole, while they fit in `room` tokens, and the interface of any other that has one."""
    texts = {}
    for path in paths:
        text = workspace.read(path) or ""
        is_whole = path in near and count_tokens(text) <= room
        room -= count_tokens(text) * is_whole
        if shown := text if is_whole else interface(path, text).strip():
            texts[path] = shown
    return texts


def with_its_line(problem: Problem, path: str, source: str | None) -> str:
    """Models cannot count lines."""
    lines = re.split(r"\r?\n", source or "")
    if problem.file != path or not problem.line or problem.line > len(lines) or source is None:
        return problem.message if problem.file == path else str(problem)
    return f"In `{lines[problem.line - 1].strip()[:200]}`: {problem.message}"
