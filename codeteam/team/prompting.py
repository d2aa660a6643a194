"""Prompt templates, and an estimate of their size."""

import re
from functools import cache
from pathlib import PurePosixPath

from jinja2 import Environment, PackageLoader, StrictUndefined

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


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("codeteam.team", "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["fenced"] = fenced
    return templates
