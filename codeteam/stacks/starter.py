"""Starters: short, tested programs on an unrelated subject, whose habits the coder is to copy.

Each is a folder, starters/LANGUAGE/NAME. Adding a folder is all the registration there is. NAME-STORAGE is for data
that is kept there. NAME.2 is the same program in two layers, each of which imports the one below, and so on: a small
model that must split a starter itself loses its habits on the way.
"""

from pathlib import Path, PurePosixPath

from codeteam.spec import Spec
from codeteam.stacks.files import sources
from codeteam.store.workspace import Workspace

FOLDER = Path(__file__).with_name("starters")
_BY_KIND = ("command", "page", "sam", "watcher")
_COMMAND_BY_STORAGE = {"file": "command", "sqlite": "command-sqlite"}
_USUAL_SERVER = {"python": "flask", "javascript": "express", "typescript": "express"}


def frameworks() -> dict[str, list[str]]:
    """Each with the languages that have a starter for it."""
    found: dict[str, list[str]] = {}
    for folder in sorted(FOLDER.glob("*/*")):
        if folder.name not in _BY_KIND and folder.name.isalnum():
            found.setdefault(folder.name, []).append(folder.parent.name)
    return found


def usual_framework(language: str, forbids_packages: bool) -> str:
    return "http" if forbids_packages else _USUAL_SERVER.get(language, "http")


def starter_texts(spec: Spec, path: str = "", layers: int = 1) -> dict[str, str]:
    """All the files of the starter that suits the project, or this part of it. Often there is none."""
    name = _name(spec, path)
    language = "javascript" if name in ("page", "react") else spec.language
    variants = [f"{name}-{spec.storage}", name]
    folder = next((it for variant in variants if (it := FOLDER / str(language) / variant).is_dir()), None)
    if not (folder and name):
        return {}
    splits = [it for it in sorted(folder.parent.glob(f"{folder.name}.*")) if int(it.suffix[1:]) <= layers]
    return texts_of(splits[-1] if splits else folder)


def texts_of(starter: Path) -> dict[str, str]:
    """A split starter holds only its sources, and shares the tests and the rest with the whole one."""
    whole = Workspace(starter.with_suffix("")).texts()
    shared = {path: whole[path] for path in whole if not sources([path])}
    return shared | Workspace(starter).texts()


def _name(spec: Spec, path: str) -> str:
    if spec.kind == "page" and spec.framework != "react":
        is_served = path.endswith(".html") or {"static", "public"} & set(PurePosixPath(path).parts)
        return "page" if is_served or not spec.routes else spec.framework
    if spec.kind == "command":  # the starter has subcommands and a store, which would only mislead a simpler one
        return _COMMAND_BY_STORAGE.get(spec.storage, "") if len(spec.interface) > 1 else ""
    # The watcher's starter polls, which one that is to use a package may not.
    return {"sam": "sam", "watcher": "" if spec.packages else "watcher", "library": ""}.get(spec.kind, spec.framework)
