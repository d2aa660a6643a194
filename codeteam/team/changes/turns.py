"""Which part of a file the coder gets next. Given several at once, a small model edits one and copies the rest."""

from collections.abc import Collection

from codeteam.plan import PlannedFile
from codeteam.team.changes.outline import Outline, is_short, places_in


def parts_left(file: PlannedFile, source: str, done: Collection[str]) -> list[str]:
    """The labels of those that get a call each. A short file with several is edited whole."""
    labels = {it.part.label for it in places_in(file.path, source)}
    is_whole = len(file.parts) > 1 and is_short(source)
    return [] if is_whole else [it for it in file.parts if it in labels and it not in done]


def likeliest_user(file: PlannedFile, outline: Outline) -> str:
    """Of the planned parts. Where repairing those gains nothing, what they need may have to come from it."""
    planned = [it for it in outline.places if it.path == file.path and it.part.label in file.parts]
    users = [it.part.label for it in outline.users_of(planned) if it.path == file.path]
    return users[0] if users and not is_short(outline.texts[file.path]) else ""
