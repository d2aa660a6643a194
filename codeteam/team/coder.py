"""The coder: one file per call, written against the real interfaces of what it depends on."""

import re
from pathlib import PurePosixPath

from codeteam.check import interface, is_test, syntax_problem
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.spec.languages import language_of
from codeteam.stacks.files import sources
from codeteam.store.journal import Called
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.edits import check_tests_are_kept, kept_faithful
from codeteam.team.excerpts import original_text
from codeteam.team.openings import Outline, opening_for
from codeteam.team.openings.outline import BLANK
from codeteam.team.openings.page import page_hints
from codeteam.team.prompting import count_tokens, fence_name, render
from codeteam.team.replies.files import find_elision, read_file
from codeteam.team.replies.patches import apply_patch, is_patch
from codeteam.team.tasks import Task

_MOST_PROBLEMS = 5
_MOST_INTERFACES = 12


class Coder(Assignment[str | None]):
    """The result is the file's content, or None where no reply could be used."""

    role = "coder"

    def __init__(self, run: Run, plan: Plan, task: Task, report: Report | None = None) -> None:
        super().__init__(run, task.path)
        self.task = task
        self.tries = 3 if task.mode == "draft" else 2
        self._plan = plan
        self._file = plan.file(task.path)
        self._problems = problems_of(task.path, report) if report and task.mode == "repair" else []
        self._on_disk = run.workspace.read(task.path)
        self._original = original_text(run, task.path)
        # A file of the user's is never written blind: a fresh try starts again from their version.
        self._shown = self._on_disk if task.mode in ("repair", "revise") else self._original
        self._outline = Outline.of(run, plan, task.path)
        self._page = run.spec.page if task.path in plan.page else None
        # Without its skeleton we cannot tell how a page's files find each other.
        is_free = run.spec.page and not self._page and not task.path.endswith((".py", ".go"))
        self._opening = None if is_free else opening_for(task.path, self._page)
        self._uses_opening = False
        self._unparsed: str | None = None

    def prompt(self) -> Prompt:
        model = self.run.model(self.role)
        text = self._fitted_text()
        versions = sum(call.subject == self.subject for call in self.run.journal.all(Called))
        is_fresh = self.task.mode in ("fresh", "challenge")
        # Samples of a short file come out alike, so each strays further.
        temperature = min(1.0, 0.6 + versions / 10) if is_fresh else 0.7 if self.complaints else 0.2
        if not self.may_prefill or not self._opening or (self.complaints and not model.is_small):
            return Prompt(text, temperature=temperature)
        # An opening is a small model's usual start, and for a larger one a way out of a rut. Either may be misled.
        turn = versions % 4 != 3 or bool(self._page) if model.is_small else is_fresh and versions % 2 == 0
        self._uses_opening = turn and self._shown is None
        opening = self._opening.opening(self._outline) if self._uses_opening else ""
        stop = ("\n```\n", *(self._opening.stop(self._outline) if self._uses_opening else ()))
        opening, *rest = opening.split(BLANK)
        prefill = f"```{fence_name(self.subject)}" + (f"\n{opening}" if opening else "")
        blanks = tuple(zip(rest[::2], rest[1::2], strict=True))
        return Prompt(text, prefill=prefill, stop=stop, temperature=temperature, blanks=blanks)

    def watch(self, text: str, prompt: Prompt) -> str:
        """Where a file is shown, the reply may be a patch, in which such comments do no harm."""
        blocks = (prompt.prefill + text).split("```")
        return "elision" if self._shown is None and len(blocks) == 2 and find_elision(blocks[1]) else ""

    def read(self, text: str, prompt: Prompt) -> str:
        if self._shown is not None and is_patch(text.replace("```", "", 1), self.subject, self._shown):
            return self.judge(apply_patch(text, self._shown))
        content = read_file(text + "\n```" * bool(prompt.blanks), self.subject, prompt.prefill)
        if self._opening and self._uses_opening:
            content = self._opening.finish(self._outline, content)
        return self.judge(content)

    def judge(self, content: str) -> str:
        """The content as it should be stored. Raises Complaint."""
        path = self.subject
        if is_patch(content, path, self._on_disk or ""):
            raise Complaint("it is a patch; give the whole file")
        if elision := find_elision(content, self._original or ""):
            raise Complaint(f"part of the file is left out ({elision})")
        if problem := syntax_problem(path, content):
            self._unparsed = content
            raise Complaint(f"it has a syntax error: {problem}")
        if self._on_disk and is_test(path) and self._original is None:
            check_tests_are_kept(self._on_disk, content)
        if self._original is None:
            return content
        return kept_faithful(self._original, content, self.run.spec.text)

    def fallback(self) -> str | None:
        """A draft with a syntax error is still something to repair."""
        return self._unparsed if self._on_disk is None else None

    def store(self, content: str | None) -> bool:
        """Whether the disk changed."""
        if content is None or content == self._on_disk:
            self.run.note(f"No {'usable reply for' if content is None else 'change to'} {self.subject}")
            return False
        self.run.write(self.subject, content, challenge=self.task.mode == "challenge")
        return True

    def _fitted_text(self) -> str:
        """Gives up whole parts, the least needed first, until the prompt fits. Nothing is cut in the middle."""
        listing = [file for file in self._plan.files if file.action != "delete"]
        listing = [file for file in listing if file.path not in self._plan.boilerplate]
        interfaces = self.interfaces()
        while True:
            text = render(
                "file",
                description=self.run.spec.text,
                listing=listing if len(listing) > 1 or self.run.original else [],
                interfaces=interfaces,
                file=self._file,
                current=self._shown,
                problems=[with_its_line(problem, self.subject, self._shown) for problem in self._problems],
                hints=self._hints(),
                complaint=self.complaints[-1] if self.complaints else "",
            )
            # The reply to a file that is shown is about as long as that file.
            fits_reply = count_tokens(text + (self._shown or "")) <= self.run.window(self.role)
            if count_tokens(text) + 200 <= self.room and fits_reply:
                return text
            if len(listing) > 1:
                left_out, listing = "the list of files", [self._file]
            elif interfaces:
                left_out = f"the interface of {interfaces.popitem()[0]}"
            elif self._shown is not None and self._original is None:
                left_out, self._shown = "its earlier version", None
            elif self._shown is not None:
                remedy = self.run.way_to_more_room(self.role)
                raise SetupError(f"{self.subject} is too long for the model's window. {remedy}.")
            else:
                return text
            self.run.note(f"The prompt for {self.subject} leaves out {left_out}, to fit the window")

    def interfaces(self) -> dict[str, str]:
        """Of the written files that this one depends on."""
        paths = self._file.depends_on
        if not paths and not self._page and (self.run.original or not any(file.exports for file in self._plan.files)):
            # A bare manifest says nothing of dependencies, so any earlier file may be one.
            order = self._plan.paths
            paths = sources(order[: order.index(self.subject)] if self.subject in order else order)
        if not language_of(self.subject) and PurePosixPath(self.subject).suffix not in (".yaml", ".yml", ".css"):
            return {}
        if self.subject.endswith(".js"):  # the page that loads it
            pages = (it for it in self.run.workspace.files() if it.endswith(".html") and it not in paths)
            name = PurePosixPath(self.subject).name
            paths = [*paths, *(it for it in pages if name in (self.run.workspace.read(it) or ""))]
        texts = {path: self.run.workspace.read(path) for path in paths[-_MOST_INTERFACES:]}
        return {path: shown for path, text in texts.items() if text and (shown := interface(path, text).strip())}

    def _hints(self) -> list[str]:
        is_small = self.run.model(self.role).is_small
        if self.task.note:
            return [f"Make this change, and keep the rest as it is: {self.task.note}"]
        if self._shown is not None:
            return [] if self._problems else ["Make the change that was asked for, and keep the rest as it is."]
        if self._page:
            return page_hints(self.run.spec, self._page, self.subject) + ["Keep it short, with no comments."] * is_small
        return self._outline.hints(is_small)


def problems_of(path: str, report: Report) -> list[Problem]:
    concerning = [problem for problem in report.errors if problem.file == path or path in problem.suspects]
    return (concerning or report.errors)[:_MOST_PROBLEMS]


def with_its_line(problem: Problem, path: str, source: str | None) -> str:
    """Models cannot count lines."""
    lines = re.split(r"\r?\n", source or "")
    if problem.file != path or not problem.line or problem.line > len(lines):
        return str(problem)
    return f"In `{lines[problem.line - 1].strip()[:200]}`: {problem.message}"
