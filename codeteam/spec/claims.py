"""What the program's reading of each rule implies, put so that a second reader can disagree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from codeteam.spec.application import Application
from codeteam.spec.values import both_sides


@dataclass(frozen=True)
class Claim:
    quote: str
    field: str
    allowed: Any
    refused: Any


def claims_of(application: Application) -> Iterator[Claim]:
    """Of the bounds, whose direction and edge are what a reading can get wrong while the scenarios agree with it."""
    fields = [field for record in application.records for field in record.fields]
    for field in [*fields, *(field for operation in application.operations for field in operation.inputs)]:
        for rule in field.rules.values():
            if rule.quote and rule.kind in ("minimum", "maximum", "above", "below"):
                allowed, refused = both_sides(field, rule)
                yield Claim(rule.quote, field.name, allowed[0], refused[0])
