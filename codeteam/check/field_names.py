"""A description may say "the name of the room", and leave the field's name to the project."""

from collections.abc import Iterable
from typing import Any

from codeteam.check.bodies import fields_read
from codeteam.spec.application import Application
from codeteam.spec.clauses import split_name

_NAMING_KEYS = ("name", "field", "key", "filters")


def in_projects_names(application: Application, prose: str, sources: Iterable[str]) -> Application:
    """A name that the code never has gives way to one that it reads: one with a word in common, or the last left."""
    code = "\n".join(sources)
    ours = list(dict.fromkeys(field.name for record in application.records for field in record.editable))
    theirs = [name for name in fields_read([code]) if name not in ours]
    # A name in quotes or in backticks is the description's own choice.
    lacking = [
        it
        for it in ours
        if not any(f"{mark}{it}{mark}" in f"{prose} {code}" for mark in "`\"'") and f".{it}" not in code
    ]
    names: dict[str, str] = {}
    for name in sorted(lacking, key=lambda it: -len(split_name(it))):
        free = [it for it in theirs if it not in names.values()]
        shared = {it: len(set(split_name(it)) & set(split_name(name))) for it in free}
        best = max(free, key=shared.__getitem__, default="")
        if best and (shared[best] or (names and len(free) == len(lacking) - len(names) == 1)):
            names[name] = best
    return Application.model_validate(_renamed(application.model_dump(), names)) if names else application


def _renamed(value: Any, names: dict[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _renamed(item, names, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names, key) for item in value]
    return names.get(value, value) if key in _NAMING_KEYS and isinstance(value, str) else value
