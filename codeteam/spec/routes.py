"""HTTP routes in the forms that need no reader of prose: `GET /notes`, `| /notes | GET, POST |` and OpenAPI."""

import re
from dataclasses import dataclass

from codeteam.spec.openapi import openapi_routes

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_METHOD = "|".join(METHODS)
_METHODS = rf"(?:{_METHOD})(?:[,/| `]{{1,4}}(?:{_METHOD}))*"
_ORIGIN = r"(?:(?:https?://)?(?:localhost|127\.0\.0\.1)(?::\w+)?)?"
_TARGET = r"/[\w{}<>:./-]*(?:\?[^\s`\"')]+)?"
_METHOD_FIRST = re.compile(rf"\b({_METHODS})[ \t`*|:]+{_ORIGIN}({_TARGET})")
_PATH_FIRST = re.compile(rf"(?<![\w/.])({_TARGET})[ `*]*[|(\[][ `*]*((?>{_METHODS}))\b(?![`*| ]*/)")
_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(?:\w+:)?(\w+)>|\{(\w+)(?::\w+)?\})")


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # such as "/items/{id}"
    query: str = ""  # such as "name=Ana"

    @classmethod
    def of(cls, method: str, target: str) -> "Route":
        path, _, query = target.rstrip(".,:;").partition("?")
        path = _PARAMETER.sub(lambda name: f"{{{name[name.lastindex or 0]}}}", path)
        return cls(method, path.rstrip("/") or "/", query)

    @property
    def shape(self) -> str:
        """The path, whatever its parameters are called."""
        return re.sub(r"\{\w+\}", "{}", self.path)

    @property
    def last_word(self) -> str:
        return next((part for part in reversed(self.path.split("/")) if re.fullmatch(r"[^\W\d][\w.-]*", part)), "")

    def serves(self, request: str) -> bool:
        """`request` is a method and a target."""
        pattern = re.escape(f"{self.method} {self.shape.rstrip('/')}").replace(r"\{\}", "[^/?]+")
        return bool(re.fullmatch(rf"{pattern}/?(?:\?.*)?", request))

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


def find_routes(text: str) -> list[Route]:
    pairs = [*_METHOD_FIRST.findall(text), *((methods, path) for path, methods in _PATH_FIRST.findall(text))]
    written = [(method, path) for methods, path in pairs for method in re.findall(_METHOD, methods)]
    routes: dict[tuple[str, str], Route] = {}
    for method, path in [*openapi_routes(text), *written]:
        if re.fullmatch(_METHOD, method) and re.fullmatch(r"/\S*", path):
            route = Route.of(method, path)
            routes.setdefault((method, route.shape), route)
    return list(routes.values())
