"""Examples in a description: a command after a shell's prompt, and the output under it."""

import json
import re
from dataclasses import dataclass, field
from itertools import takewhile

from codeteam.scenario import Example
from codeteam.spec.sentences import FENCE
from codeteam.spec.text import straighten

# Programs whose name tells a command from prose, where the prompt alone does not.
_PROGRAMS = (
    r"(?:python3?|py|node|npm|npx|tsx|go (?:run|build|test)|cargo|java|ruby|php|bash|curl|uv run|flask|uvicorn|pytest"
    r"|echo|printf|cat)(?= |$)|\.[/\\]\w"
)
_PROMPT = (
    r"(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[^$%#\n]{1,60}[$%#]|(?:PS )?[A-Z]:\\[^>\n]*>|PS>"
    r"|➜ +\S+(?: git:\S+)?(?: ✗)?|(?:[^\W\d][\w.~/:-]{0,60} ?|~\S{0,60} ?)?[$%]|[❯›λ>])"
)
_LABEL = r"\**[^\W\d]+(?: [^\W\d]+){0,2}\**:\**"
# What starts with a digit is an amount of money, not a command.
_COMMAND = re.compile(
    rf"(?P<indent>[ \t>]*)(?:(?:[-*]|{_LABEL}) +)?(?P<tick>`?)(?P<prompt>{_PROMPT}) *(?P<command>[^\s\d].*)", re.I
)
_LABELLED = re.compile(rf"(?:{_LABEL}|=>|->|→|(?:# [^\n]*\n)+)\s*`?(.*?)`?", re.S)
_OUTPUT_FENCES = {"", "text", "txt", "plain", "plaintext", "console", "output", "json", "csv", "bash", "sh", "shell"}
_PLACEHOLDER = re.compile(r"<[^\W\d][\w .|-]*>|(?<= )\[[-\w<][^\[\]]*\](?!\S)|(?<= )\{\w[\w ]*\}(?!\S)")
# Word processors turn the two hyphens of an option into a dash.
_DASHED_OPTION = re.compile(r"(?<= )[–—](?=[A-Za-z]{2})")


@dataclass
class Parts:
    text: str = ""  # the whole, with plain quotation marks except in what a command must print
    rows: set[int] = field(default_factory=set)  # the lines that are examples
    examples: list[Example] = field(default_factory=list)


def split_examples(description: str) -> Parts:
    return _Reader(description).read()


class _Reader:
    def __init__(self, description: str) -> None:
        self.typed = description.split("\n")
        self.lines = straighten(description).split("\n")
        self.position = 0
        self.fenced = False
        shown = filter(None, map(_COMMAND.fullmatch, self.lines))
        self.prompts = {it["prompt"] for it in shown if _is_a_run(it["command"])}
        self.curled = {row for row, line in enumerate(self.typed) if re.search("[“’]", line)}

    def read(self) -> Parts:
        parts = Parts()
        while (start := self.position) < len(self.lines):
            self.position += 1
            if not (match := self._command(self.lines[start])):
                self.fenced ^= bool(FENCE.match(self.lines[start]))
                continue
            command = _DASHED_OPTION.sub("--", match["command"].removesuffix(match["tick"]))
            while command.endswith("\\") and self.position < len(self.lines):
                command = command[:-1] + self.lines[self.position].strip()
                self.position += 1
            # A usage line is prose about a command.
            if not _PLACEHOLDER.search(re.sub(r"'[^']*'|\"[^\"]*\"", "", command)):
                parts.examples.append(self._example(command, match["indent"]))
                parts.rows.update(range(start, self.position))
        parts.text = "\n".join(self.lines)
        return parts

    def _command(self, line: str) -> re.Match[str] | None:
        if not (match := _COMMAND.fullmatch(line)):
            return None
        is_spaced = line[match.end("prompt")] == " "
        is_known = match["prompt"] == "$" or (match["prompt"] in self.prompts and match["prompt"] != ">")
        return match if (is_known and is_spaced) or _is_a_run(match["command"]) else None

    def _example(self, command: str, indent: str) -> Example:
        rows = self._rows_under(indent)
        if command.startswith("cat "):
            return Example(command, _joined([self.lines[row] for row in rows + self._rest_of_file(indent)], indent))
        under = "\n".join(self.lines[row] for row in rows).strip()
        apart = self._rows_apart() if not under or re.fullmatch(_LABEL, under) else []
        rows, indent = (apart, "") if apart else (rows, indent)
        plain = _joined([self.lines[row] for row in rows], indent)
        typed = _joined([self.typed[row] for row in rows], indent)
        if typed != plain and not self._was_word_processed(rows, plain):
            for row in rows:
                self.lines[row] = self.typed[row]
            plain, typed = typed, typed if "«" in typed else plain
        # Comments after the output are about the next command. The program may print them too, so both readings pass.
        output = re.sub(r"(?:\n+# .*)+\Z", "", plain)
        if plain.startswith("# ") and output == plain.partition("\n")[0]:
            return Example(command, re.sub(r"(?m)^# (?:=> )?", "", plain.partition("\n\n")[0]), plain, perhaps="")
        labelled = _LABELLED.fullmatch(output)
        perhaps = "" if apart else labelled[1] if labelled else None
        return Example(command, output, next((it for it in (plain, typed) if it != output), ""), perhaps)

    def _rows_under(self, indent: str) -> list[int]:
        start = self.position
        while self.position < len(self.lines) and self._is_output(self.lines[self.position], indent):
            self.position += 1
        return list(range(start, self.position))

    def _is_output(self, line: str, indent: str) -> bool:
        if FENCE.match(line) or self._command(line) or line.strip() in self.prompts:
            return False
        return self.fenced or (bool(line) and line.startswith(indent))

    def _rows_apart(self) -> list[int]:
        """Output in a fence of its own, after at most one line that ends in a colon."""
        rest = "\n".join(self.lines[self.position : self.position + 8])
        closing = r"\s*(?:```|~~~)\n" * self.fenced
        gap = re.match(rf"{closing}\s*(?:.*:\**\n\s*)?(?:```|~~~)(\w*)\n(.*)", rest)
        if not gap or gap[1].lower() not in _OUTPUT_FENCES or self._command(gap[2]) or _is_a_run(gap[2]):
            return []
        self.position, self.fenced = self.position + gap[0].count("\n"), True
        return self._rows_under("")

    def _rest_of_file(self, indent: str) -> list[int]:
        """A file may hold an empty line, if what follows is no sentence and runs straight into the next command."""
        start, rest = self.position, self.lines[self.position :]
        shown = list(takewhile(lambda line: line and self._is_output(line, indent) and line[-1] not in ":.", rest[1:]))
        if shown and not rest[0] and self._command("".join(rest[len(shown) + 1 : len(shown) + 2])):
            self.position += len(shown) + 1
        return list(range(start, self.position))

    def _was_word_processed(self, rows: list[int], plain: str) -> bool:
        """Then the curled marks are all over the description, and nobody typed them."""
        if "«" not in "".join(self.typed[row] for row in rows) and len(self.curled) > len(self.curled & {*rows}):
            return True
        try:
            return isinstance(json.loads(plain), dict | list)
        except (ValueError, RecursionError):
            return False


def _is_a_run(command: str) -> bool:
    """Unlike "python 3.12 or newer", in a quotation."""
    return bool(
        re.match(_PROGRAMS, command) and re.search(r"^(?:npm|go|cargo|pytest|flask|\.)|\w\.[a-z]|[/|:]| -", command)
    )


def _joined(lines: list[str], indent: str) -> str:
    return "\n".join(line.removeprefix(indent) for line in lines).strip("\n")
