"""Plausible requests: from a server's OpenAPI schema, or else from the description and the code."""

import json
import re
from collections.abc import Iterable
from typing import Any

from codeteam.spec import Endpoint, Spec
from codeteam.spec.values import FORMATS, guess_value

Schema = dict[str, Any]

_BODY = r"(?:body|data|payload|json|get_json\(\)|datos)"
_FIELD_USES = re.compile(rf"\b{_BODY}(?:\[|\.get\()[\"'](\w+)|\bbody\??\.(\w+)\b(?!\()|json:\"(\w+)")
_BODY_VARIABLE = re.compile(r"(\w+) *= *(?:await )?req(?:uest)?\.(?:get_json\(|json\b|body\b(?![.\[]))")
_DESTRUCTURED = re.compile(r"\{([^{}]+)\}[^=\n]*= *(?:\w+\.)?body\b")
_DESCRIBED = re.compile(r"(?<!/)\{([^{}]+)\}")


def shape(path: str) -> str:
    return re.sub(r"\{[^{}]*\}", "{}", path).rstrip("/") or "/"


class OpenApi:
    """Checked code wrote this document, so nothing in it is taken on trust."""

    def __init__(self, document: object) -> None:
        self._document = _mapping(document)
        self.operations = {
            (method.upper(), path): _mapping(operation)
            for path, item in _mapping(self._document.get("paths")).items()
            for method, operation in _mapping(item).items()
            if method in ("get", "post", "put", "patch", "delete")
        }

    def find(self, method: str, path: str) -> Schema | None:
        """A description may give `/items/1` for `/items/{id}`."""
        for (verb, route), operation in sorted(self.operations.items(), key=lambda item: "{" in item[0][1]):
            if verb == method and re.fullmatch(re.escape(shape(route)).replace(r"\{\}", "[^/]+"), shape(path)):
                return operation
        return None

    def body(self, operation: Schema) -> object:
        content = _mapping(self._resolved(operation.get("requestBody")).get("content"))
        return (
            self.sample(_mapping(content["application/json"]).get("schema")) if "application/json" in content else None
        )

    def parameters(self, operation: Schema, place: str) -> dict[str, object]:
        listed = map(self._resolved, _listed(operation.get("parameters")))
        needed = [(str(it.get("name")), it) for it in listed if it.get("in") == place and it.get("required")]
        return {name: self.sample(parameter.get("schema"), name) for name, parameter in needed}

    def sample(self, node: object, name: str = "", depth: int = 0) -> object:
        schema = self._resolved(node)
        if depth > 6:
            return None
        given = [*_listed(schema.get("examples")), schema.get("example"), schema.get("const"), schema.get("default")]
        if (known := next((it for it in [*given, *_listed(schema.get("enum"))] if it is not None), None)) is not None:
            return known
        choices = [it for key in ("anyOf", "oneOf", "allOf") for it in _listed(schema.get(key))]
        if choices := [choice for choice in choices if _mapping(choice).get("type") != "null"]:
            return self.sample(choices[0], name, depth + 1)
        match schema.get("type"):
            case "integer" | "number":
                lowest = max(1, _number(schema, "minimum", 1), _number(schema, "exclusiveMinimum", 0) + 1)
                return min(lowest, _number(schema, "maximum", lowest))
            case "boolean":
                return True
            case "array":
                return [self.sample(schema.get("items"), name, depth + 1)] * min(_number(schema, "minItems", 1), 9)
            case "string":
                text = FORMATS.get(str(schema.get("format"))) or guess_value(name)
                text = text if isinstance(text, str) else "sample"
                return text.ljust(min(_number(schema, "minLength", 0), 999), "x")[: _number(schema, "maxLength", 999)]
        required = _listed(schema.get("required"))
        fields = _mapping(schema.get("properties")).items()
        return {key: self.sample(it, key, depth + 1) for key, it in fields if key in required or depth == 0}

    def _resolved(self, node: object) -> Schema:
        schema = _mapping(node)
        if "$ref" not in schema:
            return schema
        target = self._document
        for key in str(schema["$ref"]).split("/")[1:]:
            target = _mapping(target.get(key))
        return target


def guess_body(spec: Spec, endpoint: Endpoint, sources: Iterable[str]) -> object:
    """What the description sends to this resource, else the fields that the code reads, else those that it names."""
    resource = endpoint.path.split("/{")[0]
    for line in spec.text.split("\n"):
        if resource in line and re.search(r"POST|PUT|PATCH|--data| -d ", line) and (start := line.find('{"')) >= 0:
            try:
                return json.JSONDecoder().raw_decode(line[start:])[0]
            except ValueError:
                continue
    names = fields_read(sources) or _names_in(_DESCRIBED.findall(spec.text))
    return {name: guess_value(name) for name in names if name != "id"}


def fields_read(sources: Iterable[str]) -> list[str]:
    """The names that the code takes from a request's body."""
    code = "\n".join(sources)
    for name in set(_BODY_VARIABLE.findall(code)):
        code = re.sub(rf"\b{name}\b(?=[.\[])", "body", code)
    names = ["".join(use) for use in _FIELD_USES.findall(code)] + _names_in(_DESTRUCTURED.findall(code))
    return list(dict.fromkeys(names))


def _names_in(lists: list[str]) -> list[str]:
    return [name for text in lists for name in re.findall(r"(?:^|,)\s*\"?(\w+)", text)]


def _mapping(value: object) -> Schema:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _number(schema: Schema, key: str, default: int) -> int:
    value = schema.get(key)
    return int(value) if isinstance(value, int | float) and abs(value) < 1e15 else default
