"""The routes of an OpenAPI document that is pasted into a description, as YAML or JSON."""

import json
import re
import textwrap
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

import yaml

_START = re.compile(r"^([ \t]*)(?:openapi|swagger|paths):|\{\s*\"(?:openapi|swagger)\"", re.M)


def split_openapi(prose: str) -> tuple[str, list[tuple[str, str]], str]:
    """The prose round the document, its methods and paths, and the path that they all lie under."""
    if not (start := _START.search(prose)):
        return prose, [], ""
    rest = prose[start.start() :]
    try:
        if start[1] is None:
            document, length = json.JSONDecoder().raw_decode(rest)
        else:
            belongs = re.compile(rf"$|{start[1]}(?:[\s#-]|[a-z][\w-]*:)")
            block = "\n".join(takewhile(belongs.match, rest.split("\n")))
            document, length = yaml.safe_load(textwrap.dedent(block)), len(block)
        routes = [(str(key).upper(), str(path)) for path, item in document["paths"].items() for key in item]
        base = _base(document)
    except (ValueError, yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError):
        return prose, [], ""  # its paths are then read like any others
    routes = [
        route
        for route in routes
        if route[0] in ("GET", "POST", "PUT", "PATCH", "DELETE") and re.fullmatch(r"/\S*", route[1])
    ]
    return prose[: start.start()] + rest[length:], routes, base


def _base(document: dict[str, Any]) -> str:
    server = (document.get("servers") or [{}])[0]
    url = str(server.get("url", document.get("basePath", "")))
    for name, variable in server.get("variables", {}).items():
        url = url.replace(f"{{{name}}}", str(variable["default"]))
    return urlsplit(url if url.startswith("/") or "://" in url else f"//{url}").path.rstrip("/").replace(" ", "%20")
