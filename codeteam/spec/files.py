"""Files that a description names, in prose, in a list or as a tree."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from codeteam.scenario import Example
from codeteam.spec.asides import is_illustration
from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.spec.text import affirms, is_negated
from codeteam.store.workspace import is_safe_path

_PROJECT_FILE = re.compile(
    r"Makefile|Dockerfile|README\.md|\.gitignore|\.env\.example|package\.json|tsconfig[\w.]*\.json|go\.mod"
    r"|requirements[\w-]*\.txt|(?:pyproject|Cargo|samconfig)\.toml|pytest\.ini|pom\.xml"
    r"|(?:template|docker-compose)\.ya?ml"
)
# In prose these may as well be what the program reads or writes, so only a list or a tree of files names them.
_DATA_SUFFIXES = {".json", ".yaml", ".yml", ".toml", ".md", ".html", ".css", ".sql", ".ini", ".cfg", ".txt", ".csv"}
_PRODUCT = re.compile(
    r"(?:node|express|next|nuxt|nest|vue|react|three|chart|d3|p5|day|moment|alpine|ethers)\.js"
    r"|(?:discord|web3)\.(?:py|js)",
    re.I,
)
_ARTICLE = r"(?:(?:an?|the|one|single|separate|small|new|un|una|el|la|los|su|its|own) ){0,3}[`\"'*]*$"
# Words that put a file in the project, and words that only do so for a file in the project's language.
_PLACES = re.compile(
    r"\b(?:in|into|inside|en|files?|archivos?|ficheros?|modules?|m[oó]dulos?|called|named|llamad[oa]|scripts?|programa?"
    rf"|python3?|node|run|entry(?: point)? is):? {_ARTICLE}",
    re.I,
)
_LISTS = re.compile(
    r"(?:^|[\n.,:;(+&|*#—-]|\b(?:and|plus|with|is|are|be|as|to|of|from|has|have|also|then|just|only|wants?|needs?"
    r"|writes?|creates?|adds?|includes?|makes?|builds?|edit|change|update|fix|delete|remove|rename|imports?|y|e|con|es"
    rf"|son|de|a|más|tiene|quiero|necesito|escribe|crea|añade|incluye|haz|cambia|elimina|borra)) *{_ARTICLE}",
    re.I,
)
_ANOTHERS = re.compile(r"\b(?:my|our|their|\w+'s|old|existing|mi|nuestr[oa]|antigu[oa]|viej[oa]) [`\"']?$", re.I)
_LIBRARY_AFTER = re.compile(r"[`\"'*]* (?:library|package|framework|bot|style|plugin)\b")
_BUILT = ("dist/", "build/")
_TOKEN = re.compile(r"(?<![\w./:@*<{\\-])(?:\./)?([\w.][\w./-]{0,200})")
_ENTRY = re.compile(r"([\s│├└─┬┣┗━┃|`+\\*•-]*(?:\d+[.)] +[`*]*)?)([\w.][\w./-]*)[`*]*(?:$|:? +\W|: |:$| {2})")
_RUN_FILE = re.compile(r"\b(?:python3?|node|tsx|ts-node|go run|ruby|php|bash|lua|perl) +(?:\./)?([\w./-]+)")
_SOURCE_FOLDERS = {"src", "app", "lib", "cmd", "tests", "test", "internal", "pkg"}


def find_files(prose: str, examples: Sequence[Example]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those to write, and those whose absence fails nothing, as they may be mentioned in passing. Some are both."""
    found = _listed(prose)
    certain = list(found)
    passing: list[str] = []
    spoken = {_family(f"file{it.suffixes[0]}") for it in LANGUAGES.values() if affirms(prose, it.words)}
    for match in _TOKEN.finditer(prose):
        name, before = match[1].rstrip("."), prose[max(0, match.start() - 60) : match.start()]
        if not _is_code_or_manifest(name) or is_negated(prose, match.start()):
            continue
        is_placed = not language_of(name) or _PLACES.search(before)
        is_native = not spoken or _family(name) in spoken or "/" in name
        is_other = _ANOTHERS.search(before) or _LIBRARY_AFTER.match(prose, match.end())
        is_likely = is_placed or (is_native and not is_other and not is_illustration(prose, match.start()))
        (found if is_likely else passing).append(name)
        certain += [name] if is_placed or (is_likely and _LISTS.search(before)) else []
    run = [name for example in examples for name in _RUN_FILE.findall(example.command) if language_of(name)]
    given = {word for example in examples for word in example.command.split()}
    guessed = [
        it for it in _distinct([*found, *passing]) if it not in {*certain, *run} and (it in found or it not in given)
    ]
    return _distinct([*found, *run]), tuple(guessed)


def _family(path: str) -> str | None:
    return "javascript" if language_of(path) == "typescript" else language_of(path)


def _distinct(found: list[str]) -> tuple[str, ...]:
    files: list[str] = []
    for name in dict.fromkeys(found):
        # `app.ts` in a sentence is the `src/app.ts` of the list.
        if is_safe_path(name) and not name.startswith(_BUILT) and not any(f.endswith(f"/{name}") for f in found):
            files.append(name)
    return tuple(files)


def _is_code_or_manifest(name: str) -> bool:
    base = PurePosixPath(name).name
    if all(map(_PRODUCT.fullmatch, name.split("/"))) or re.match(r"[\w-]+\.(?:com|org|io|net|dev)/", name):
        return False
    # A one-letter suffix after a short stem is more often an abbreviation, as in "a.c".
    return bool(_PROJECT_FILE.fullmatch(base) or (language_of(base) and not re.fullmatch(r"\w\.\w", name)))


def _listed(prose: str) -> list[str]:
    """Files that open their lines, with the folders that the indentation puts them in."""
    blocks: list[list[tuple[int, str]]] = [[]]
    for line in prose.split("\n"):
        if entry := _ENTRY.match(line):
            blocks[-1].append((len(entry[1].rstrip("`*").expandtabs(4)), entry[2]))
        elif blocks[-1] and line.strip("│| ") + ("" if line else "end"):
            blocks.append([])
    return [path for block in blocks for path in _paths_of(block, prose)]


def _paths_of(block: list[tuple[int, str]], prose: str) -> list[str]:
    paths: list[str] = []
    folders: list[tuple[int, str]] = []
    for depth, name in block:
        while folders and folders[-1][0] >= depth:
            folders.pop()
        if _is_code_or_manifest(name) or PurePosixPath(name).suffix in _DATA_SUFFIXES:
            paths.append(str(PurePosixPath(*(folder for _, folder in folders), name)))
        elif name.endswith("/") or (name.islower() and "." not in name):
            folders.append((depth, name))
    if not any(map(_is_code_or_manifest, paths)):
        return []
    root = block[0][1].rstrip("/")
    is_package = f"{root}/__init__.py" in paths or f"-m {root}" in prose
    if root not in _SOURCE_FOLDERS and not is_package and all(path.startswith(f"{root}/") for path in paths):
        return [path.removeprefix(f"{root}/") for path in paths]  # the tree's top is the project itself
    return paths
