"""Which of the user's files holds each part of a skeleton, as their names tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from codeteam.spec import Spec
from codeteam.spec.application import Operation
from codeteam.spec.clauses import singular, split_name
from codeteam.stacks.skeleton.views import Views

_ROLES = {
    "errors": r"errors?|errores|exceptions?",
    "logger": r"logger|logging|log",
    "store": r"db|database|stor(?:e|age)|repo(?:sitor(?:y|ies|io))?|almacen\w*|datos|data|crud|persistenc\w+|basedatos",
    "model": r"models?|modelos?|schemas?|esquemas?|types?|entit(?:y|ies)|validat\w+|validacion\w*",
    "handlers": r"controllers?|controladore?s?|handlers?|manejadores|views?",
    "routes": r"rout(?:e|er|es|ers)|rutas|api|endpoints",
    "logic": r"services?|servicios?|rules|reglas|logica?|utils?|helpers?|commands?",
    "app": r"app",
}
# A part with no file of its own goes to the next that has one. No file then needs one that stands above it.
_ELSEWHERE = {
    "model": ("logic", "handlers", "routes"),
    "store": ("model", "handlers", "routes"),
    "logic": ("model", "handlers", "routes"),
    "handlers": ("routes",),
    "routes": ("handlers",),
}


@dataclass(frozen=True)
class Placement:
    entry: str
    roles: dict[str, str]  # by path
    owners: Sequence[str]  # records and other topics, which may have files of their own
    parents: dict[str, str]  # by record

    @classmethod
    def of(
        cls, spec: Spec, paths: Sequence[str], entry: str, owners: Sequence[str], parents: dict[str, str]
    ) -> "Placement":
        roles = {path: _role(spec, path) for path in paths if path != entry}
        # A file that is named after a record holds its routes, unless those have a file.
        for_record = "model" if {"routes", "handlers"} & set(roles.values()) else "routes"
        for path in (path for path, role in roles.items() if not role):
            is_named = spec.endpoints and any(_names(path, owner) for owner in owners if owner.endswith("s"))
            roles[path] = for_record if is_named else "logic"
        return cls(entry, roles, owners, parents)

    def has(self, role: str) -> bool:
        return role in self.roles.values()

    def file(self, role: str, owner: str = "") -> str:
        if role == "main":
            return self.entry
        if role == "errors" and not self.has(role):
            return self._shared("model")
        if role == "store" and not owner:
            return self._shared(role)
        for wanted in (role, *_ELSEWHERE.get(role, ()), "app"):
            paths = [path for path, it in self.roles.items() if it == wanted]
            own = [path for name in (owner, self.parents.get(owner, "")) for path in paths if _names(path, name)]
            common = [path for path in paths if not any(_names(path, other) for other in self.owners)]
            if own or common:
                return (own + common)[0]
        return self.entry

    def grouped(self, views: Views, role: str = "handlers") -> list[tuple[str, list[Operation]]]:
        """The routes, by the file that holds them."""
        groups: dict[str, list[Operation]] = {}
        for operation in views.routes():
            groups.setdefault(self.file(role, views.owner(operation)), []).append(operation)
        return list(groups.items())

    def _shared(self, role: str) -> str:
        """For what every owner's part needs: their one file, else the store's, else the first."""
        paths = list(dict.fromkeys(self.file(role, owner) for owner in self.owners)) or [self.file(role, "?")]
        stores = [path for path, it in self.roles.items() if it == "store"]
        return (paths if len(paths) == 1 else stores + sorted(paths, key=lambda path: path == self.entry))[0]


def _role(spec: Spec, path: str) -> str:
    file = PurePosixPath(path)
    for word in [*split_name(file.stem), *reversed(file.parts[:-1])]:
        for role, pattern in _ROLES.items():
            if re.fullmatch(pattern, word) and (role != "app" or word == file.stem):
                return role
    return "store" if spec.stores_in(path) else ""


def _names(path: str, owner: str) -> bool:
    return bool(owner) and singular(owner) in map(singular, split_name(path.rpartition(".")[0]))
