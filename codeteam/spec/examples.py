"""Examples in a description: a command after a shell's prompt, and the output under it."""

import json
import re
from dataclasses import dataclass, field
from itertools import takewhile

from codeteam.scenario import Example
from codeteam.spec.languages import language_of
from codeteam.spec.text import straighten

# Programs whose name tells a command from prose, where the prompt alone does not.
PROGRAMS = (
    r"(?:python3?|py|node|npm|npx|tsx|go (?:run|build|test)|cargo|java|ruby|php|bash|curl|uv run|flask|uvicorn|pytest"
    r"|echo|printf|cat)(?= |$)|\.[/\\]\w"
)
_LEAD = r"(?P<indent>[ \t>]*)(?:(?:[-*]|(?:for |por )?(?:example|ejemplo|usage|uso|command|comando|run)s?:) +)?"
_PROMPT = (
    r"(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[^$%#\n]{1,60}[$%#]|(?:PS )?[A-Z]:\\[^>\n]*>|PS>"
    r"|➜ +\S+(?: git:\S+)?(?: ✗)?|(?:[^\W\d][\w.~/:-]{0,60} ?|~\S{0,60} ?)?[$%]|[❯›λ>])"
)
# What starts with a digit is an amount of money, not a command.
_COMMAND = re.compile(rf"{_LEAD}(?P<tick>`?)(?P<prompt>{_PROMPT}) *(?P<command>[^\s\d].*)", re.I)
_UNPROMPTED = re.compile(rf"{_LEAD}(?P<tick>`?)(?P<command>(?-i:{PROGRAMS}).*)", re.I)
_FENCE = re.compile(r"[ \t]*(?:```|~~~)[`~]*(\w*)")
_OUTPUT_FENCES = {"", "text", "txt", "plain", "plaintext", "console", "output", "json", "csv", "bash", "sh", "shell"}
_RESULT = (
    r"(?:(?:the |its |la )?(?:expected |sample |example )?(?:output|result|response|stdout|salida|resultado|respuesta)"
    r"(?: esperad[oa]| is| should be)?|expected|(?:(?:it|this|which|and|y) )?(?:should |must |will |debe(?:ría)? )?"
    r"(?:prints?|outputs?|gives?|shows?|returns?|imprim(?:e|ir)|muestra|mostrar|devuelve)|you should see)"
)
_LABEL = re.compile(rf"[\s#*]*(?:{_RESULT}\**(?::\**|$)|=>|->|→) *(.*)", re.I)
_PLACEHOLDER = re.compile(r"<[^\W\d][\w .|-]*>|(?<= )\[[-\w<][^\[\]]*\](?!\S)|(?<= )\{\w[\w ]*\}(?!\S)")
# Word processors turn the two hyphens of an option into a dash.
_DASHED_OPTION = re.compile(r"(?<= )[–—](?=[A-Za-z]{2})")


@dataclass
class Parts:
    text: str = ""  # the whole, with plain quotation marks except in what a command must print
    prose: str = ""
    examples: list[Example] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what looks like an example, and cannot be run as one


def split_examples(description: str) -> Parts:
    return _Reader(description).read()


def has_placeholder(command: str) -> bool:
    return bool(_PLACEHOLDER.search(re.sub(r"'[^']*'|\"[^\"]*\"", "", command)))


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
        parts, prose = Parts(), []
        while self.position < len(self.lines):
            line = self.lines[self.position]
            self.position += 1
            if not (match := self._command(line) or self._unprompted(line)):
                self.fenced ^= bool(_FENCE.match(line))
                prose.append(line)
                if (
                    (label := _LABEL.fullmatch(line))
                    and label[1]
                    and re.match(r"\W*(?:in|entrada)", prose[-2:][0], re.I)
                ):
                    parts.unread.append(" ".join(prose[-2:]))
                continue
            command = _DASHED_OPTION.sub("--", match["command"].removesuffix(match["tick"]))
            while command.endswith("\\") and self.position < len(self.lines):
                command = command[:-1] + self.lines[self.position].strip()
                self.position += 1
            example = self._example(command, match["indent"])
            if not has_placeholder(command):
                parts.examples.append(example)
            else:  # a usage line, which is prose about a command
                prose += [f"`{command}`", *example.output.splitlines()]
                parts.unread += [command] if example.output else []
        parts.text, parts.prose = "\n".join(self.lines), "\n".join(prose)
        return parts

    def _command(self, line: str) -> re.Match[str] | None:
        match = _COMMAND.fullmatch(line)
        if not match:
            return None
        is_spaced = line[match.end("prompt")] == " "
        is_known = match["prompt"] == "$" or (match["prompt"] in self.prompts and match["prompt"] != ">")
        return match if (is_known and is_spaced) or _is_a_run(match["command"]) else None

    def _unprompted(self, line: str) -> re.Match[str] | None:
        """With no prompt, only a label shows that what follows is output."""
        match = _UNPROMPTED.fullmatch(line)
        following = (it for it in self.lines[self.position : self.position + 4] if it and not _FENCE.match(it))
        return match if match and _announces(next(following, "")) else None

    def _example(self, command: str, indent: str) -> Example:
        rows = self._rows_under(indent)
        if command.startswith("cat "):
            rows += self._rest_of_file(indent)
            return Example(command, _joined([self.lines[row] for row in rows], indent))
        whole = [self.lines[row] for row in rows]
        if not any(map(_is_content, whole)):
            rows, indent = self._rows_apart() or (rows, indent)
        plain = _joined([self.lines[row] for row in rows], indent)
        typed = _joined([self.typed[row] for row in rows], indent)
        if typed != plain and not self._was_word_processed(rows, plain):
            for row in rows:
                self.lines[row] = self.typed[row]
            plain, typed = typed, typed if "«" in typed else plain
        output = _without_remarks(plain)
        return Example(command, output, next((it for it in (plain, typed) if it != output), ""))

    def _rows_under(self, indent: str) -> list[int]:
        start = self.position
        while self.position < len(self.lines) and self._is_output(self.lines[self.position], indent):
            self.position += 1
        return list(range(start, self.position))

    def _is_output(self, line: str, indent: str) -> bool:
        if _FENCE.match(line) or self._command(line) or line.strip() in self.prompts:
            return False
        return self.fenced or (bool(line) and line.startswith(indent))

    def _rows_apart(self) -> tuple[list[int], str] | None:
        """Output after an empty line or a label, or in a fence of its own."""
        before = self.position, self.fenced
        is_labelled = bool(_LABEL.fullmatch(self.lines[self.position - 1]))
        while self.position < len(self.lines) and not self._command(line := self.lines[self.position]):
            fence, label = _FENCE.match(line), _LABEL.fullmatch(line)
            is_fence_next = _FENCE.match(next(filter(None, self.lines[self.position + 1 : self.position + 3]), ""))
            if not self.fenced and is_fence_next and _announces(line):
                self.position, is_labelled = self.position + 1, True
                continue
            if fence and not self.fenced and fence[1].lower() not in _OUTPUT_FENCES:
                break
            if line and not fence and not (label and not label[1]):
                indent = line[: len(line) - len(line.lstrip())]
                rows = self._rows_under(indent)
                if is_labelled or label or _looks_printed([self.lines[row] for row in rows], self.fenced):
                    return rows, indent
                break
            self.fenced ^= bool(fence)
            is_labelled |= bool(label)
            self.position += 1
        self.position, self.fenced = before
        return None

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
        re.match(PROGRAMS, command) and re.search(r"^(?:npm|go|cargo|pytest|flask|\.)|\w\.[a-z]|[/|:]| -", command)
    )


def _joined(lines: list[str], indent: str) -> str:
    return "\n".join(line.removeprefix(indent) for line in lines).strip("\n")


def _announces(line: str) -> bool:
    """Such as "Output:", or "you should get one line for each:"."""
    return bool(
        _LABEL.fullmatch(line) or re.match(rf"(?i)(?:\w+ ){{0,2}}(?:{_RESULT}|should get)\b[^.]{{0,40}}:$", line)
    )


def _is_content(line: str) -> bool:
    label = _LABEL.fullmatch(line)
    return bool(label[1] if label else line)


def _looks_printed(lines: list[str], is_fenced: bool) -> bool:
    """With no label, only what can hardly be a sentence, a heading, a list, a route, a file or a further command."""
    for line in (line[:300] for line in lines):
        is_other = re.match(r"\s*(?:#|[A-Z]{3,6} /|[│├└]|\S+/$)", line) or any(map(language_of, line.split()))
        is_prose = re.search(
            r"^\W*[-*•] |:$|[a-z][:,] [^\W\d]|\w\.$|(?:\S+ +){3}|^[A-Z][^\W\d]+(?: \S+)?$", line.strip()
        )
        if is_other or _UNPROMPTED.fullmatch(line) or (is_prose and not is_fenced):
            return False
    return True


def _without_remarks(output: str) -> str:
    """A label before the output, and comments round it. The program may print those too, so both readings pass."""
    lines = output.split("\n")
    while lines and (lines[-1].startswith("# ") or not lines[-1]) and not _LABEL.fullmatch(lines[-1]):
        lines.pop()
    while lines and not _LABEL.fullmatch(lines[0]) and re.match(r"# [a-záéíóú]|$", lines[0]):
        lines.pop(0)
    # "Result: 5" is as likely to be what is printed.
    if lines and (label := _LABEL.fullmatch(lines[0])) and not (label[1] and re.match("res", lines[0], re.I)):
        lines[0] = re.sub(r"^`(.*)`$", r"\1", label[1])
    return "\n".join(lines).strip("\n")
