"""The versions that a lock file of npm, pnpm or Yarn holds. Only those are used, so it cannot name an address."""

import re
from dataclasses import dataclass, field

import yaml

from codeteam.stacks.node.package import Json, Package, declared_in, parse_json, table

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_NAME, _VERSION = r"(?:@\w[\w.-]*/)?\w[\w.-]*", r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?"
_YARN_ENTRY = re.compile(rf'^(\S.*):\r?\n +version:? "?({_VERSION})', re.M)


@dataclass
class Locked:
    tool: str = "npm"
    chosen: dict[tuple[str, str], str] = field(default_factory=dict)  # the version for a name and a declared range
    versions: list[tuple[str, str]] = field(default_factory=list)  # of every package, however deep

    def manifest(self, packages: dict[str, str]) -> Json:
        """One that makes npm choose as the lock file did. A range that has changed since then is chosen afresh."""
        pins = {name: re.match(_VERSION, self.chosen.get((name, wanted), "")) for name, wanted in packages.items()}
        exact = {name: pin[0] for name, pin in pins.items() if pin and not packages[name].startswith("npm:")}
        # npm applies "a@1.2.3" to each range of `a` that allows 1.2.3.
        overrides = {f"{name}@{it}": it for name, it in self.versions if name in exact or name not in packages}
        valid = {key: it for key, it in overrides.items() if re.fullmatch(f"{_NAME}@{_VERSION}", key)}
        return {"dependencies": packages | exact, "overrides": valid}


def locked(package: Package) -> Locked:
    readers = {"pnpm-lock.yaml": _pnpm, "yarn.lock": _yarn, "package-lock.json": _npm}
    texts = package.project.texts
    return next(
        (read(texts[package.folder + it]) for it, read in readers.items() if package.folder + it in texts), Locked()
    )


def _pnpm(text: str) -> Locked:
    try:
        lock = dict(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, TypeError, ValueError):
        return Locked("pnpm")
    sections = [table(table(table(lock, "importers"), ".") or lock, name) for name in _SECTIONS]
    direct = {name: table(section, name) for section in sections for name in section}
    chosen = {(name, str(it.get("specifier"))): str(it.get("version")) for name, it in direct.items()}
    return Locked("pnpm", chosen, re.findall(f"(?m)^/?({_NAME})@({_VERSION})", "\n".join(table(lock, "packages"))))


def _yarn(text: str) -> Locked:
    chosen = {
        (asked[1], asked[2]): version
        for heading, version in _YARN_ENTRY.findall(text)
        for words in heading.split(",")
        if (asked := re.fullmatch(f"({_NAME})@(?:npm:)?([^@:]*)", words.strip(' "')))
    }
    return Locked("yarn", chosen, [(name, version) for (name, _), version in chosen.items()])


def _npm(text: str) -> Locked:
    entries = table(parse_json(text) or {}, "packages")
    versions = {path: str(it.get("version")) for path in entries if "name" not in (it := table(entries, path))}
    chosen = {it: versions.get(f"node_modules/{it[0]}", "") for it in declared_in(table(entries, "")).items()}
    return Locked("npm", chosen, [(path.rpartition("node_modules/")[2], it) for path, it in versions.items()])
