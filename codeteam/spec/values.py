"""Realistic values for a field: as many sound ones as a scenario needs, and one on each side of a rule."""

import math
import re
from typing import Any

from codeteam.spec.application import Field, Rule

ABSENT: Any = object()
FORMATS = {
    "email": "ada@example.com",
    "date": "2030-01-15",
    "date-time": "2030-01-15T10:00:00Z",
    "time": "10:00:00",
    "uri": "https://example.com/page",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
_BY_NAME: tuple[tuple[str, object], ...] = (
    (r"e?mail|correo", FORMATS["email"]),
    (r"url|link|enlace", FORMATS["uri"]),
    (r"password|contrase", "Correct-horse-1"),
    (r"(?:^|_)date|fecha|^due", FORMATS["date"]),
    (r"^(?:done|complet|is_|active|activo|hech[oa]|published|available|in_?stock)", True),
    (r"^(?:tags|items|etiquetas)$", []),
    (r"^(?:nums|numbers|values|numeros)$", [1, 2]),
    (r"^(?:num(?:ber|ero)?|número|cantidad|importe|width|height|size|days|limit)$", 3),
    (r"price|precio|amount|quantity|cantidad|count$|stock|year|rating|score|pages|_?id$|^(?:age|edad|qty|[abnxy])$", 1),
)


def guess_value(name: str) -> object:
    return next((value for pattern, value in _BY_NAME if re.search(pattern, name, re.I)), "sample")


def sound_value(field: Field, turn: int = 0) -> Any:
    """The tester's example, brought within the field's rules. Each turn gives another, where there is room."""
    choices: Any = field.limit("choices")
    if choices:
        return choices[((choices.index(field.example) if field.example in choices else 0) + turn) % len(choices)]
    if field.kind == "boolean":
        return bool(field.example) != bool(turn % 2)
    if field.kind in ("list", "object"):
        return field.example
    return _sound_text(field, turn) if field.kind == "text" else _sound_number(field, turn)


def both_sides(field: Field, rule: Rule) -> tuple[list[Any], list[Any]]:
    """The values that the rule allows, and those that it refuses, as near to its edge as they come."""
    limit: Any = rule.value
    sound = sound_value(field)
    match rule.kind:
        case "required":
            return [sound], [
                ABSENT,
                *[""] * bool(field.kind == "text" and re.search("empty|blank|vac[ií]", rule.quote)),
            ]
        case "choices":
            return limit, ["unheard-of"]
        case "minimum":
            return [limit], [limit - 1]
        case "maximum":
            return [limit], [limit + 1]
        case "above" | "below":
            return [sound], [limit]
        case "shortest" | "longest":
            padded = sound.ljust(limit + 1, "x").replace(" ", "x")
            return [padded[:limit]], [padded[: limit - 1 if rule.kind == "shortest" else limit + 1]]
        case "prefixes":
            rest = next((sound.removeprefix(prefix) for prefix in limit if sound.startswith(prefix)), sound)
            return [prefix + rest for prefix in limit], [f"x{rest}"]
        case "format":
            return [sound], ["soon" if limit == "date" else "nobody"]
    return [], ["unheard-of" if field.kind == "text" else 987654]


def variations(fields: list[Field]) -> list[dict[str, Any]]:
    """Two samples of a unit that agree on all of these most likely compute the same."""
    varied: list[dict[str, Any]] = []
    for field in fields:
        choices: Any = field.limit("choices")
        varied += [{field.name: sound_value(field, turn)} for turn in range(1, len(choices) if choices else 2)]
        varied += [] if field.required else [{field.name: ABSENT}]
        if field.kind == "number" and not field.refers:
            varied.append({field.name: round(sound_value(field) - 0.7, 2)})
    return [*varied[:8], {field.name: sound_value(field, 1) for field in fields}] if fields else []


def _sound_number(field: Field, turn: int) -> float:
    limits: Any = {kind: rule.value for kind, rule in field.rules.items()}
    low = limits.get("minimum", limits.get("above", -math.inf) + 1)
    high = limits.get("maximum", limits.get("below", math.inf) - 1)
    if low > high:
        return float(low + high) / 2
    example: Any = field.example if isinstance(field.example, int | float) else 1
    value = min(max(int(example) if field.kind == "integer" else example, low), high) + turn
    if value > high:
        value = value - 2 * turn if low == -math.inf else low + (value - low) % (int(high - low) + 1)
    return round(value, 6)


def _sound_text(field: Field, turn: int) -> str:
    limits: Any = {kind: rule.value for kind, rule in field.rules.items()}
    text = str(field.example)
    if limits.get("format") == "date" or re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return text if turn == 0 and re.fullmatch(r"\d{4}-\d\d-\d\d", text) else f"2031-03-{10 + turn % 18}"
    if limits.get("format") == "email" and "@" not in text:
        text = "ada@example.com"
    if "prefixes" in limits and not text.startswith(tuple(limits["prefixes"])):
        text = limits["prefixes"][0] + text
    text = text.ljust(limits.get("shortest", 0), "x")[: limits.get("longest")]
    if turn and "@" in text:
        return text.replace("@", f"{turn}@", 1)
    if turn and re.fullmatch(r"https?://[^/]+", text):
        return f"{text}/{turn}"
    if turn and (digits := re.search(r"\d{1,4}$", text)):
        return text[: digits.start()] + str(int(digits[0]) + turn).zfill(len(digits[0]))
    return f"{text[: limits.get('longest', len(text) + 9) - len(str(turn))]}{turn}" if turn else text
