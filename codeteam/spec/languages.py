"""The languages that a project may be written in. One need not be checkable to be written."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Language:
    title: str
    suffixes: tuple[str, ...]
    commands: tuple[str, ...] = ()
    comment: str = ""  # what opens one, where its stack serves several languages


LANGUAGES = {
    "python": Language("Python", (".py",), ("python", "python3", "pytest")),
    "javascript": Language("JavaScript", (".js", ".jsx", ".mjs", ".cjs"), ("node", "npm", "npx")),
    "typescript": Language("TypeScript", (".ts", ".tsx", ".mts", ".cts"), ("tsx", "ts-node", "tsc")),
    "go": Language("Go", (".go",), ("go",)),
    "rust": Language("Rust", (".rs",), ("cargo", "rustc")),
    "java": Language("Java", (".java",), ("java", "javac", "mvn")),
    "kotlin": Language("Kotlin", (".kt",), ("kotlinc", "kotlin")),
    "swift": Language("Swift", (".swift",), ("swift", "swiftc")),
    "ruby": Language("Ruby", (".rb",), ("ruby",), "#"),
    "php": Language("PHP", (".php",), ("php",)),
    "csharp": Language("C#", (".cs",), ("dotnet",)),
    "cpp": Language("C++", (".cpp", ".cc", ".cxx", ".hpp"), ("g++", "c++", "clang++")),
    "c": Language("C", (".c", ".h"), ("gcc", "cc", "clang")),
    "lua": Language("Lua", (".lua",), ("lua",), "--"),
    "perl": Language("Perl", (".pl", ".pm"), ("perl",), "#"),
    "shell": Language("Bash", (".sh",), ("bash", "sh"), "#"),
}
_BY_SUFFIX = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)


def main_language(paths: Sequence[str], asked: str | None = None) -> str | None:
    """`asked` settles a tie."""
    counts = Counter(language for path in paths if (language := language_of(path)))
    if counts["cpp"]:  # whose headers may end in .h
        counts["cpp"] += counts.pop("c", 0)
    return max(counts, key=lambda name: (name != "shell", counts[name], name == asked), default=None)


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command in a pipeline or a list, without what is quoted."""
    parts = re.split(r"[|&;]+", re.sub(r"'[^']*'|\"[^\"]*\"", "''", line))
    return [words for part in parts if (words := re.sub(r"^\s*(?:\w+=\S* +)*", "", part).split())]
