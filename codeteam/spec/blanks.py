"""A tester may leave a blank, such as <tool_id>, for the id of a record that one of its earlier steps has made."""

import re

from codeteam.scenario import Action

_ID = "id|_id"
_BLANK = re.compile(r"(?:[<:]|\{\{?)(\w+)(?:>|\}\}?)?")


def with_ids(step: Action, before: list[Action]) -> Action:
    """The step that made the record, in `before`, is changed to keep its id."""

    def filled(value: object, collection: str) -> object:
        blank = _BLANK.fullmatch(value) if isinstance(value, str) else None
        makers = [at for at, it in enumerate(before) if _makes(it, collection)]
        if not (blank and makers and collection) or any(blank[1] in it.keep for it in before):
            return value
        if 404 in step.statuses and _ID not in before[makers[-1]].keep.values():
            return value  # it may stand for a record that never was
        return kept_id(before, makers[-1])

    words = step.request.split("/")
    request = "/".join(str(filled(word, previous)) for previous, word in zip(["", *words], words, strict=False))
    step = step.model_copy(update={"request": request}) if step.request else step
    if not isinstance(step.send, dict):
        return step
    # The field tool_id or toolId refers to a record in /tools.
    send = {key: filled(it, re.sub(r"^(?:(\w+)(?:_id|Id)|.*)$", r"\1", key)) for key, it in step.send.items()}
    return step.model_copy(update={"send": send})


def kept_id(steps: list[Action], at: int) -> str:
    """Makes that step keep the id in its answer, and gives the variable that holds it."""
    name = f"id{at + 1}"
    steps[at] = steps[at].model_copy(update={"keep": steps[at].keep | {name: _ID}})
    return f"{{{{{name}}}}}"


def stores(step: Action) -> bool:
    return step.request.startswith(("POST ", "PUT ")) and min(step.statuses) < 400


def _makes(step: Action, collection: str) -> bool:
    is_its = step.request.rpartition("/")[2].casefold().startswith(collection.casefold())
    return is_its and step.request.startswith("POST ") and stores(step)
