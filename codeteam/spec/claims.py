"""What the program's reading of a limit implies, and whether a second reading, as a condition, agrees."""

import ast
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from codeteam.spec.application import Application
from codeteam.spec.values import both_sides

_COMPARISONS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


@dataclass
class Claim:
    quote: str
    name: str  # of the field
    allows: dict[float, bool] = field(default_factory=dict)  # values at the edges

    def is_disputed_by(self, condition: str) -> bool:
        """`condition` is Python, and true for a value that is allowed. It is read, and never run."""
        try:
            tree = ast.parse(condition.strip(), mode="eval").body
            return any(_holds(tree, value) != allowed for value, allowed in self.allows.items())
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False


def claims_of(application: Application) -> Iterator[Claim]:
    """Of the bounds, whose direction and edge are what a reading can get wrong while the scenarios agree with it."""
    fields = [it for record in application.records for it in record.fields]
    for it in [*fields, *(it for operation in application.operations for it in operation.inputs)]:
        claims: dict[str, Claim] = {}
        for rule in it.rules.values():
            if rule.quote and rule.kind in ("minimum", "maximum", "above", "below"):
                allowed, refused = both_sides(it, rule)
                claims.setdefault(rule.quote, Claim(rule.quote, it.name)).allows |= {
                    allowed[0]: True,
                    refused[0]: False,
                }
        yield from claims.values()


def _holds(node: ast.expr, value: float) -> Any:
    """Raises ValueError for anything but comparisons of the value with numbers."""
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name():
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_holds(operand, value)
        case ast.UnaryOp(ast.Not(), operand):
            return not _holds(operand, value)
        case ast.BoolOp(kind, parts):
            return (all if isinstance(kind, ast.And) else any)(_holds(part, value) for part in parts)
        case ast.Call(ast.Name("isinstance")) | ast.Compare(_, [ast.IsNot()]):
            return True
        case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
            sides = [_holds(side, value) for side in [first, *others]]
            return all(_COMPARISONS[type(sign)](*sides[at : at + 2]) for at, sign in enumerate(signs))
    raise ValueError(node)
