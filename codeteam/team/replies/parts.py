"""A reply that gives some parts of a file. Each takes the place of its namesake, and a new one goes beside them."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from textwrap import dedent, indent

from codeteam.check import parts_of, statements_of
from codeteam.stacks.parts import Part, Statement, lines_of, split
from codeteam.team.assignment import Complaint

_ALIKE = 0.4
_WHOLE = 0.8  # of the file's parts, in a reply that gives all of it


def with_parts(
    path: str,
    source: str,
    target: Part,
    reply: str,
    *,
    replaces: bool = False,
    adds: bool = False,
    whole: str = "",
    unseen: Collection[str] = (),
) -> str:
    """`target` is the part that was asked for. With `replaces`, it goes even if the reply gives it another name.

    With `adds`, it is only the place for new code. `whole` is all of the answer, where it has several parts.
    `unseen` names what the model was not shown, so that its versions of those can only be guesses.
    """
    lines, given = lines_of(source), lines_of(dedent(reply))
    parts = parts_of(path, source)
    if len(parts) > 2 and sum(lines[it.statements[0].start] in given for it in parts) > _WHOLE * len(parts):
        return reply
    owners = {owner.name for part in parts for owner in part.owners}
    pieces = split(list(_unwrapped(statements_of(path, "\n".join(given)), owners)), given)
    # A paragraph inside a function is known by its place, not by the variables that it sets.
    near = [part for part in parts if not part.owners] + [part for part in parts if part.owners == target.owners]
    named = {it.name: it for part in [*near, target] for it in part.statements if it.is_function or not part.owners}
    named.pop("", None)
    imports = (line for part in parts for it in part.statements if it.is_import for line in lines[it.start : it.end])
    imported = set(re.findall(r"\w+", " ".join(imports)))
    own = _version_of(target, lines, pieces, given, named, replaces)
    edits: list[tuple[int, int, list[str]]] = []
    if not pieces and adds:  # a method may not parse outside its class
        edits.append(_insertion(path, given, target, lines, is_before=False))
    elif not pieces:
        edits.append((target.start, target.end, _indented(given, lines[target.start])))
    for piece in pieces:
        if piece is own:
            start = target.start if piece.start < piece.statements[0].start else target.statements[0].start
            edits.append((start, target.end, _indented(given[piece.start : piece.end], lines[target.start])))
            continue
        new: list[str] = []
        for it in (it for it in piece.statements if it.name not in unseen):
            code = given[it.start : it.end]
            if (old := named.get(it.name)) and not (it.is_import or old.is_import):
                edits.append((old.start, old.end, _indented(code, lines[old.start])))
            elif it.is_import:
                edits += _import(_indented(code, ""), parts, lines)
            elif it.is_function and (
                it.name in imported or (own and not own.is_function and not _is_called(it, whole or reply))
            ):
                continue  # a copy of what was shown for reference, or the start of another part
            elif " ".join(" ".join(code).split()) not in " ".join(source.split()):
                new += given[piece.start if it is piece.statements[0] else it.start : it.end]
        if new and not (adds or own or piece.is_function or _is_constant(new)):
            raise Complaint("it is not that part of the file; give all of the part, and nothing else")
        if new:
            edits.append(_insertion(path, new, target, lines, is_before=bool(own and piece.start < own.start)))
    end = len(lines)
    for start, stop, code in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        if stop <= end:  # else the reply gave this part twice
            lines[start:stop], end = code, start
    return "\n".join(lines)


def _unwrapped(statements: Sequence[Statement], owners: set[str]) -> Iterator[Statement]:
    """A method may come inside its class, without the others."""
    for it in statements:
        yield from _unwrapped(it.inner, owners) if it.name in owners and it.inner else [it]


def _version_of(
    target: Part, lines: list[str], pieces: list[Part], given: list[str], named: dict[str, Statement], replaces: bool
) -> Part | None:
    def likeness(piece: Part) -> float:
        return SequenceMatcher(None, target.text(lines).split(), piece.text(given).split(), autojunk=False).ratio()

    name = target.statements[0].name
    if target.is_function and (same := [it for it in pieces if it.statements[0].name == name]):
        return same[0]
    if target.is_function and not replaces:
        return None
    free = [it for it in pieces if it.is_function == target.is_function]
    best = max(
        (it for it in free if not (it.is_function and it.statements[0].name in named)), key=likeness, default=None
    )
    # Some of a paragraph's constants replace only their namesakes.
    is_some = best and all(it.name in named for it in best.statements) and len(best.statements) < len(target.statements)
    return best if best and likeness(best) >= _ALIKE and (replaces or not is_some) else None


def _insertion(
    path: str, code: list[str], target: Part, lines: list[str], is_before: bool
) -> tuple[int, int, list[str]]:
    gap = [""] * (2 if path.endswith(".py") and not target.owners else 1)
    if _is_constant(code) and (is_before or target.owners):
        first = target.owners[0].start if target.owners else target.start
        return first, first, [*_indented(code, ""), "", *gap[1:]]
    code = _indented(code, lines[target.start])
    return (target.start, target.start, code + gap) if is_before else (target.end, target.end, gap + code)


def _import(code: list[str], parts: list[Part], lines: list[str]) -> list[tuple[int, int, list[str]]]:
    """A list of several lines gains the new ones. Any other goes after the last import, or above the first code."""
    imports = [it for part in parts for it in part.statements if it.is_import]
    if same := next((it for it in imports if lines[it.start] == code[0]), None):
        return [(same.end - 1, same.end - 1, [line for line in code if line not in lines[same.start : same.end]])]
    code_parts = (part for part in parts if not part.label.startswith(('"', "'", "#!")))
    first = next(((part.owners[0] if part.owners else part).start for part in code_parts), 0)
    place = imports[-1].end if imports else first + lines[first].startswith("#!")
    return [(place, place, code if imports else [*code, ""])]


def _is_called(function: Statement, reply: str) -> bool:
    return not function.name.isidentifier() or reply.count(function.name) > 1


def _is_constant(code: list[str]) -> bool:
    return any(re.match(r"\s*(?:const )?[A-Z_]+ =", line) for line in code[:3])


def _indented(code: Sequence[str], like: str) -> list[str]:
    """Lines that stand there already are left alone, since some may be inside a string."""
    margin = like[: len(like) - len(like.lstrip())]
    text = "\n".join(code).strip("\n")
    return (text if re.match(rf"{margin}\S", text) else indent(dedent(text), margin)).split("\n")
