"""HTTP endpoints that a description names."""

import re
from dataclasses import dataclass, field, replace

from codeteam.spec.asides import is_illustration
from codeteam.spec.openapi import split_openapi
from codeteam.spec.text import is_negated

_METHOD = r"(?:GET|POST|PUT|PATCH|DELETE)"
_PATH = re.compile(
    r"(?:(?<=[\s`\"'(*|])|^|https?://(?:localhost|127\.0\.0\.1)(?::\w+)?)"
    r"(?P<path>/(?:[\w{<:][\w{}<>:./-]*)?)(?:\?(?P<query>[^\s`\"')]+))?"
)
_METHODS = rf"{_METHOD}(?:(?:[,/| `]|and|y|or|o){{1,8}}{_METHOD})*"
_METHODS_BEFORE = re.compile(
    rf"\b({_METHODS})(?:ing)?[\s`*|:]+(?:(?:requests?|method|call|endpoint|route|path|url|on|to|at|the"
    r"|petici[oó]n|ruta|en|a|la|sobre):? ){0,5}[`\"']?$",
    re.I,
)
# "/notes (GET, POST)", or a table whose first column has the paths.
_METHODS_AFTER = re.compile(
    r"[ `\"'*|:,(\[–—>-]+(?:(?i:accepts|takes|supports|with|via|by|the|methods?|m[eé]todos?|acepta|con|por|el):? ){0,3}"
    rf"[`*]*((?>{_METHODS}))\b(?![`* ]*/)"
)
_BASE = re.compile(
    r"\b(?:base[ -]?(?:url|path|route)|(?:url|ruta) base|(?m:^)(?:prefix|prefijo)"
    r"|(?:routes?|end-?points?|paths?|api|rutas?|everything)\b[^.\n/]{0,30}\b(?:prefix(?:ed)?|prefijo)"
    r"|(?:all|every\w*|tod[oa]s?)\b[^.\n/]{0,40}\b(?:under|starts? with|bajo|empiezan por|cuelgan de))"
    r"(?:[ *:`\"']|\b(?:is|es|with|by|of)\b)+(?:https?://[^/\s]+)?((?:/[\w.-]*\w)+)",
    re.I,
)
_ABOUT_ROUTES = re.compile(
    r"\b(?:end-?points?|routes?|rutas?|crud|api|backend|http|servers?|servidor|expos\w+|expone)\b", re.I
)
_CRUD_BEFORE = re.compile(r"\bCRUD\b[^/.;:\n]{0,40}:?\s*(?:`?/[\w/-]+`?(?:,| and| y| e)+ )*`?$", re.I)
_ANOTHERS = re.compile(r"\b(?:(?!it's|that's|here's|there's|let's|(?:api|app|server|service)'s)\w+'s|their) `?$", re.I)
_DISK_FOLDER = re.compile(r"/(?:tmp|usr|etc|var|dev|opt|bin|mnt|proc|Users)(?:/|$)|/home/")
_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(?:\w+:)?(\w+)>|\{(\w+)(?::\w+)?\})")


@dataclass(frozen=True)
class Endpoint:
    path: str  # parameters are written {name}
    methods: tuple[str, ...] = ()  # any one of them will do; empty where the description gives none
    query: str = ""
    base: str = field(default="", compare=False)  # the start of the path, where the description gives it apart

    def __str__(self) -> str:
        return f"{' or '.join(self.methods)} {self.path}".strip()


def find_endpoints(prose: str) -> tuple[Endpoint, ...]:
    prose, routes, base = split_openapi(prose)
    listed = [Endpoint(base + path.rstrip("/") or "/", (method,), base=base) for method, path in routes]
    written = _written(prose)
    base = base or next(iter(_BASE.findall(prose)), "")
    written = [it for it in written if it.methods or it.path != base]
    if len(written) == 1 and not written[0].methods:  # then any method that is named can only be its own
        named = (it for it in re.finditer(rf"\b{_METHOD}\b", prose) if not is_negated(prose, it.start()))
        written = [replace(written[0], methods=(name,)) for name in dict.fromkeys(it[0] for it in named)] or written
    # Where some routes spell the prefix out, those without it are meant as they stand.
    if base and not any(it.path.startswith(f"{base}/") for it in written):
        written = [replace(it, path=base + it.path.rstrip("/"), base=base) for it in written]
    return tuple(dict.fromkeys([*listed, *written]))


def _written(prose: str) -> list[Endpoint]:
    found: dict[tuple[str, tuple[str, ...]], Endpoint] = {}
    about_routes = bool(_ABOUT_ROUTES.search(prose))
    for match in _PATH.finditer(prose):
        before = prose[max(0, match.start() - 120) : match.start()]
        path = _PARAMETER.sub(lambda name: f"{{{name[name.lastindex or 0]}}}", match["path"].rstrip(".:"))
        path = path.rstrip("/") or "/"
        query = (match["query"] or "").rstrip(".,:;")
        methods = _METHODS_BEFORE.search(before)
        start = methods.start() if methods else len(before)
        if is_negated(before, start) or _ANOTHERS.search(before[:start]):
            continue
        if not methods or "\n" in methods[0]:
            methods = _METHODS_AFTER.match(prose, match.end()) or methods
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
    return [endpoint for key, endpoint in found.items() if not _is_covered(key, list(found))]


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
    """A source file, an illustration, a folder, or a prefix under which the routes live."""
    return bool(
        re.search(r"\.(?:py|[jt]s|go)$", path)
        or is_illustration(before, len(before))
        or re.search(r"\b(?:folder|directory|carpeta|directorio|prefix|prefijo|under|bajo):? `?$", before, re.I)
    )


def _is_covered(key: tuple[str, tuple[str, ...]], keys: list[tuple[str, tuple[str, ...]]]) -> bool:
    """A vague mention gives way to an exact one of the same path."""
    path, methods = key
    return len(methods) != 1 and any(
        other_path == path and len(other) == 1 and (not methods or other[0] in methods) for other_path, other in keys
    )
