"""A reply that lists a whole project, as files. It shares no code with the pipelines, so the baseline stays put."""

import json
import re
import sys
from pathlib import PurePosixPath

from codeteam.store.workspace import is_safe_path

# A reply that was cut off leaves its last block open.
_BLOCK = re.compile(r"^([ \t]*)(`{3,})([^`\n]*)\n(.*?)(?:^\1\2[ \t]*$|\Z)", re.M | re.S)
_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*|[\w./-]*(?:Makefile|Dockerfile)")
_FIRST_COMMENT = re.compile(r"(?:#|//) *(?:(?:file(?:name)?|path): *)?(\S+) *\n", re.I)
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from (\w+)[\w.]* import |import (\w+))", re.M)
_NODE_IMPORT = re.compile(r"""(?:\brequire\(|\bfrom )["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""")
_IN_NODE = re.compile(
    r"assert|buffer|child_process|crypto|events|fs|https?|net|os|path|process|readline|stream|url|util"
)


def read_listing(reply: str) -> dict[str, str]:
    """The first block under each name. A later one is as a rule an example of its use."""
    reply = reply.replace("\r\n", "\n")
    files: dict[str, str] = {}
    position = 0
    for block in _BLOCK.finditer(reply):
        heading = reply[position : block.start()].strip().rpartition("\n")[2]
        position = block.end()
        content = re.sub(rf"(?m)^{block[1]}", "", block[4])
        path = _path(block[3].strip(), heading, content)
        if path and is_safe_path(path):
            files.setdefault(path, _without_label(path, content))
    return files


def missing_manifests(files: dict[str, str]) -> dict[str, str]:
    """What a user would install by hand, for each language whose manifest the reply left out."""
    own = {PurePosixPath(part).stem for path in files for part in path.split("/")}
    manifests = {}
    imported = {a or b for text in _sources(files, ".py").values() for a, b in _PYTHON_IMPORT.findall(text)}
    if packages := imported - own - sys.stdlib_module_names:
        packages |= {"uvicorn"} if "fastapi" in packages else set()
        manifests["requirements.txt"] = "".join(f"{name}\n" for name in sorted(packages))
    scripts = _sources(files, ".js", ".ts")
    required = {name for text in scripts.values() for name in _NODE_IMPORT.findall(text)}
    if packages := {name for name in required if not _IN_NODE.fullmatch(name)}:
        server = next((path for path, text in scripts.items() if ".listen(" in text), None)
        start = {"start": f"node {server}"} if server else {}
        manifest = {"scripts": start, "dependencies": dict.fromkeys(sorted(packages), "*")}
        manifests["package.json"] = json.dumps(manifest, indent=2) + "\n"
    if _sources(files, ".go"):
        manifests["go.mod"] = "module app\n\ngo 1.22\n"
    given = {PurePosixPath(path).name for path in files}
    return {path: content for path, content in manifests.items() if path not in given}


def _path(info: str, heading: str, content: str) -> str | None:
    """Named in the fence's own line, in the block's first line, or in the line above it."""
    comment = _FIRST_COMMENT.match(content)
    first_line = comment[1] if comment else content.partition("\n")[0].strip()
    for place in (info, first_line if _NAME.fullmatch(first_line) else "", heading):
        names: list[str] = [name for name in _NAME.findall(place) if name.lower() != "node.js"]
        is_command = place is heading and info in ("sh", "bash", "shell", "console") and len(place.split()) > 3
        if names and not is_command:
            return names[0].removeprefix("./")
    return None


def _without_label(path: str, content: str) -> str:
    """The file's name is no part of it, and in JSON not even a comment."""
    first_line, _, rest = content.partition("\n")
    return rest if first_line.strip("#/ ") == path else content


def _sources(files: dict[str, str], *suffixes: str) -> dict[str, str]:
    return {path: text for path, text in files.items() if path.endswith(suffixes)}
