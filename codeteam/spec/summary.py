"""An application in a few lines, for the user to check before any code is written."""

import json
from collections.abc import Iterator

from codeteam.spec.application import Application, Field


def summarise(application: Application) -> Iterator[str]:
    place = application.storage_file or "memory"
    for record in application.records:
        yield f"{record.name}, kept in {place}"
        yield from (f"  {_field(field)}" for field in record.fields)
    for operation in application.operations:
        facts = [operation.kind, *([str(operation.success)] if operation.method else [])]
        facts += [f"filtered by {name}" for name in operation.filters]
        if order := operation.order:
            facts.append(f"ordered by {order.field}{', descending' * order.descending}")
        facts += [
            f"counts {it.field}" if it.counts else f"sets {it.field} to {_shown(it.value)}" for it in operation.effects
        ]
        yield f"{operation.name or 'the program'}: {', '.join(facts)}"
        yield from (f"  {_field(field)}" for field in operation.inputs)
        yield from (f"  left to the coder: {sentence}" for sentence in operation.unread)


def _field(field: Field) -> str:
    facts = [field.kind, {"given": "required" if field.required else "optional"}.get(field.source, "set by the server")]
    facts += [f"default {_shown(field.default)}"] if field.default is not None else []
    rules = [rule for rule in field.rules.values() if rule.kind != "required"]
    facts += [rule.kind if rule.value is None else f"{rule.kind} {_shown(rule.value)}" for rule in rules]
    return f"{field.flag or field.name}: {', '.join(facts)}"


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
