"""Functions that a description names for a file."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

_CALL = r"[^\W\d]\w*\([\w, ]*\)"
_COMPOUND = r"[^\W\dA-Z_]+(?:_\w+|[A-Z]\w*)"  # no ordinary word looks like this
_FUNCTION = re.compile(rf"(?<![\w./-])(?!\w+\(s\))({_CALL}|{_COMPOUND}(?![\w./-]*[./]\w)|(?<=`)[a-z]\w*(?=`))")
_DEFINES = re.compile(r"\b(?:has|holds|exports?|defines?|contains?|functions?|funci[oó]n(?:es)?|tiene|exporta|va)\b")


def functions_of(text: str, path: str, paths: Sequence[str]) -> list[str]:
    """Those between the file's name and the end of its clause, where that clause says that the file has them."""
    names = "|".join(re.escape(PurePosixPath(other).name) for other in paths)
    clause = rf"(?<!\w){re.escape(PurePosixPath(path).name)}`?((?:(?!{names}|\. |;).)*)"
    clauses = [found for found in re.findall(clause, text) if _DEFINES.search(found)]
    found = [name for clause in clauses for name in _FUNCTION.findall(clause)]
    has_calls = any("(" in name for name in found)
    says_function = any(re.search("func", clause) for clause in clauses)
    # Other names may be those of fields or parameters.
    return [name for name in dict.fromkeys(found) if "(" in name or (says_function and not has_calls)]
