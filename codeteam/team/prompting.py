"""Prompt templates, and an estimate of their size."""

import json
import re
from functools import cache
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined

from codeteam.spec import Operation
from codeteam.spec.languages import language_of

# One system message, and the description first, for every role: Ollama reads a shared start only once.
SYSTEM = "You are an expert programmer."

_TOKEN = re.compile(r"[A-Za-z]{1,5}|\s{2,8}|[^ ]")
_FENCE_NAMES = {"shell": "bash", "Makefile": "makefile", "Dockerfile": "dockerfile", "md": "markdown", "yml": "yaml"}


def count_tokens(text: str) -> int:
    """On the high side for prose and code in English and Spanish. Ollama has no endpoint that counts."""
    return len(_TOKEN.findall(text))


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.j2").render(values).strip()


def fence_name(path: str) -> str:
    name = language_of(path) or PurePosixPath(path).name.rpartition(".")[2]
    return _FENCE_NAMES.get(name, name)


def fenced(content: str, path: str) -> str:
    """In a fence longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", content))])
    return f"{fence}{fence_name(path)}\n{content.rstrip()}\n{fence}"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_line(operation: Operation) -> str:
    if not operation.route:
        return operation.name + f", for example: {operation.example}" * bool(operation.example)
    parts = [operation.name, as_json(operation.example) if operation.example else ""]
    parts += [f"-> {operation.status}" if operation.status else "", "(with a token)" * operation.needs_token]
    return " ".join(filter(None, parts))


def as_text(words: str) -> str:
    """For Markdown, where they must become no markup, link or image."""
    return re.sub(r"([<\[\\])", r"\\\1", " ".join(words.split()))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("codeteam.team", "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {it.__name__: it for it in (fenced, as_json, as_line, as_text)}
    return templates
