"""The parts of the user's project that a request is most likely about."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from codeteam.check import is_test, parts_of
from codeteam.run import Run
from codeteam.spec.acceptance import FILE as ACCEPTANCE
from codeteam.spec.clauses import unaccented
from codeteam.spec.languages import language_of
from codeteam.stacks.parts import Part, lines_of
from codeteam.team.edits import words
from codeteam.team.prompting import count_tokens, render

_LONGEST_WHOLE_FILE = 25  # lines
_MOST_FILES = 40
# A small model loses its way in more, and a larger one gains from it.
_TOKENS, _TOKENS_FOR_SMALL = 3500, 160
_TYPE = re.compile(
    r"^(?:@dataclass.*\n)?(?:export )?(?:class|interface|type) \w+.*\n(?:[ \t]+(?![ \t]|def |@)(?!\w+\().*\n|\r?\n)+",
    re.M,
)
_GENERATED = (ACCEPTANCE, "-lock.json", "-lock.yaml", ".lock", "go.sum", ".min.js")


@dataclass(frozen=True)
class Excerpt:
    path: str
    part: Part
    code: str

    def uses(self, other: "Excerpt") -> bool:
        names = {it.name for it in other.part.statements if it.is_function or not other.part.owners}
        return not names.isdisjoint(re.findall(r"\w+", self.code))


def is_long(source: str) -> bool:
    """Such a file is edited part by part, and never written whole."""
    return source.count("\n") > _LONGEST_WHOLE_FILE


def original_text(run: Run, path: str) -> str | None:
    """The user's version of a file that a change works on."""
    if path not in run.original:
        return None
    return _stored_text(run.journal.store / run.original[path].digest)


@lru_cache(maxsize=8192)
def _stored_text(file: Path) -> str:
    return file.read_bytes().decode(errors="replace")


@lru_cache(maxsize=8192)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(words(text[:100_000]))


def original_texts(run: Run) -> dict[str, str]:
    """Of the files that a person writes."""
    paths = (path for path in run.original if not path.endswith(_GENERATED))
    return {path: text for path in paths if not re.search("[\0\ufffd]", text := original_text(run, path) or "")}


def concerns(path: str, request: str) -> bool:
    """Documents and dotfiles do only where the request speaks of them."""
    file = PurePosixPath(path)
    return not (file.suffix == ".md" or file.name.startswith(".")) or file.stem.lower().strip(".") in request.lower()


def by_relevance(texts: dict[str, str], request: str) -> list[str]:
    """Files that the request names come first, then those that share its rarer words."""
    wanted = set(words(request))
    shared = {path: wanted & _words_of(text) for path, text in texts.items()}
    spread = Counter(word for found in shared.values() for word in found)

    def score(path: str) -> float:
        named = 100 * (PurePosixPath(path).name in request) + 2 * len(wanted.intersection(words(path)))
        return named + sum(1 / spread[word] for word in shared[path])

    return sorted(texts, key=lambda path: (-score(path), path.count("/"), path))


def query_of(run: Run) -> str:
    return f"{run.spec.prose} {run.spec.change.summary}"


def ranked(texts: dict[str, str], query: str) -> list[Excerpt]:
    """By BM25, with a part's name counted thrice. A part also gains from the best one that uses it."""
    excerpts = [
        Excerpt(path, part, part.text(lines))
        for path in by_relevance(texts, query)[:_MOST_FILES]
        for lines in [lines_of(texts[path])]
        for part in parts_of(path, texts[path])
        if not part.statements[0].is_import and not part.label.startswith('"""')
    ]
    terms = [Counter(_stems(f"{it.code} {PurePosixPath(it.path).stem} {f'{it.part.label} ' * 2}")) for it in excerpts]
    spread = Counter(term for found in terms for term in found)
    usual = sum(found.total() for found in terms) / max(len(terms), 1) or 1
    wanted = {term: math.log(1 + len(terms) / spread[term]) for term in _stems(query) if term in spread}
    scores = [
        sum(weight * it[term] / (it[term] + 0.6 + 0.6 * it.total() / usual) for term, weight in wanted.items())
        for it in terms
    ]
    methods = re.findall(r"\b(?:GET|POST|PUT|PATCH|DELETE)(?= /)", query)
    best = sorted(zip(scores, excerpts, strict=True), key=lambda it: -it[0])[:5]

    def score(scored: tuple[float, Excerpt]) -> float:
        own, excerpt = scored
        using = (worth for worth, it in best if it is not excerpt and it.uses(excerpt))
        file = PurePosixPath(excerpt.path)
        is_like_route = any(f".{it.lower()}(" in excerpt.code[:200] for it in methods) and f"/{file.stem}" in query
        return (own + 0.4 * max(using, default=0)) * (2 if file.name in query or is_like_route else 1)

    return [it for _, it in sorted(zip(scores, excerpts, strict=True), key=score, reverse=True)]


def likeliest(run: Run) -> list[Excerpt]:
    """None for a project of short files, which are shown whole when their turn comes."""
    query, texts = query_of(run), original_texts(run)
    is_code = run.spec.change.kind not in ("docs", "config")
    texts = {
        path: text
        for path, text in texts.items()
        if PurePosixPath(path).name in query
        or (concerns(path, query) and not is_test(path) and (language_of(path) or not is_code or _is_page(path)))
    }
    return ranked(texts, query) if any(map(is_long, texts.values())) else []


def for_reference(run: Run, besides: str = "") -> list[Excerpt]:
    """The same all through a run, so that it is read once. A small model gets only what the code `besides` uses."""
    ranking, left = likeliest(run)[:30], min(_TOKENS, run.window("coder") // 4)
    if run.model("coder").is_small:
        named, left = set(re.findall(r"\w+", f"{besides} {query_of(run)}")), _TOKENS_FOR_SMALL
        used = (it for it in ranking if it.part.statements[0].name in named and it.code not in besides)
        ranking = [replace(it, code=_head(it)) for it in used]  # shown more, it copies that
        ranking = [*_record_types(run)[:1], *ranking]
    return within(ranking, left)


def within(ranking: list[Excerpt], tokens: int) -> list[Excerpt]:
    fitting = []
    for excerpt in ranking:
        if (size := count_tokens(excerpt.code)) <= tokens:
            fitting.append(excerpt)
            tokens -= size
    return fitting


def shown(excerpts: list[Excerpt]) -> str:
    files: dict[str, list[str]] = {}
    for it in sorted(excerpts, key=lambda it: (it.path, it.part.start)):
        files.setdefault(it.path, []).append(it.code)
    return render("excerpts", files=files)


def is_route(code: str) -> bool:
    return bool(
        re.search(r"\.(?:get|post|put|patch|delete|route|HandleFunc)\(\s*[\"'](?:[A-Z]+ )?(?:/|[\"'])", code[:200])
    )


def _record_types(run: Run) -> list[Excerpt]:
    """The types that declare fields which the request names, without their methods. Unseen, one is taken for a dict."""
    named, found = set(re.findall(r"\w{4,}", query_of(run))), []
    for path, text in original_texts(run).items():
        for declared in _TYPE.finditer(text) if language_of(path) and not is_test(path) else ():
            if count := len(named.intersection(re.findall(r"^\s+(\w+)", declared[0], re.M))):
                line = text.count("\n", 0, declared.start())
                if part := next((it for it in parts_of(path, text) if it.end > line), None):
                    found.append((count, Excerpt(path, part, declared[0].rstrip())))
    return [excerpt for _, excerpt in sorted(found, key=lambda it: -it[0])]


def _head(excerpt: Excerpt) -> str:
    lines = excerpt.code.split("\n")
    first = excerpt.part.statements[0].start - excerpt.part.start
    return "\n".join(lines[: first + 1 + ('"""' in "".join(lines[first + 1 : first + 2]))]) + " ..."


def _is_page(path: str) -> bool:
    return path.endswith((".html", ".css", ".vue", ".svelte", ".sql", ".j2"))


def _stems(text: str) -> list[str]:
    """Five letters are alike in most forms of a word, and often in English and Spanish."""
    return [
        word[:5] for word in [*words(unaccented(text)), *re.findall(r"\d{3,}|\b[a-z]{3}\b", text.replace("_", " "))]
    ]
