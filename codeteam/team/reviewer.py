"""The reviewer settles disputes between the tester and the code, and reads the code for what no scenario could try."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from codeteam.check import interface
from codeteam.check.answers import fits, parsed
from codeteam.report import Dispute, Problem
from codeteam.run import Run
from codeteam.scenario import Ruling
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import as_json, count_tokens, render
from codeteam.team.replies import json_object, without_reasoning
from codeteam.team.replies.verdicts import read_verdict

_CHOICES = ["A", "B", "either", "neither"]


class Forecast(Assignment[str]):
    """The answer, worked out before either is seen. Shown two, a small model argues for whichever it reads first."""

    role = "reviewer"
    tries = 1
    may_think = True

    def __init__(self, run: Run, dispute: Dispute) -> None:
        super().__init__(run, f"the right answer in {dispute.scenario}")
        self._dispute = dispute

    def prompt(self) -> Prompt:
        text = render("forecast", spec=self.run.spec, dispute=self._dispute)
        answer = schemas.either(schemas.text(300), schemas.OBJECT, {"type": "array"})
        schema = schemas.record({"reason": schemas.text(500), "answer": answer})
        return Prompt(text, schema=schema, temperature=0, max_tokens=400)

    def read(self, text: str, prompt: Prompt) -> str:
        answer = (json_object(without_reasoning(text)) or {}).get("answer", "")
        return answer if isinstance(answer, str) else as_json(answer)

    def fallback(self) -> str:
        return ""


class Arbiter(Assignment[Ruling]):
    """It is not told which answer is the tester's, and never sees the code."""

    role = "reviewer"
    tries = 2
    may_think = True

    def __init__(self, run: Run, dispute: Dispute, testers_letter: str, forecast: str) -> None:
        super().__init__(run, f"a dispute over {dispute.scenario}")
        self._dispute = dispute
        self._letter = testers_letter
        self._forecast = forecast

    def prompt(self) -> Prompt:
        answers = [self._dispute.expected, self._dispute.given][:: 1 if self._letter == "A" else -1]
        values = {"answers": answers, "forecast": self._forecast, "complaint": self.complaint}
        text = render("dispute", spec=self.run.spec, dispute=self._dispute, **values)
        schema = schemas.record({"reason": schemas.text(600), "right": schemas.one_of(_CHOICES)})
        return Prompt(text, schema=schema, temperature=0, max_tokens=400)

    def read(self, text: str, prompt: Prompt) -> Ruling:
        choice = (json_object(without_reasoning(text)) or {}).get("right")
        if choice not in _CHOICES:
            raise Complaint(f'"right" must be one of {", ".join(_CHOICES)}')
        return "upheld" if choice == self._letter else "overruled"

    def fallback(self) -> Ruling:
        return "undecided"


def settle(run: Run, dispute: Dispute, complete: Callable[[Assignment[Any]], Any]) -> Ruling:
    """Code is repaired only if the reviewer finds against it unprompted, or with the two answers in either order."""
    first, second = "AB" if zlib.crc32(dispute.sent.encode(errors="replace")) % 2 else "BA"
    forecast = complete(Forecast(run, dispute))
    if agreed := _ruling_by(forecast, dispute):
        return agreed
    ruling: Ruling = complete(Arbiter(run, dispute, first, forecast))
    if ruling != "upheld":
        return ruling
    return "upheld" if complete(Arbiter(run, dispute, second, forecast)) == "upheld" else "undecided"


def _ruling_by(forecast: str, dispute: Dispute) -> Ruling | None:
    """JSON needs no model to compare it, and a small one argues itself out of its own right answer."""
    worked_out, expected, given = map(parsed, (forecast, dispute.expected, dispute.given))
    if expected is None or given is None or fits(worked_out, expected) == fits(worked_out, given):
        return None
    return "upheld" if fits(worked_out, expected) else "overruled"


class Reviewer(Assignment[list[Problem]]):
    """The result is its findings. An opinion passes no sentence, and fails no project."""

    role = "reviewer"
    tries = 2

    def __init__(self, run: Run, files: Mapping[str, str], sentences: Sequence[str]) -> None:
        super().__init__(run, "the review")
        self._files = dict(files)
        self._sentences = {run.spec.number_of(it): it for it in sentences}

    def prompt(self) -> Prompt:
        files = dict(self._files)
        for path in [*sorted(files, key=lambda it: -len(files[it])), None]:
            text = render(
                "review", spec=self.run.spec, files=files, sentences=self._sentences, complaint=self.complaint
            )
            if path is None or count_tokens(text) <= self.room:
                break
            self.run.note(f"The review sees only the interface of {path}, to fit the window")
            files[path] = interface(path, files[path])
        finding = {"evidence": schemas.text(400), "file": schemas.one_of(files), "holds": schemas.BOOLEAN}
        schema = schemas.record({str(number): schemas.record(finding) for number in self._sentences})
        return Prompt(text, schema=schema, temperature=0)

    def read(self, text: str, prompt: Prompt) -> list[Problem]:
        fields = json_object(without_reasoning(text)) or {}
        answers = {
            it: found for number, it in self._sentences.items() if isinstance(found := fields.get(str(number)), dict)
        }
        if not answers:
            verdict = read_verdict(text)
            return [] if verdict.approved else [self._finding(verdict.notes, verdict.notes)]
        return [
            self._finding(f"{it.get('evidence')}{_quoting(sentence)}", str(it.get("file")))
            for sentence, it in answers.items()
            if it.get("holds") is False
        ]

    def fallback(self) -> list[Problem]:
        self.run.note("The reviewer gave no usable answer", warning=True)
        return []

    def _finding(self, message: str, place: str) -> Problem:
        file = next((path for path in self._files if path in place), list(self._files)[-1])
        return Problem(check="review", severity="unverified", file=file, message=message, is_repairable=True)


def is_about(finding: Problem, sentence: str) -> bool:
    return finding.message.endswith(_quoting(sentence))


def _quoting(sentence: str) -> str:
    return f'\nThe description says: "{sentence}"'
