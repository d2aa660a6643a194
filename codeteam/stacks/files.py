"""What a plan's paths imply: which are its own code, and which of them starts it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from codeteam.spec import Spec, files_run_by, find_named
from codeteam.spec.languages import language_of
from codeteam.stacks.project import is_test

_ENTRY_NAMES = ("__main__", "main", "cli", "server", "index", "app")


def sources(paths: Sequence[str]) -> list[str]:
    """The program's own code, without its tests."""
    return [path for path in paths if language_of(path) and not is_test(path) and not path.endswith("__init__.py")]


def find_entry(spec: Spec, paths: Sequence[str]) -> str | None:
    candidates = sources(paths)
    run = files_run_by([spec.start, *(example.command for example in spec.examples)])
    run += [f"{module.replace('.', '/')}.py" for module in re.findall(r"([\w.]+):\w", spec.start)]  # as for uvicorn
    if started := next(filter(None, (find_named(name, candidates) for name in run)), None):
        return started
    conventional = [path for path in candidates if _stem(path) in _ENTRY_NAMES]
    if conventional:
        return min(conventional, key=lambda path: (path.count("/"), _ENTRY_NAMES.index(_stem(path))))
    return candidates[0] if len(candidates) == 1 else None


def java_class(words: Sequence[str]) -> str | None:
    """The class that a command starts, as in `java -cp out shop.Main`."""
    started = re.match(r"java(?: (?:-cp|-classpath|--class-path) \S+| -(?!jar)\S+)* ([\w.]+)(?!\S)", " ".join(words))
    return started[1] if started and not language_of(started[1]) else None


def uses_by_name(texts: Mapping[str, str], names: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """For each file in `names`, the others whose names its text holds."""
    words = {path: set(re.findall(r"\w+", texts[path])) for path in names}
    return {path: {it for it in names if it != path and words[path].intersection(names[it])} for path in names}


def _stem(path: str) -> str:
    """A file that is named after its class has a capital."""
    stem = PurePosixPath(path).stem
    return stem.lower() if language_of(path) in ("java", "kotlin") else stem
