"""A plan, from JSON or from prose that ends in a `<files>` manifest."""

import re
from typing import Any

from codeteam.plan import Plan, PlannedFile
from codeteam.store.workspace import is_safe_path, same_file_key
from codeteam.team.assignment import Complaint
from codeteam.team.replies import json_object, strings_in, without_reasoning

MAX_FILES = 200

_MANIFEST = re.compile(r"<files>((?:(?!<files>).)*?)(?:</files>|\Z)", re.S | re.I)
_LINE = re.compile(r"((?:\d+[.)]|[-+] |[*•│├└─\s])*)[`*\"']*([^\s`*\"',]+)[`*\"',]*(.*)")
_EXTENSIONLESS = {"Makefile", "Dockerfile", "Procfile", "LICENSE", "Gemfile", "Rakefile"}
_DELETION = re.compile(r"\W*delete\W*$", re.I)


def read_plan(reply: str) -> Plan:
    """Raises Complaint."""
    text = without_reasoning(reply)
    if manifests := _MANIFEST.findall(text):
        plan = Plan(files=_from_manifest(manifests[-1], text[: text.lower().rfind("<files>")]))
    else:
        plan = _from_json(json_object(text) or {})
    files: dict[str, PlannedFile] = {}
    for file in plan.files:
        first = files.setdefault(file.path, file)
        first.parts = first.parts | file.parts
    check_paths(list(files))
    return plan.model_copy(update={"files": list(files.values())})


def check_paths(paths: list[str]) -> None:
    if not paths:
        raise Complaint("it lists no files")
    if len(paths) > MAX_FILES:
        raise Complaint(f"it lists more than {MAX_FILES} files")
    if unsafe := [path for path in paths if not is_safe_path(path)]:
        raise Complaint(f"it has unsafe paths ({', '.join(unsafe[:5])}); use plain paths inside the project")
    spellings: dict[str, str] = {}
    for path in paths:
        parts = path.split("/")
        for name in [*("/".join(parts[:count]) + "/" for count in range(1, len(parts))), path]:
            if (other := spellings.setdefault(same_file_key(name.rstrip("/")), name)) != name:
                raise Complaint(f"it has two names for one file: {other} and {name}")


def clean_path(path: str) -> str:
    return re.sub(r"^(?:\./|path/to/)+", "", path.strip().strip("`*").replace("\\", "/"))


def is_file_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(re.search(r"\.\w", name)) or name in _EXTENSIONLESS


def _from_manifest(manifest: str, prose: str) -> list[PlannedFile]:
    files = []
    folders: list[tuple[int, str]] = []  # of a tree, each with its indentation
    for line in _lines(manifest):
        if not (match := _LINE.fullmatch(line.rstrip())):
            continue
        depth, path, remark = len(match[1]), clean_path(match[2].rstrip(":")), match[3].strip(" -–—:#")
        folders = [folder for folder in folders if folder[0] < depth]
        if folders and not path.startswith(folders[-1][1]):
            path = folders[-1][1] + path
        if path.endswith("/"):
            folders.append((depth, path))
        name = path.rpartition("/")[2]
        if is_file_name(path) or (name and path.startswith(("/", ".")) and name != "..."):
            described = re.search(rf"{re.escape(path)}[`*]*\s*[-–—:]\s*(.+)", prose)
            purpose = described[1] if described else re.sub(r"^\(\w+\)", "", remark).strip()
            deleted = _DELETION.match(remark)
            files.append(PlannedFile(path=path, purpose=purpose, action="delete" if deleted else "create"))
    return files


def _lines(manifest: str) -> list[str]:
    """A path may stand in a tag of its own, or all of them in one line."""
    text = re.sub(r"""<file(?: \w+=["'`]+([^"'`]*)["'`]+)? */?>|</file>""", lambda tag: f"\n{tag[1] or ''}", manifest)
    return re.split(r", *", text.strip()) if re.fullmatch(r"\s*[^\s,]+(?:, *[^\s,]+)+\s*", text) else text.splitlines()


def _from_json(fields: dict[str, Any]) -> Plan:
    entries = [*_entries(fields.get("files")), *_entries(fields.get("other_files"))]
    files = [
        PlannedFile(
            path=path,
            purpose=(purpose := " ".join(str(entry.get("purpose") or entry.get("change") or "").split())),
            parts={str(entry["part"]): purpose} if entry.get("part") else {},
            depends_on=[clean_path(name) for name in strings_in(entry.get("imports") or entry.get("depends_on"))],
            action="delete" if entry.get("action") == "delete" else "create",
        )
        for entry in entries
        if (path := clean_path(str(entry.get("path") or ""))) and not path.endswith("/")
    ]
    return Plan(files=files)


def _entries(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, dict):
        return [(entry if isinstance(entry, dict) else {"purpose": entry}) | {"path": p} for p, entry in value.items()]
    items = value if isinstance(value, list) else []
    return [item if isinstance(item, dict) else {"path": item} for item in items if isinstance(item, dict | str)]
