"""The coder edits a file of the user's: a short one whole, and a long one by its functions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from codeteam.check import is_test, statements_of, syntax_problem
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.stacks.parts import lines_of
from codeteam.team.assignment import Complaint, Prompt
from codeteam.team.changes.folder import original_text
from codeteam.team.changes.form import in_form_of, indented_like
from codeteam.team.changes.outline import Outline, Place, by_file, is_short, places_in
from codeteam.team.coder import Coder, Task, Written, with_its_line
from codeteam.team.prompting import count_tokens, render
from codeteam.team.replies import without_reasoning
from codeteam.team.replies.files import read_file
from codeteam.team.replies.parts import with_parts
from codeteam.team.replies.patches import apply_patch, is_patch

_MOST_PROBLEMS = 3
_CONTEXT_TOKENS = 900
_OPENING = re.compile(r"[^=(\n]+(?:=|(?=\())")  # it ends where a space that a server trims does not matter
_BLOCK = re.compile(r"^(`{3,})[^`\n]*\n.*?^\1 *$", re.M | re.S)


@dataclass(frozen=True)
class Surroundings:
    outline: Outline
    edits: str  # so far, as a diff
    may_edit: Callable[[str], bool]
    may_retype: bool
    on_no_reply: Callable[[str], None]


class Editor(Coder):
    def __init__(self, run: Run, plan: Plan, task: Task, around: Surroundings) -> None:
        super().__init__(run, plan, task)
        self._around, self._file = around, plan.file(task.path)
        self._source = run.workspace.read(task.path) or ""
        self._deeds = {label: it.partition(":")[0] for label, it in self._file.parts.items()}
        self._targets = self._find_targets()
        for gone in (it for it in reversed(self._targets) if self._deeds.get(it.part.label) == "remove"):
            self._source, self._targets = _without(self._source, gone), [it for it in self._targets if it is not gone]
            self.tries *= bool(self._targets)

    def prompt(self) -> Prompt:
        path, problems = self.subject, self.task.problems[:_MOST_PROBLEMS]
        text = render(
            "edit",
            spec=self.run.spec,
            plan=self._plan,
            edits=self._around.edits,
            context=by_file(self._context()),
            file=self._file,
            source=self._source,
            targets=self._targets,
            problems=[with_its_line(it, path, self._source) for it in problems],
            is_old_test=is_test(path) and bool(problems) and path in self.run.original,
            setback=self.task.setback,
            complaint=self.complaint,
        )
        if len(self._targets) > 1 or "```" in self._source:  # a fence in the file would end the reply early
            return Prompt(text, temperature=self.temperature)
        prompt = self.for_one_block(text)
        return replace(prompt, prefill=prompt.prefill + self._opening()) if prompt.prefill else prompt

    def _context(self) -> list[Place]:
        """What is shown for reference."""
        outline, places = self._around.outline, places_in(self.subject, self._source)
        room = min(_CONTEXT_TOKENS, self.room // 5)
        imports = [it for it in places if self._targets and it.is_import_or_export]
        edited = {it.name for it in self._targets or places}
        # A new file or a document calls nothing yet, so it is shown the code that the request is about.
        used = outline.needed_for(self._targets) if self._targets else outline.used_by(places) or outline.closest(room)
        return outline.fitted([it for it in [*imports, *used] if it.name not in edited], room)

    def _unseen(self) -> set[str]:
        """The names that the file defines in parts that are not shown."""
        seen = {it.name for it in [*self._context(), *self._targets]}
        hidden = {name for it in places_in(self.subject, self._source) if it.name not in seen for name in it.defines}
        return hidden - {name for it in self._targets for name in it.defines}  # a method may have a namesake

    def _opening(self) -> str:
        """Asked to repair a few lines of a caller, a small model writes the function that they call instead."""
        is_callers = (
            self.task.part and self.task.mode != "draft" and self._targets and not self._targets[0].part.is_function
        )
        opening = _OPENING.match(self._targets[0].text) if is_callers and not self.complaints else None
        return f"\n{opening[0]}" if opening else ""

    def watch(self, text: str, prompt: Prompt) -> str:
        return ""

    def read(self, text: str, prompt: Prompt) -> Written:
        path, source = self.subject, self._source
        if source and is_patch(text.replace("```", "", 1), path, source):
            return self.judge(path, apply_patch(self._indented(text), source))
        if not self._targets:
            return self.judge(path, read_file(text, path, prompt.prefill))
        blocks = [it[0] for it in _BLOCK.finditer(without_reasoning(text))]
        blocks = blocks if blocks and len(self._targets) > 1 else [text]
        codes = [self._indented(read_file(it, path, prompt.prefill)) for it in blocks]
        unseen = self._unseen()
        for place, code in enumerate(codes):
            meant = self._targets[place] if len(codes) == len(self._targets) else self._likest(code)
            if not (target := next((it for it in places_in(path, source) if it.text == meant.text), None)):
                target = next((it for it in places_in(path, source) if it.name == meant.name), None)
            if not target:
                raise Complaint("give each part once, in a code block of its own")
            deed = self._deeds.get(meant.part.label, "" if self.task.problems else "add beside")
            source = with_parts(
                path,
                source,
                target.part,
                code,
                replaces=deed == "rename",
                adds=deed == "add beside",
                whole=text,
                unseen=unseen,
            )
        return self.judge(path, source)

    def judge(self, path: str, content: str) -> Written:
        around, old = self._around, self.run.workspace.read(path) or ""
        if not around.may_edit(path):
            raise Complaint(f"{path} must stay as it is; fix the program instead")
        content = in_form_of(path, old, self._indented(content, old), may_retype=around.may_retype)
        asked = " ".join([self.run.spec.text, *(f"{it.purpose} {' '.join(it.parts)}" for it in self._plan.files)])
        spoken_of = set(re.findall(r"\w+", " ".join([asked, content, *map(str, self.task.problems)])))
        lost = [
            it for it in _functions(path, original_text(self.run, path)) & _functions(path, old) if it not in spoken_of
        ]
        if lost and not syntax_problem(path, content):
            raise Complaint(f"it drops {', '.join(sorted(lost)[:5])}, which must stay")
        return super().judge(path, content)

    def fallback(self) -> Written | None:
        """Parts that are only to be removed need no model."""
        return None if self.tries else Written(self.subject, self._source)

    def store(self, written: Written | None) -> bool:
        if written is None:
            self._around.on_no_reply(self.subject)
        return super().store(written)

    def _indented(self, text: str, like: str | None = None) -> str:
        is_free = self._around.may_retype or self.subject.endswith("Makefile")
        return text if is_free else indented_like(self._source if like is None else like, text)

    def _find_targets(self) -> list[Place]:
        """Where a fault is, what the plan names and what was edited already; failing those, what is closest.

        With none, the file is edited whole.
        """
        path, places = self.subject, places_in(self.subject, self._source)
        if self.task.part:
            return [it for it in places if it.part.label == self.task.part]
        said = "\n".join(map(str, self.task.problems))
        lines = [int(it) for it in re.findall(rf"{re.escape(path)}:(\d+)", said)]
        faulty = [it for it in places if any(it.part.start < line <= it.part.end for line in lines)]
        if is_short(self._source) and count_tokens(self._source) <= self.room // 4:
            # Given all of a user's tests, a small model alters those that pass.
            return faulty if is_test(path) and path in self.run.original else []
        planned = [it for it in places if it.part.label in self._file.parts]
        earlier = {it.text for it in places_in(path, original_text(self.run, path))}
        edited = [it for it in places if it.text not in earlier and self.task.problems]
        found = faulty or [*planned, *edited] or self._around.outline.ranked(places)[: 1 + bool(said)]
        room = min(self.room // 3, self.run.settings.max_output_tokens * 2 // 3)
        return Outline.fitted(found, max(room, count_tokens(found[0].text) + 12)) if found else []

    def _likest(self, code: str) -> Place:
        lines = {it.strip() for it in code.split("\n")}
        return max(self._targets, key=lambda it: len(lines & {line.strip() for line in it.text.split("\n")}))


def _functions(path: str, source: str) -> set[str]:
    statements = statements_of(path, source)
    inner = [it for one in statements if one.name[:1].isupper() for it in one.inner]
    return {it.name for it in [*statements, *inner] if it.is_function and it.name.isidentifier()}


def _without(source: str, place: Place) -> str:
    lines, end = lines_of(source), place.part.end
    while end < len(lines) - 1 and not lines[end].strip():
        end += 1
    rows = source.split("\n")
    return "\n".join(rows[: place.part.start] + rows[end:])
