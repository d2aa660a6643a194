"""The reviewer: reads the files in its prompt, in parts if need be. Its word never decides a project's status."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from codeteam.report import Report
from codeteam.run import Run
from codeteam.stacks.files import sources
from codeteam.store.journal import Reviewed
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Prompt, prompt_room
from codeteam.team.excerpts import by_relevance
from codeteam.team.prompting import count_tokens, render
from codeteam.team.replies.verdicts import Verdict, read_verdict
from codeteam.team.tasks import Task

_INSTRUCTION_TOKENS = 300
_MOST_REVISED_FILES = 3


class Reviewer(Assignment[Verdict | None]):
    """Reviews one part. The result is None where no reply held a verdict."""

    role = "reviewer"
    tries = 2

    def __init__(self, run: Run, report: Report, files: list[tuple[str, str]], part: int, parts: int) -> None:
        super().__init__(run, "the review" if parts == 1 else f"the review, part {part} of {parts}")
        self.structured = True  # off for a reviewer with tools, whose calls a schema would rule out
        self._report = report
        self._files = files
        self._part, self._parts = part, parts

    def prompt(self) -> Prompt:
        text = render(
            "review",
            description=self.run.spec.text,
            files=self._files,
            part=self._part,
            parts=self._parts,
            findings=_findings(self._report),
            structured=self.structured,
            complaint=self.complaints[-1] if self.complaints else "",
        )
        paths = list(dict.fromkeys(path for path, _ in self._files))
        revision = {
            "verdict": schemas.one_of(["NEEDS_REVISION"]),
            "file": schemas.one_of(paths),
            "fix": schemas.text(400),
        }
        schema = {"anyOf": [schemas.record({"verdict": schemas.one_of(["APPROVED"])}), schemas.record(revision)]}
        return Prompt(text, schema=schema if self.structured else None, temperature=0, max_tokens=400)

    def read(self, text: str, prompt: Prompt) -> Verdict:
        return read_verdict(text)

    def fallback(self) -> None:
        return None


def reviewers(run: Run, texts: dict[str, str], report: Report) -> list[Reviewer]:
    """One for each part of the project that fits the window."""
    room = prompt_room(run.window("reviewer"), run.settings.max_output_tokens)
    room -= count_tokens(run.spec.text + _findings(report)) + _INSTRUCTION_TOKENS
    if room < 100:
        run.note("No review: the description leaves no room for code in the reviewer's window", warning=True)
        return []
    parts: list[list[tuple[str, str]]] = []
    left = 0
    for path, text in texts.items():
        for piece in _pieces(text, room - count_tokens(path) - 20):
            size = count_tokens(piece) + count_tokens(path) + 20
            if size > left:
                parts.append([])
                left = room
            parts[-1].append((path, piece))
            left -= size
    return [Reviewer(run, report, files, number, len(parts)) for number, files in enumerate(parts, 1)]


def conclude(run: Run, verdicts: list[Verdict | None]) -> str:
    """Records the verdict on the whole, and returns the changes that it asks for."""
    given = [verdict for verdict in verdicts if verdict]
    if not given:
        run.note("The reviewer gave no verdict")
        return ""
    notes = "\n".join(verdict.notes for verdict in given if not verdict.approved)[:2000]
    run.journal.record(Reviewed(approved=all(verdict.approved for verdict in given), notes=notes))
    return notes.strip()


def revisions(texts: dict[str, str], feedback: str) -> list[Task]:
    """Feedback goes to the files that it names, else to those that it seems to be about."""
    if not feedback:
        return []
    paths = [path for path in texts if path in feedback] or [p for p in texts if PurePosixPath(p).name in feedback]
    if not paths:
        code = {path: texts[path] for path in sources(list(texts))} or texts
        likeliest = by_relevance(code, feedback)[:_MOST_REVISED_FILES]
        paths = [path for path in texts if path in likeliest]
    return [Task(path=path, mode="revise", note=feedback) for path in paths]


def _findings(report: Report) -> str:
    untried = [it.quote[:300] for it in report.evidence if it.outcome == "not tried"]
    if untried and not report.errors:
        return "It was run. Look only at these requirements, which no check tried:\n" + "\n".join(
            f"- {quote}" for quote in untried[:8]
        )
    problems = [str(problem)[:300] for problem in report.problems if problem.severity != "warning"]
    return "The check found:\n" + "\n".join(f"- {problem}" for problem in problems[:3])


def _pieces(text: str, room: int) -> Iterator[str]:
    if count_tokens(text) <= room or len(text) < 2:
        yield text
        return
    middle = text.rfind("\n", 0, len(text) // 2) + 1 or len(text) // 2
    yield from _pieces(text[:middle], room)
    yield from _pieces(text[middle:], room)
