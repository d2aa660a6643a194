"""Scenarios for a library: the functions that the description names are called."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.clauses import Clause
from codeteam.spec.values import guess_value

A_METHOD = 77
"""The exit code of a call to what is no function, but a method of some object."""

_CALL = re.compile(
    r"(?<![\w.])(?!\w+\(e?s\)|(?:require|import|print)\()([^\W\d]\w*)\(((?:\"[^\"]*\"|'[^']*'|\([^()]*\)|[^()\"'])*)\)"
)
_GIVES = re.compile(
    r"`?[;,]? *(?:// *)?(?:(?:should|must|debe) )?"
    r"(?:returns?|gives?|is|equals|devuelve|devolver|da|es|===?|=>|->|→) +`?"
    r"(\"[^\"]*\"|'[^']*'|\[.*\]|\{.*\}|-?\d+(?:\.\d+)?|[Tt]rue|[Ff]alse)`?(?=[,.;)]? *$|[,.;] | (?:and|y) | \w+\()"
)
_SESSION = re.compile(r"^[ \t]*>>> (\w+\(.*\))\n[ \t]*(?!>>>)(\S.*)", re.M)
_RAISES = re.compile(r"\b(?:raises?|throws?|lanza|error)", re.I)


def call_scenarios(prose: str, clauses: Sequence[Clause]) -> Iterator[Scenario]:
    for call, result in _SESSION.findall(prose):
        match = _CALL.fullmatch(call)
        if match and _value(f"[{match[2]}]") is not None and (value := _value(result)) is not None:
            yield Scenario(name=call, quote=f">>> {call}", checks=[Action(call=call, json=value, excused=[A_METHOD])])
    for clause in (it for it in clauses if not it.text.startswith(">>>")):
        for match in _CALL.finditer(clause.text):
            given = _GIVES.match(clause.text, match.end())
            if _value(f"[{match[2]}]") is None:  # its parameters, and no values
                names = [re.findall(r"\w+", it)[:1] for it in match[2].split(",") if "=" not in it]
                call = f"{match[1]}({', '.join(json.dumps(guess_value(it[0])) for it in names if it)})"
                yield Scenario(name=f"{call} runs", quote=clause.text, checks=[Action(call=call)], shows="guess")
            elif given and (value := _value(given[1])) is not None:
                yield Scenario(
                    name=match[0], quote=clause.text, checks=[Action(call=match[0], json=value, excused=[A_METHOD])]
                )
            elif not _RAISES.search(clause.text):
                yield Scenario(
                    name=f"{match[0]} runs", quote=clause.text, checks=[Action(call=match[0])], shows="guess"
                )


def _value(text: str) -> Any:
    """A literal of Python or JSON, else None."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return json.loads(json.dumps(parse(text)), parse_float=lambda it: round(float(it), 9))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
