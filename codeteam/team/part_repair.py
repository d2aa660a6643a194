"""A first repair rewrites only the functions at fault. Asked for a whole long file, a small model copies it."""

import re
from difflib import SequenceMatcher

from codeteam.check import is_test, parts_of
from codeteam.stacks.parts import Part, lines_of
from codeteam.team.assignment import Prompt
from codeteam.team.coder import MOST_PROBLEMS, Coder, Written
from codeteam.team.replies.parts import with_parts

_SHORT_LINES = 30
_FEWEST_FUNCTIONS = 3
_FUNCTION = re.compile(r"^(?P<decorators>(?:@.*\n(?:[ )].*\n)*)*)(?:async )?def (?P<name>\w+)", re.M)


class PartRepair(Coder):
    """For a fault outside the functions, or after a reply that cannot be used, it asks for the whole file."""

    def read(self, text: str, prompt: Prompt) -> Written:
        if not self._is_in_parts() or self.is_patch(text):
            return super().read(text, prompt)
        path, code = self.file_in(text, prompt)
        source = self._shown or ""
        lines, parts = lines_of(source), parts_of(self.subject, source)
        has_both_ends = all(lines[it.statements[0].start] in lines_of(code) for it in (parts[0], parts[-1]))
        if path != self.subject or (has_both_ends and len(code) > len(source) / 2):
            return self.judge(path, code)  # a whole file
        likest = max(self._functions(), key=lambda it: SequenceMatcher(None, it.text(lines), code).quick_ratio())
        named = (it for it in self._functions() if lines[it.statements[0].start].strip() in code)
        return self.judge(path, with_parts(path, source, next(named, likest), _with_decorators(code, source)))

    def wanted_parts(self) -> list[str] | None:
        if not self._is_in_parts():
            return None
        said = "\n".join(map(str, self.task.problems[:MOST_PROBLEMS]))
        numbers = [int(it) for it in re.findall(rf"(?<![\w/]){re.escape(self.subject)}:(\d+)", said)]
        return [it.label for it in self._functions() if any(it.start < number <= it.end for number in numbers)]

    def _is_in_parts(self) -> bool:
        is_long = (self._shown or "").count("\n") > _SHORT_LINES
        functions = self._functions()
        lines = [it.line for it in self.task.problems[:MOST_PROBLEMS] if it.file == self.subject and it.line]
        is_inside = all(any(it.start < line <= it.end for it in functions) for line in lines)
        may_be_set_up = is_test(self.subject) and bool(lines)
        return is_long and is_inside and not (self.complaints or may_be_set_up) and len(functions) >= _FEWEST_FUNCTIONS

    def _functions(self) -> list[Part]:
        return [it for it in parts_of(self.subject, self._shown or "") if it.is_function]


def _with_decorators(code: str, source: str) -> str:
    """A function that comes back with none keeps those it had, such as its route."""
    old = {it["name"]: it["decorators"] for it in _FUNCTION.finditer(source)}
    return _FUNCTION.sub(lambda it: it[0] if it["decorators"] else old.get(it["name"], "") + it[0], code)
