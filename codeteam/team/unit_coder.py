"""The coder, asked for one function of a skeleton."""

import json
from dataclasses import dataclass

from codeteam.check import syntax_problem
from codeteam.plan import Unit
from codeteam.run import Run
from codeteam.spec.literals import refusal_of, words_for_unit
from codeteam.stacks.skeleton import dialect_of
from codeteam.stacks.skeleton.units import STUB_MARK, Code, extract
from codeteam.stacks.skeleton.views import Views
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import fence_name, render
from codeteam.team.replies.files import find_elision, read_file

_MOST_TOKENS = 700
_TURNS_ALONE = 4


@dataclass(frozen=True)
class Earlier:
    """A version to repair."""

    code: str
    faults: list[str]


class UnitCoder(Assignment[Code | str | None]):
    """The result is the function, or its whole file where the model gave that, or None."""

    role = "coder"
    tries = 2

    def __init__(self, run: Run, unit: Unit, existing: set[str], turn: int = 0, earlier: Earlier | None = None) -> None:
        """`existing` holds the names that the project has already, and `turn` counts the earlier samples."""
        super().__init__(run, f"{unit.name} in {unit.path}")
        dialect, application = dialect_of(run.spec.language), run.spec.application
        assert dialect and application
        self.unit = unit
        self._existing, self._turn, self._earlier = existing, turn, earlier
        self._dialect = dialect
        self._views = Views(application, dialect(run.spec, unit.path))

    def prompt(self) -> Prompt:
        unit, application = self.unit, self._views.application
        operation = next(it for it in application.operations if it.name == unit.operation)
        is_begun = self.may_prefill
        # Shown the whole description, a small model writes storage into a rule. So it gets that only later.
        is_alone = operation.record and self._turn < _TURNS_ALONE
        text = render(
            "unit",
            description=operation.background if is_alone else self.run.spec.text,
            unit=unit,
            operation=operation,
            own_words=words_for_unit(operation),
            application=application,
            arguments=[(it, json.dumps(it.example, ensure_ascii=False)) for it in self._views.arguments(operation)],
            language=self.run.spec.language,
            exit_code=refusal_of(operation)[1] if application.records else None,
            is_begun=is_begun,
            earlier=self._earlier,
            complaint=self.complaints[-1] if self.complaints else "",
        )
        temperature = 0.2 if self._turn == 0 and not self.complaints else min(0.9, 0.5 + self._turn / 10)
        if not is_begun:
            return Prompt(text, temperature=temperature)
        prefill = f"```{fence_name(unit.path)}\n{unit.signature}"
        stop = ("\n```", *self._dialect.stops)
        return Prompt(
            text,
            prefill,
            stop,
            temperature=temperature,
            max_tokens=min(_MOST_TOKENS, self.run.settings.max_output_tokens),
        )

    def watch(self, text: str, prompt: Prompt) -> str:
        """With no prefill there is no stop string, and a model goes on to explain its code."""
        parts = text.split("```")
        is_closed = not prompt.prefill and len(parts) == 3 and parts[1].endswith("\n")
        return "stop" if is_closed and self.unit.name in parts[1] else ""

    def read(self, text: str, prompt: Prompt) -> Code | str:
        unit = self.unit
        content = read_file(text, unit.path, prompt.prefill)
        if elision := find_elision(content):
            raise Complaint(f"part of it is left out ({elision})")
        code = extract(self._dialect, content, unit.name, self._existing - {unit.name})
        if problem := syntax_problem(unit.path, self._dialect.as_file(code.text) if code else content):
            raise Complaint(f"it has a syntax error: {problem.message}")
        if code and STUB_MARK in code.text:
            raise Complaint("it leaves the function unwritten")
        if not code and "\n" not in content.strip():
            raise Complaint(f"it has no function {unit.name}")
        return code or content

    def fallback(self) -> None:
        return None
