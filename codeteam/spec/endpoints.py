"""HTTP endpoints that a description names."""

import re
from dataclasses import dataclass

from codeteam.spec.text import is_negated

_METHOD = r"(?:GET|POST|PUT|PATCH|DELETE)"
_PATH = re.compile(
    r"(?:(?<=[\s`\"'(*|])|^|https?://(?:localhost|127\.0\.0\.1)(?::\w+)?)"
    r"(?P<path>/(?:[\w{<:][\w{}<>:./-]*)?)(?:\?(?P<query>[^\s`\"')]+))?"
)
_METHODS_BEFORE = re.compile(
    rf"\b({_METHOD}(?:(?:[,/| ]|and|y|or|o){{1,8}}{_METHOD})*)(?:ing)?"
    r"[\s`*|:]+(?:(?:requests?|on|to|at|en|a|sobre) ){0,2}[`\"']?$",
    re.I,
)
_ABOUT_ROUTES = re.compile(
    r"\b(?:end-?points?|routes?|rutas?|crud|api|backend|http|servers?|servidor|expos\w+|expone)\b", re.I
)
_CRUD_BEFORE = re.compile(r"\bCRUD\b[^/.;:\n]{0,40}:?\s*(?:`?/[\w/-]+`?(?:,| and| y| e)+ )*`?$", re.I)
_DISK_FOLDER = re.compile(r"/(?:tmp|usr|etc|var|dev|opt|bin|mnt|proc|Users)(?:/|$)|/home/")
_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(?:\w+:)?(\w+)>|\{(\w+)(?::\w+)?\})")


@dataclass(frozen=True)
class Endpoint:
    path: str  # parameters are written {name}
    methods: tuple[str, ...] = ()  # any one of them will do; empty where the description gives none
    query: str = ""

    def __str__(self) -> str:
        return f"{' or '.join(self.methods)} {self.path}".strip()


def find_endpoints(prose: str) -> tuple[Endpoint, ...]:
    found: dict[tuple[str, tuple[str, ...]], Endpoint] = {}
    about_routes = bool(_ABOUT_ROUTES.search(prose))
    for match in _PATH.finditer(prose):
        before = prose[max(0, match.start() - 120) : match.start()]
        path = _PARAMETER.sub(lambda name: f"{{{name[name.lastindex or 0]}}}", match["path"].rstrip(".:"))
        path = path.rstrip("/") or "/"
        query = (match["query"] or "").rstrip(".,:;")
        methods = _METHODS_BEFORE.search(before)
        if is_negated(before, methods.start() if methods else len(before)):
            continue
        if methods and (methods[1][:3].isupper() or (about_routes and path != "/")):
            endpoints = [Endpoint(path, (name,), query) for name in re.findall(_METHOD, methods[1].upper())]
        elif path == "/" or _DISK_FOLDER.match(path) or not about_routes or _is_not_a_route(path, before):
            continue
        elif _CRUD_BEFORE.search(before) and "{" not in path:
            endpoints = _crud(path)
        else:
            endpoints = [Endpoint(path, (), query)]
        for endpoint in endpoints:
            found.setdefault((re.sub(r"\{\w+\}", "{}", endpoint.path), endpoint.methods), endpoint)
    return tuple(endpoint for key, endpoint in found.items() if not _is_covered(key, list(found)))


def _crud(path: str) -> list[Endpoint]:
    item = f"{path}/{{id}}"
    return [
        Endpoint(path, ("POST",)),
        Endpoint(path, ("GET",)),
        Endpoint(item, ("GET",)),
        Endpoint(item, ("PUT", "PATCH")),
        Endpoint(item, ("DELETE",)),
    ]


def _is_not_a_route(path: str, before: str) -> bool:
    """A source file, a folder, or a prefix under which the routes live."""
    return bool(
        re.search(r"\.(?:py|[jt]s|go)$", path)
        or re.search(r"\b(?:folder|directory|carpeta|directorio|prefix|prefijo|under|bajo):? `?$", before, re.I)
    )


def _is_covered(key: tuple[str, tuple[str, ...]], keys: list[tuple[str, tuple[str, ...]]]) -> bool:
    """A vague mention gives way to an exact one of the same path."""
    path, methods = key
    return len(methods) != 1 and any(
        other_path == path and len(other) == 1 and (not methods or other[0] in methods) for other_path, other in keys
    )
