"""The tester, asked for a test of a change. It sees the project as it was, and never the change itself."""

import re
from textwrap import dedent

from codeteam.check import is_test, parts_of, syntax_problem
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.spec.languages import language_of, main_language
from codeteam.stacks import stack_of
from codeteam.stacks.parts import Part, lines_of
from codeteam.team import excerpts
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import count_tokens, fence_name, render
from codeteam.team.replies.files import read_file
from codeteam.team.replies.parts import with_parts

_NEW_FILES = {"python": "test_change.py", "javascript": "change.test.js"}
_HELPER_TOKENS = 250


def place_for_a_test(run: Run, plan: Plan) -> tuple[str, Part | None] | None:
    """The project's test that is nearest to the request, else a new file. None where there could be neither."""
    language = main_language([path for path in plan.paths if not is_test(path)])
    tests = {path: it for path, it in excerpts.original_texts(run).items() if is_test(path)}
    for near in excerpts.ranked(tests, excerpts.query_of(run)):
        if language_of(near.path) == language and near.part.is_function and _asserts(near.path, near.code):
            return near.path, near.part
    return (_NEW_FILES[language], None) if language in _NEW_FILES else None


class ChangeTester(Assignment[str | None]):
    """The result is the whole of the test file."""

    role = "tester"
    tries = 2

    def __init__(self, run: Run, plan: Plan, path: str, model_test: Part | None) -> None:
        super().__init__(run, f"a test in {path}")
        self._plan, self._path, self._model_test = plan, path, model_test
        self._source = excerpts.original_text(run, path) or ""

    def prompt(self) -> Prompt:
        complaint = self.complaints[-1] if self.complaints else ""
        text = render(
            "test",
            reference=self._reference(),
            description=self.run.spec.text,
            path=self._path,
            sample=self._sample(),
            complaint=complaint,
        )
        temperature = 0.6 if self.complaints else 0.2
        if not self.may_prefill:
            return Prompt(text, temperature=temperature)
        # Begun for it, a model writes a test and not the change, and stops after one.
        start = re.search(
            r"def test|(?:test|it)(?=\()|func Test",
            self._model_test.text(lines_of(self._source)) if self._model_test else "",
        )
        opening = f"```{fence_name(self._path)}" + (f"\n{start[0]}" if start else "")
        stop = ("\n```", *([f"\n{start[0]}"] if start else []))
        return Prompt(text, opening, stop, temperature=temperature, max_tokens=450)

    def read(self, text: str, prompt: Prompt) -> str:
        content = test = read_file(text, self._path, prompt.prefill)
        if self._model_test:
            content = with_parts(self._path, self._source, self._model_test, test, adds=True)
        if problem := syntax_problem(self._path, content):
            raise Complaint(f"it has a syntax error: {problem.message}")
        if not _asserts(self._path, test):
            raise Complaint("it asserts nothing")
        return content

    def fallback(self) -> None:
        return None

    def _reference(self) -> str:
        """With no test to go by, it needs the code's own names."""
        if not self.run.model("coder").is_small and (reference := excerpts.for_reference(self.run)):
            return excerpts.shown(reference)
        if self._model_test:
            return ""
        texts = {path: text for path in self._plan.paths if (text := excerpts.original_text(self.run, path))}
        return excerpts.shown(excerpts.ranked(texts, excerpts.query_of(self.run))[:4])

    def _sample(self) -> str:
        """The nearest test, after the helpers that it uses."""
        if not self._model_test:
            return ""
        lines = lines_of(self._source)
        test = self._model_test.text(lines)
        used, left, shown = set(re.findall(r"\w+", test)), _HELPER_TOKENS, []
        files = {path: it for path, it in excerpts.original_texts(self.run).items() if path.endswith("conftest.py")}
        for path, source in (files | {self._path: self._source}).items():
            for part in parts_of(path, source):
                code = part.text(lines_of(source))
                is_used = used.intersection(it.name for it in part.statements) or "setUp" in part.label
                if is_used and code != test and (size := count_tokens(code)) <= left:
                    shown.append(dedent(code))
                    left -= size
        return "\n\n".join([*shown, dedent(test)])


def _asserts(path: str, code: str) -> bool:
    stack = stack_of(path)
    return bool(stack and stack.assertion and re.search(stack.assertion, code))
