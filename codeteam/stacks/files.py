"""What a plan's paths imply: which file starts the project, and in which order to write them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from codeteam.plan import PlannedFile
from codeteam.spec import Spec, find_named
from codeteam.spec.languages import LANGUAGES, language_of, simple_commands
from codeteam.spec.text import affirms
from codeteam.stacks.project import is_test
from codeteam.store.workspace import is_safe_path

_COMPILED = ("rust", "java", "kotlin", "swift", "c", "cpp")
_LIBRARY = r"(?<!standard )library|(?:biblioteca|librer[ií]a)(?! est)"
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
    conventional = [path for path in candidates if _stem(path) in _ENTRY_NAMES]
    if conventional:
        return min(conventional, key=lambda path: (path.count("/"), _ENTRY_NAMES.index(_stem(path))))
    return candidates[0] if len(candidates) == 1 else None


def java_class(words: Sequence[str]) -> str | None:
    """The class that a command starts, as in `java -cp out shop.Main`."""
    started = re.match(r"java(?: (?:-cp|-classpath|--class-path) \S+| -(?!jar)\S+)* ([\w.]+)(?!\S)", " ".join(words))
    return started[1] if started and not language_of(started[1]) else None


def implied_files(spec: Spec) -> list[str]:
    """Sources that the prose does not name, and that the examples' commands, or cargo, will look for."""
    if spec.language not in _COMPILED:
        return []
    shown = [words for example in spec.examples for words in simple_commands(example.command)]
    compiled = [word for words in shown if words[0] in LANGUAGES[spec.language].commands for word in words[1:]]
    paths = [it.removeprefix("./") for it in compiled if language_of(it) == spec.language and "*" not in it]
    paths += [f"{name.replace('.', '/')}.java" for name in filter(None, map(java_class, shown))]
    if spec.language == "rust" and not paths and not sources(spec.files):
        paths = ["src/lib.rs" if affirms(spec.text, _LIBRARY) and spec.behaviour.is_library else "src/main.rs"]
    paths = [path for path in dict.fromkeys(paths) if is_safe_path(path) and language_of(path) == spec.language]
    return [it for it in paths if not find_named(it, [*spec.files, *(other for other in paths if other != it)])]


def uses_by_name(texts: Mapping[str, str], names: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """For each file in `names`, the others whose names its text holds."""
    words = {path: set(re.findall(r"\w+", texts[path])) for path in names}
    return {path: {it for it in names if it != path and words[path].intersection(names[it])} for path in names}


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


def _stem(path: str) -> str:
    """A file that is named after its class has a capital."""
    stem = PurePosixPath(path).stem
    return stem.lower() if language_of(path) in ("java", "kotlin") else stem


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
