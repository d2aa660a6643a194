"""Starters: short, tested programs on an unrelated subject, whose habits the coder is to copy.

Each is a folder, starters/LANGUAGE/NAME. Adding a folder is all the registration there is. NAME-STORAGE is for data
that is kept there. NAME.2 is the same program in two layers, each of which imports the one below, and so on: a small
model that must split a starter itself loses its habits on the way.
"""

import re
from pathlib import Path, PurePosixPath

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.spec.languages import language_of
from codeteam.stacks.files import find_entry, sources
from codeteam.stacks.project import is_test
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


def starter_for(spec: Spec, plan: Plan, path: str) -> dict[str, str]:
    """The files to show to whoever writes this one, with the entry last, as it is written."""
    texts = starter_texts(spec, path, _layers(plan) if spec.kind == "api" else 1)
    texts = dict(sorted(texts.items(), key=lambda it: it[0] == find_entry(spec, sources(list(texts)))))
    if is_test(path):
        return {file: text for file, text in texts.items() if is_test(file)}
    if language_of(path) or path.endswith(".html"):
        code = [it for it in texts if (language_of(it) or it.endswith(".html")) and not is_test(it)]
        return {it: texts[it] for it in _without_other_layers(spec, code, plan, path)}
    return {file: text for file, text in texts.items() if file == PurePosixPath(path).name}


def subject_patterns(spec: Spec) -> list[re.Pattern[str]]:
    """For the records that the starter's routes serve, as a word or a part of a name."""
    subjects = set(re.findall(r"""['"]/(\w+)s['"]""", "".join(starter_texts(spec).values())))
    return [re.compile(rf"(?<![A-Za-z]){it}|{it.title()}") for it in subjects]


def _without_other_layers(spec: Spec, starter: list[str], plan: Plan, path: str) -> list[str]:
    """Where the plan's folders pair the files off. Shown every layer, a small model writes them all in one file."""
    shown, planned = _places(spec, starter), _places(spec, sources(plan.paths))
    others = set(planned.values()) - {planned.get(path)}
    is_paired = spec.kind == "api" and len(others) > 1 and planned.get(path) in shown.values()
    return [it for it in starter if shown[it] not in others] if is_paired else starter


def _places(spec: Spec, paths: list[str]) -> dict[str, str]:
    """The name of each file's folder. The entry is a place of its own."""
    entry = find_entry(spec, paths)
    return {path: "/" if path == entry else PurePosixPath(path).parent.name for path in paths}


def _layers(plan: Plan) -> int:
    """The longest chain of imports. Two files are two layers, even where the plan does not say which imports which."""
    depths: dict[str, int] = {}
    for path in sources(plan.paths):
        depths[path] = 1 + max((depths.get(it, 0) for it in plan.file(path).depends_on), default=0)
    return max([min(len(depths), 2), *depths.values()])


def _name(spec: Spec, path: str) -> str:
    if spec.kind == "page" and spec.framework != "react":
        is_served = path.endswith(".html") or {"static", "public"} & set(PurePosixPath(path).parts)
        return "page" if is_served or not spec.routes else spec.framework
    if spec.kind == "command":  # the starter has subcommands and a store, which would only mislead a simpler one
        return _COMMAND_BY_STORAGE.get(spec.storage, "") if len(spec.interface) > 1 else ""
    # The watcher's starter polls, which one that is to use a package may not.
    return {"sam": "sam", "watcher": "" if spec.packages else "watcher", "library": ""}.get(spec.kind, spec.framework)
