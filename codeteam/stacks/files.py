"""What a plan's paths imply: which file starts the project, and in which order to write them."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from codeteam.plan import PlannedFile
from codeteam.spec import Spec
from codeteam.spec.languages import language_of
from codeteam.stacks.project import is_test

_ENTRY_NAMES = ("__main__", "main", "cli", "server", "index", "app")
# Folder and file names by how far up they usually stand: each may use those before it.
_LAYERS = (
    r"types?|config|settings|constants|utils?|helpers?",
    r"models?|schemas?|entit(?:y|ies)",
    r"db|database|stor(?:e|age)|repositor(?:y|ies)",
    r"middlewares?|services?|crud",
    r"controllers?|handlers?|views?",
    r"rout(?:e|er|es|ers)|rutas",
    r"app",
)


def sources(paths: Sequence[str]) -> list[str]:
    """The program's own code, without its tests."""
    return [path for path in paths if language_of(path) and not is_test(path) and not path.endswith("__init__.py")]


def find_entry(spec: Spec, paths: Sequence[str]) -> str | None:
    candidates = sources(paths)
    if started := next(filter(spec.runs, candidates), None):
        return started
    conventional = [path for path in candidates if PurePosixPath(path).stem in _ENTRY_NAMES]
    if conventional:
        return min(conventional, key=lambda path: (path.count("/"), _ENTRY_NAMES.index(PurePosixPath(path).stem)))
    return candidates[0] if len(candidates) == 1 else None


def in_writing_order(files: list[PlannedFile], entry: str | None) -> list[PlannedFile]:
    """Dependencies first. Those that point nowhere, at a test, at the entry or round in a circle are dropped."""
    by_path = {file.path: file for file in sorted(files, key=lambda file: _height(file.path, entry))}
    importable = set(sources(list(by_path)))
    ordered: dict[str, PlannedFile] = {}
    open_paths: set[str] = set()

    def visit(path: str) -> None:
        open_paths.add(path)
        wanted = [name for name in by_path[path].depends_on if name in importable and name not in open_paths]
        needs = [name for name in wanted if not _stands_above(name, path, entry)] if language_of(path) else []
        for name in needs:
            if name not in ordered:
                visit(name)
        open_paths.remove(path)
        ordered[path] = by_path[path].model_copy(update={"depends_on": needs})

    for path in by_path:
        if path not in ordered:
            visit(path)
    return list(ordered.values())


def _stands_above(dependency: str, path: str, entry: str | None) -> bool:
    if dependency == entry:
        return not is_test(path)
    theirs, ours = _layer(dependency), _layer(path)
    return theirs is not None and ours is not None and theirs > ours + 1 and path != entry and not is_test(path)


def _height(path: str, entry: str | None) -> float:
    top = len(_LAYERS)
    if not language_of(path):
        return top + 2
    if is_test(path):
        return top + 1
    layer = _layer(path)
    return top if path == entry else top / 2 - 1 if layer is None else layer


def _layer(path: str) -> int | None:
    *folders, name = re.sub(r"\.\w+$", "", path).split("/")
    # The folder tells better than the name: middleware/errorHandler is no handler.
    for word in [*(folder for folder in reversed(folders) if folder != "app"), re.split(r"[._-]|(?=[A-Z])", name)[-1]]:
        for layer, pattern in enumerate(_LAYERS):
            if re.fullmatch(pattern, word, re.I):
                return layer
    return None
