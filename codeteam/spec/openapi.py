"""The routes of an OpenAPI document that is pasted into a description, as YAML or JSON."""

import json
import re
import textwrap
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

import yaml

_START = re.compile(r"^([ \t]*)(?:openapi|swagger|paths):|\{\s*\"(?:openapi|swagger)\"", re.M)


def openapi_routes(prose: str) -> list[tuple[str, str]]:
    """Methods and whole paths."""
    if not (start := _START.search(prose)):
        return []
    rest = prose[start.start() :]
    try:
        if start[1] is None:
            document, _ = json.JSONDecoder().raw_decode(rest)
        else:
            belongs = re.compile(rf"$|{start[1]}(?:[\s#-]|[a-z][\w-]*:)")
            block = "\n".join(takewhile(belongs.match, rest.split("\n")))
            document = yaml.safe_load(textwrap.dedent(block))
        routes = [(str(key).upper(), str(path)) for path, item in document["paths"].items() for key in item]
        base = _base(document)
    except (ValueError, yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError):
        return []
    return [(method, base + path) for method, path in routes]


def _base(document: dict[str, Any]) -> str:
    server = (document.get("servers") or [{}])[0]
    url = str(server.get("url", document.get("basePath", "")))
    for name, variable in server.get("variables", {}).items():
        url = url.replace(f"{{{name}}}", str(variable["default"]))
    return urlsplit(url if url.startswith("/") or "://" in url else f"//{url}").path.rstrip("/").replace(" ", "%20")
