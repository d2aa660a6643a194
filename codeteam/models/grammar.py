"""A JSON schema as a grammar for llama-server that allows one line only. Its own lets a model indent every line."""

import json
from typing import Any

# Denied the space that it expects after a colon or a comma, a model fills the next string with punctuation.
_PLAIN = r"""
letter ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" letter* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
value ::= string | number | boolean | null | "[" (value (comma value)*)? "]" | "{" (pair (comma pair)*)? "}"
pair ::= string colon value
comma ::= "," " "?
colon ::= ":" " "?
"""
_KNOWN = {"type", "enum", "const", "anyOf", "properties", "required", "additionalProperties", "items"}
_KNOWN |= {"minItems", "maxItems", "maxLength", "$ref", "$defs", "title", "description", "default"}


def compact_grammar(schema: dict[str, Any]) -> str | None:
    """None for a schema with a keyword that only the server can enforce."""
    names: dict[str, str] = {}  # by the rule's body

    def rule(part: Any) -> str:
        if not isinstance(part, dict) or part.keys() - _KNOWN:
            raise NotImplementedError
        return names.setdefault(body(part), f"rule{len(names)}")

    def body(part: dict[str, Any]) -> str:
        if "$ref" in part:
            return rule(schema["$defs"][part["$ref"].rpartition("/")[2]])
        kind = part.get("type", "object" if "properties" in part else "value")
        if "const" in part or "enum" in part:
            return " | ".join(map(_literal, [part["const"]] if "const" in part else part["enum"]))
        if "anyOf" in part or isinstance(kind, list):
            return " | ".join(map(rule, part.get("anyOf") or [part | {"type": it} for it in kind]))
        if kind == "array":
            return f'"[" {_listed(rule(part.get("items", {})), part.get("minItems", 0), part.get("maxItems"))} "]"'
        if kind == "string" and "maxLength" in part:
            return rf'"\"" letter{{0,{part["maxLength"]}}} "\""'
        if kind != "object":
            return str(kind)
        if "properties" not in part and (others := part.get("additionalProperties", True)) is not False:
            return '"{" ' + _listed(f"string colon {rule({} if others is True else others)}", 0, None) + ' "}"'
        pairs = {key: f"{_literal(key)} colon {rule(it)}" for key, it in part.get("properties", {}).items()}
        later = [f"(comma {pair})" + "?" * (key not in part.get("required", ())) for key, pair in pairs.items()]
        starts = []  # any key up to the first required one may come first, with no comma before it
        for number, (key, pair) in enumerate(pairs.items(), 1):
            starts.append(" ".join([pair, *later[number:]]))
            if key in part.get("required", ()):
                return f'"{{" ({" | ".join(starts)}) "}}"'
        return f'"{{" ({" | ".join(starts)})? "}}"' if starts else '"{}"'

    try:
        return f"root ::= {rule(schema)}{_PLAIN}" + "".join(f"{name} ::= {text}\n" for text, name in names.items())
    except (NotImplementedError, KeyError, RecursionError):
        return None


def _literal(value: object) -> str:
    return json.dumps(json.dumps(value, ensure_ascii=False, separators=(",", ":")), ensure_ascii=False)


def _listed(item: str, least: int, most: int | None) -> str:
    more = "" if most == 1 else f" (comma {item}){{{max(least - 1, 0)},{'' if most is None else most - 1}}}"
    return "" if most == 0 else f"({item}{more})" + "?" * (least == 0)
