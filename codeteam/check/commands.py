"""What an example's command line means, as far as its words tell."""

import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import pairwise

from codeteam.spec import Example, Spec
from codeteam.spec.languages import LANGUAGES, simple_commands
from codeteam.store.workspace import is_safe_path

_SET_UP = re.compile(
    r"(?:sudo )?(?:(?:python3? -m |uv )?pip3? install|uv (?:sync|add|venv)|poetry install|python3? -m venv|virtualenv"
    r"|(?:source|\.) \S*activate|(?:npm|pnpm|yarn) (?:install|i|ci|add|init|link)|go (?:mod|get)|git clone|brew"
    r"|apt(?:-get)?|docker|sam|aws|open|cp \.env\S*|rustup|cargo (?:new|init|add|install|fetch)|cpanm"
    r"|(?:bundle|gem|composer|luarocks) install)(?: |$)"
)
_TEST_RUN = re.compile(
    r"(?:\w+=\S+ )*(?:(?:python3? -m )?(?:pytest|unittest)|(?:npm|npm run|go|make|cargo|swift|dotnet) test"
    r"|node --test|prove|ctest)\b"
)
_BUILD = re.compile(
    r"npm run build|make(?: build| all)?|(?:(?:npx )?tsc|go (?:build|vet)|(?:cargo|swift|dotnet) build|cargo check"
    r"|rustc|javac|jar|kotlinc|swiftc|cmake|g?cc|clang|[gc]\+\+|clang\+\+)(?![\w.+-])[^&;]*"
)
_COMPILES = {"go", "npm", "npx", "make", "tsc", "cargo", "java", "kotlin", "swift", "dotnet"}
# Each downloads plugins or libraries as it goes, by running the project's own build script.
_ONLINE_TOOLS = {"mvn": "Maven", "mvnw": "Maven", "gradle": "Gradle", "gradlew": "Gradle"}
# A command of theirs that is missing is missing from the project's manifest.
_INSTALL_THEIR_OWN = ("python", "javascript", "typescript")
_UTILITY = re.compile(r"(?:cat|ls|echo|printf|mkdir|touch|cd|export|sleep|chmod|rm|cp|mv|head|tail|tree)\b[^|&;]*")
_DATA_FILE = re.compile(
    r"[^\s:=]+\.(?:txt|csv|tsv|jsonl?|ndjson|log|md|xml|ya?ml|toml|ini|cfg|conf|html?|dat|pdf|png|jpe?g|gif|xlsx?|docx"
    r"|zip|jar|gz|wav|mp[34])|(?:\./|\.\./|~/|/)[\w./-]+|[\w.-]+/",
    re.I,
)
_WRITES_NEXT = {">", ">>", "2>", "-o", "--out", "--output", "tee", "touch", "mkdir", "-p"}


def runnable(command: str) -> str:
    """Without what installs things, which the check does in its own way."""
    parts = [re.sub(r"^(?:(?:uv|poetry) run|bundle exec) (?=[^-])", "", part) for part in command.strip().split(" && ")]
    parts = [f"python {part}" if re.match(r"[\w/]+\.py\b", part) else part for part in parts]
    return " && ".join(part for part in parts if not _SET_UP.match(part))


def words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return command.split()


def joined(parts: Iterable[str]) -> str:
    """The reverse of `words`."""
    return " ".join(word if re.fullmatch(r"[|&;<>]+", word) else shlex.quote(word) for word in parts)


def is_request(command: str) -> bool:
    return bool(re.match(r"(?:(?:export )?\w+=\"?\$\()?curl\b", command))


def is_test_run(command: str) -> bool:
    return bool(_TEST_RUN.match(command))


def is_build(command: str) -> bool:
    return all(_BUILD.fullmatch(part) for part in command.split(" && "))


def compiles(command: str) -> bool:
    """So that it needs longer than its program does."""
    builds = any(is_build(" ".join(it)) for it in simple_commands(command))
    return builds or not _COMPILES.isdisjoint(re.findall(r"[\w.]+", command))


def online_tool(command: str) -> str | None:
    """The build tool in it that cannot work without the network."""
    return next(filter(None, (_ONLINE_TOOLS.get(it[0].removeprefix("./")) for it in simple_commands(command))), None)


def absent_program(spec: Spec, command: str, output: str) -> str | None:
    """Why a command failed, where the shell missed a toolchain, or a program that the description has a script call."""
    for name in re.findall(r"\b\d+: ([\w+.-]+): (?:command )?not found|sh: ([\w+.-]+): command not found", output):
        program = "".join(name)
        is_toolchain = any(program in it.commands for key, it in LANGUAGES.items() if key not in _INSTALL_THEIR_OWN)
        is_called = (
            spec.language == "shell"
            and program in re.findall(r"[\w+.-]*\w", spec.text)
            and program not in words(command)
        )
        if is_toolchain or (is_called and not re.search("[_A-Z]", program)):
            return f"it needs {program}, which is not installed"
    return None


def runs_project(command: str) -> bool:
    return not (_UTILITY.fullmatch(command) or is_test_run(command) or is_build(command))


def sets_state(command: str) -> bool:
    """A shell would remember this for the commands that follow."""
    return not assigned(command) and bool(re.fullmatch(r"cd +\S+|export .+|\w+=(?:\S+|\"[^\"]*\"|'[^']*')", command))


def assigned(command: str) -> str | None:
    """The variable that keeps what a command prints, as in `TOKEN=$(curl …)`."""
    match = re.fullmatch(r"(?:export )?([A-Za-z_]\w*)=\"?(?:\$\(.*\)|`.*`)\"?", command)
    return match[1] if match else None


def files_read(command: str) -> list[str]:
    """Arguments that look like files or folders to read."""
    every = words(command)
    pairs = pairwise(every)
    starts = {"|", "&&", ";", "run", "build"}
    return [word for before, word in pairs if before not in _WRITES_NEXT | starts and _DATA_FILE.fullmatch(word)]


def shown_input(examples: Sequence[Example], index: int) -> str | None:
    """The file whose content `$ cat FILE` gives, unless an earlier example could have written it."""
    shown = re.fullmatch(r"cat +(?:\./)?(\S+)", examples[index].command)
    if not (shown and examples[index].output and is_safe_path(shown[1])):
        return None
    before = [command for example in examples[:index] if (command := runnable(example.command))]
    if any(shown[1] in command for command in before):
        return None
    used_later = any(shown[1] in it.command and runs_project(it.command) for it in examples[index + 1 :])
    return shown[1] if used_later or not any(map(runs_project, before)) else None


def called_by_name(command: str, output: str) -> str | None:
    """The program of a command that the shell did not find, where that may be the name of the project's own tool."""
    programs = [it[0] for it in simple_commands(command) if re.fullmatch(r"(?:\./)?[\w-]+", it[0])]
    missed = (
        it for it in programs if re.search(rf": {re.escape(it)}: (?:(?:command )?not found|No such file)", output)
    )
    return next((it for it in missed if all(it not in language.commands for language in LANGUAGES.values())), None)
