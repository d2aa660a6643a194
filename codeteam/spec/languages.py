"""Which language a description asks for. A language need not be checkable to be written."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from codeteam.scenario import Example
from codeteam.spec.text import affirms


@dataclass(frozen=True)
class Language:
    title: str
    suffixes: tuple[str, ...]
    words: str
    commands: tuple[str, ...] = ()
    comment: str = ""  # what opens one, where its stack serves several languages


_GO = (
    r"golang|(?:in|en|an?|using|with|con|usando|language:|lenguaje:?|HTTP) (?-i:Go)"
    r"|(?-i:Go) (?:http|web|rest|api|server|service|program|cli|module|command|tool|project|app\w*|1\.\d+)"
)
# In order of precedence: a TypeScript project also speaks of Node.
LANGUAGES = {
    "typescript": Language("TypeScript", (".ts", ".tsx", ".mts", ".cts"), "typescript", ("tsx", "ts-node", "tsc")),
    "python": Language("Python", (".py",), "python3?|fastapi|flask|django|pytest", ("python", "python3", "pytest")),
    "go": Language("Go", (".go",), _GO, ("go",)),
    "javascript": Language(
        "JavaScript",
        (".js", ".jsx", ".mjs", ".cjs"),
        r"javascript|node\.?js|(?-i:Node|Express)|npm",
        ("node", "npm", "npx"),
    ),
    "rust": Language("Rust", (".rs",), "rust", ("cargo", "rustc")),
    "java": Language("Java", (".java",), "java|spring boot", ("java", "javac", "mvn")),
    "kotlin": Language("Kotlin", (".kt",), "kotlin", ("kotlinc", "kotlin")),
    "swift": Language("Swift", (".swift",), "(?-i:Swift)", ("swift", "swiftc")),
    "ruby": Language("Ruby", (".rb",), "ruby", ("ruby",), "#"),
    "php": Language("PHP", (".php",), "php|laravel", ("php",)),
    "csharp": Language("C#", (".cs",), r"c#|dotnet", ("dotnet",)),
    "cpp": Language("C++", (".cpp", ".cc", ".cxx", ".hpp"), r"c\+\+", ("g++", "c++", "clang++")),
    "c": Language("C", (".c", ".h"), "(?:in|en) (?-i:C)|(?-i:C) program", ("gcc", "cc", "clang")),
    "lua": Language("Lua", (".lua",), "lua", ("lua",), "--"),
    "perl": Language("Perl", (".pl", ".pm"), "perl", ("perl",), "#"),
    "shell": Language("Bash", (".sh",), "(?:bash|shell) script|(?:in|en|de) bash", ("bash", "sh"), "#"),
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


def find_language(prose: str, files: tuple[str, ...], examples: tuple[Example, ...]) -> str | None:
    """Named files tell best, then the examples' commands, then the words."""
    spoken = [name for name, language in LANGUAGES.items() if affirms(prose, language.words)]
    programs = {word for example in examples for word, *_ in simple_commands(example.command)}
    invoked = [name for name, language in LANGUAGES.items() if programs.intersection(language.commands)]
    named = main_language(files)
    # A program in Kotlin is run with `java`.
    invoked = [name for name in invoked if name != "java" or "kotlin" not in {*invoked, *spoken}]
    candidates = [*([named] if named and (named != "shell" or not spoken) else []), *invoked, *spoken]
    if candidates[:1] == ["javascript"] and "typescript" in spoken:
        return "typescript"
    return next(iter(candidates), None)
