"""The coder, asked for one part of a long file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from textwrap import dedent

from codeteam.check import is_test, parts_of, syntax_problem
from codeteam.run import Run
from codeteam.stacks.parts import Part, lines_of
from codeteam.team import excerpts
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.edits import asks_for_removal, check_only_values_differ, kept_faithful
from codeteam.team.prompting import count_tokens, fence_name, render
from codeteam.team.replies.files import find_elision, read_file
from codeteam.team.replies.parts import with_parts
from codeteam.team.replies.patches import apply_patch, is_patch


@dataclass(frozen=True)
class Edit:
    path: str
    source: str  # the whole file, as it is before this edit
    part: Part
    purpose: str = ""
    is_new: bool = False  # code that goes after the part
    problems: list[str] = field(default_factory=list)
    is_outdated_test: bool = False
    temperature: float = 0.2


class PartCoder(Assignment[str | None]):
    """The result is the whole file, or None where no reply could be used."""

    role = "coder"
    tries = 2

    def __init__(self, run: Run, edit: Edit) -> None:
        super().__init__(run, f"{'new code' if edit.is_new else edit.part.label} in {edit.path}")
        self._edit = edit
        self._lines = lines_of(edit.source)

    def prompt(self) -> Prompt:
        edit, model = self._edit, self.run.model(self.role)
        code = dedent(edit.part.text(self._lines))
        values = vars(edit) | {"code": code, "complaint": self.complaints[-1] if self.complaints else ""}
        values["description"] = self.run.spec.prose if model.is_small else self.run.spec.text
        reference = excerpts.for_reference(self.run, "" if edit.is_outdated_test else edit.part.text(self._lines))
        text = render("part", reference=excerpts.shown(reference), done=self._done(), **values)
        if count_tokens(text) > self.room:
            text = render("part", reference="", done=[], **values)
        temperature = max(edit.temperature, 0.6 * bool(self.complaints))
        if not self.may_prefill:
            return Prompt(text, temperature=temperature)
        start = dedent("\n".join(self._lines[edit.part.statements[0].start : edit.part.end]))
        head = re.match(r"[^\n(=]*\w", start)
        is_begun = head and not edit.is_new and not asks_for_removal(self.run.spec.prose)
        prefill = f"```{fence_name(edit.path)}" + (f"\n{head[0]}" if head and is_begun else "")
        stop: tuple[str, ...] = ("\n```",)
        if model.is_small and is_begun and not edit.part.is_function and edit.part.owners and self._only_adds:
            prefill, stop = (
                f"```{fence_name(edit.path)}\n{code}",
                (*stop, "\n\n"),
            )  # or it alters the lines that it copies
        most = min(2 * count_tokens(code) + 300, self.run.settings.max_output_tokens)
        return Prompt(text, prefill, stop, temperature=temperature, max_tokens=most)

    def read(self, text: str, prompt: Prompt) -> str:
        edit, request = self._edit, self.run.spec.text
        if is_patch(text.replace("```", "", 1), edit.path, edit.source):
            content = apply_patch(text, edit.source)
        elif is_patch(reply := read_file(text, edit.path, prompt.prefill), edit.path, edit.source):
            raise Complaint("it is an unfinished patch")
        else:
            # Round a part, "the rest stays" is true. Inside one, it would cost the user code.
            reply = "\n".join(line for line in lines_of(reply) if line[:1].isspace() or not find_elision(line))
            replaces = asks_for_removal(request) and not edit.is_new
            content = with_parts(edit.path, edit.source, edit.part, reply, replaces=replaces, adds=edit.is_new)
        if elision := find_elision(content, edit.source):
            raise Complaint(f"part of it is left out ({elision})")
        if (problem := syntax_problem(edit.path, content)) and not syntax_problem(edit.path, edit.source):
            raise Complaint(f"it has a syntax error: {problem.message}")
        if not asks_for_removal(request) and (unused := _left_unused(edit.path, edit.source, content)):
            raise Complaint(f"it no longer uses {unused}, as it must")
        if edit.is_outdated_test:
            check_only_values_differ(edit.source, content)
        return kept_faithful(excerpts.original_text(self.run, edit.path) or "", content, request)

    def fallback(self) -> None:
        return None

    @property
    def _only_adds(self) -> bool:
        return self.run.spec.change.kind == "feature" and not (self._edit.problems or self.complaints)

    def _done(self) -> list[tuple[str, str]]:
        """The other parts that this change has written, which this one has to agree with."""
        run, edit, done = self.run, self._edit, []
        for path in dict.fromkeys([*run.written, edit.path]):
            now = edit.source if path == edit.path else run.workspace.read(path) or ""
            before, lines = "\n".join(lines_of(excerpts.original_text(run, path) or "")), lines_of(now)
            parts = [it for it in parts_of(path, now) if not (is_test(path) or (path, it) == (edit.path, edit.part))]
            done += [(path, dedent(it.text(lines))) for it in parts if it.text(lines) not in before]
        return done[:6]


def _left_unused(path: str, old: str, new: str) -> str | None:
    """A function of the file whose last call went."""
    before, after = (Counter(re.findall(r"\w+", text)) for text in (old, new))
    names = (it.statements[0].name for it in parts_of(path, old) if it.is_function)
    return next((name for name in names if after[name] == 1 < before[name]), None)
