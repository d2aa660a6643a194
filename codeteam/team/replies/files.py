"""The content of one file, from a reply that may hold chatter, usage notes and other files."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import json5

from codeteam.check import syntax_problem
from codeteam.spec.languages import language_of
from codeteam.team.assignment import Complaint
from codeteam.team.prompting import fence_name
from codeteam.team.replies import json_object, without_reasoning
from codeteam.team.replies.escapes import without_entities, without_second_escaping

_FENCE = re.compile(r"([ \t]*)(`{3,}|~{3,})[ \t]*([^`\n]*)")
_TAG = re.compile(r"""<file\s+\w+\s*=\s*["'`“‘]*([^"'`”’>\n]+)[^>\n]*>""")
_TOOL_CALL = re.compile(
    r'(?:[^`{<]*(?:```(?:json)?|<tool_call>))?\s*"?\{(?:\s|\\n)*\\?"(?:name|function|tool|type)\\?"'
)
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*|[\w./-]*(?:Makefile|Dockerfile)")
_NOT_CODE = {"sh", "bash", "shell", "zsh", "console", "cmd", "powershell", "text", "txt", "plaintext", "output"}
_ALIASES = {"py": "python", "python3": "python", "js": "javascript", "ts": "typescript", "golang": "go", "sh": "bash"}
_ELISION = re.compile(r"^\s*(?:#|//|/\*|<!--|\{/\*)\s*[(\[]?(?:\.\.\.|…).*$", re.M)


@dataclass(frozen=True)
class _Block:
    content: str
    language: str = ""
    name: str | None = None  # the file that the reply says it is


def read_file(reply: str, path: str, prefill: str = "") -> str:
    """Raises Complaint. With a `prefill`, the model may have continued it or begun again."""
    if not prefill or _begins_again(reply):
        return _read(reply, path)
    continued = _read(with_prefill(reply, prefill), path)
    if syntax_problem(path, continued):
        try:
            fresh = _read(reply, path)
        except Complaint:
            return continued
        return continued if syntax_problem(path, fresh) else fresh
    return continued


def with_prefill(reply: str, prefill: str) -> str:
    """A server may trim the line end after a fence, and the first line would then pass for the fence's label."""
    is_trimmed = prefill.rpartition("\n")[2].startswith("```") and not re.match(r"\s|\w*\s*\n", reply)
    return f"{prefill}\n{reply}" if is_trimmed else prefill + reply


def find_elision(content: str, original: str = "") -> str | None:
    """A comment that stands for code that is not there, unless the file already had it."""
    return next((match[0].strip() for match in _ELISION.finditer(content) if match[0].strip() not in original), None)


def as_strict_json(content: str, path: str) -> str:
    """Without comments and last commas, where they are errors. Told of one, a small model only moves it."""
    if path.endswith(".json") and syntax_problem(path, content):
        with suppress(ValueError, RecursionError):
            value = json5.loads(content, allow_duplicate_keys=False)
            return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    return content


def _begins_again(reply: str) -> bool:
    first_fence = next((fence for line in reply.split("\n") if (fence := _FENCE.fullmatch(line))), None)
    opens_block = bool(first_fence and (first_fence[3].strip() or reply.lstrip().startswith(first_fence[2])))
    return opens_block or reply.lstrip().startswith(("<file", "<think>", '{"name"'))


def _read(reply: str, path: str) -> str:
    text = _with_fences_alone(without_reasoning(reply.replace("\r\n", "\n")))
    blocks = _tool_call(text, path) or _tagged(text, path) or _fenced(text, path) or _bare(text, path)
    if path.endswith("__init__.py") and blocks and not any(block.content.strip() for block in blocks):
        return "\n"
    content = _choose([block for block in blocks if block.content.strip()], path)
    return as_strict_json(without_entities(content, path).lstrip("\n").rstrip() + "\n", path)


def _with_fences_alone(text: str) -> str:
    """A block's only opening or closing fence may share its line with chatter or with code."""
    if text.count("```") != 2:
        return text
    text = re.sub(r"(?m)^([^`\n]+: *)(```\w*)$", r"\1\n\2", text)
    return re.sub(r"(?m)^([^`\n]*[^`\s])```$", r"\1\n```", text)


def _choose(blocks: list[_Block], path: str) -> str:
    wanted = fence_name(path)
    candidates = [
        block
        for block in blocks
        if block.language not in _NOT_CODE or block.language == wanted or (not language_of(path) and block is blocks[0])
    ]
    own = [block for block in candidates if block.name and _is_same_file(block.name, path)]
    own = [block for block in own if block.name == path] or own
    usable = own or [block for block in candidates if block.name is None]
    if not usable:
        raise Complaint(f"it gave {candidates[0].name} instead of {path}" if candidates else "it has no code")
    uses_it = re.compile(rf"^(?:from|import) {re.escape(PurePosixPath(path).stem)}\b|\./{re.escape(path)}\b", re.M)

    def likeness(block: _Block) -> tuple[bool, bool, bool, int]:
        """What uses the file is an example, and what has no punctuation of code is its output."""
        is_code = bool(re.search(r"[=({:]", block.content))
        return block.language == wanted, not uses_it.search(block.content), is_code, len(block.content)

    return max(usable, key=likeness).content


def _is_same_file(name: str, path: str) -> bool:
    return PurePosixPath(name).name == PurePosixPath(path).name


def _tool_call(text: str, path: str) -> list[_Block]:
    if not _TOOL_CALL.match(text):
        return []
    call = json_object(text) or {}
    call = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = call.get("arguments") or call.get("parameters")
    if isinstance(arguments, str):
        arguments = json_object(arguments)
    if not isinstance(arguments, dict):
        return []
    contents = [arguments[key] for key in ("content", "code", "text") if isinstance(arguments.get(key), str)]
    return [_Block(without_second_escaping(content, path)) for content in contents]


def _tagged(text: str, path: str) -> list[_Block]:
    tags = [tag for tag in _TAG.finditer(text) if not text[: tag.start()].endswith(("'", '"'))]
    # A tag in the middle of a fenced block is that code's own text.
    if not tags or re.search(r"```\w*\n\s*[^<\s](?:(?!```).)*\Z", text[: tags[0].start()], re.S):
        return []
    blocks = []
    for tag, following in zip(tags, [*tags[1:], None], strict=True):
        body = text[tag.end() : following.start() if following else None]
        body = re.sub(r"(?:</file>\s*)+\Z", "", body[: body.rfind("</file>")] if "</file>" in body else body)
        if _FENCE.fullmatch(body.strip().partition("\n")[0]) and (inner := _fenced(body.strip("\n"), path)):
            body = inner[0].content
        blocks.append(_Block(body, name=tag[1].strip()))
    return blocks


def _fenced(text: str, path: str) -> list[_Block]:
    lines = text.split("\n")
    if path.endswith(".md") and text.lstrip().startswith("#") and not re.match(r"\s*#+ \W*\S+\.md\W*\n", text):
        return [_Block(text)]  # the document itself, whose fences are its own
    blocks: list[_Block] = []
    position = chatter_start = 0
    while position < len(lines):
        if not (opening := _FENCE.fullmatch(lines[position])):
            position += 1
            continue
        end = _closing_line(lines, position, path)
        content = "\n".join(line.removeprefix(opening[1]) for line in lines[position + 1 : end])
        language = re.split(r"[\s:]", opening[3].lower())[0]
        heading = next((line for line in reversed(lines[chatter_start:position]) if line.strip()), "")
        name = _named_by(opening[3], heading, content, path)
        content = content if _FENCE.fullmatch(content.rpartition("\n")[2]) else content.removesuffix("```")
        blocks.append(_Block(content, _ALIASES.get(language, language), name))
        position = chatter_start = end + 1
    return blocks


def _closing_line(lines: list[str], start: int, path: str) -> int:
    """Markdown, and strings in code, may hold fences as long as the one around them."""
    marker = lines[start].strip()[0] * len(re.split(r"[^`~]", lines[start].strip())[0])
    fences = [
        (number, fence[3].strip())
        for number in range(start + 1, len(lines))
        if (fence := _FENCE.fullmatch(lines[number])) and fence[2].startswith(marker)
    ]
    if path.endswith(".md") and lines[start].strip("`~ \t") in ("", "md", "markdown"):
        # Inner fences come in pairs, so one that is left over closes the file.
        return fences[-1][0] if len(fences) % 2 else len(lines)
    ends = [number for number, info in fences if not info] or [number for number, _ in fences]
    parses = (end for end in ends[:8] if not syntax_problem(path, "\n".join(lines[start + 1 : end]) + "\n"))
    return len(lines) if not ends else ends[0] if len(ends) == 1 else next(parses, ends[0])


def _named_by(info: str, heading: str, content: str, path: str) -> str | None:
    """A name in the fence's own line, in a first-line comment, or in the line above."""
    comment = re.match(r"(?:#|//) *(?:[Ff]ile(?:name)?: *)?(\S+) *(?:\n|$)", content)
    for place in (info, comment[1] if comment else "", heading):
        names: list[str] = [name.removeprefix("./") for name in _FILE_NAME.findall(place)]
        if own := [name for name in names if _is_same_file(name, path)]:
            return own[0]
        # A sentence may mention another file without introducing it.
        if len(names) == 1 and len(place.split()) <= 3 and names[0].lower() != "node.js":
            return names[0]
    return None


def _bare(text: str, path: str) -> list[_Block]:
    """With no marking at all, only what reads as the file's language."""
    first_line = text.strip().partition("\n")[0]
    is_sentence = re.fullmatch(r"[¡¿]?[A-ZÁÉÍÓÚ][\w',!]*(?: [^\s=(){};]+)*[.!:?]?", first_line) and " " in first_line
    is_code = re.search(r"[=({:]", text) or not language_of(path)
    is_chatter = is_sentence and not first_line[:3].isupper()  # a Dockerfile's lines open in capitals
    return (
        [_Block(text)] if is_code and not is_chatter and not syntax_problem(path, without_entities(text, path)) else []
    )
