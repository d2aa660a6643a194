"""A tester may leave a blank, such as <tool_id>, for the id of a record that one of its earlier steps has made."""

import re

from codeteam.scenario import Action

_BLANK = re.compile(r"(?:[<:]|\{\{?)(\w+)(?:>|\}\}?)?")


def with_ids(step: Action, before: list[Action]) -> Action:
    """The step that made the record, in `before`, is changed to keep its id."""

    def filled(value: object, collection: str) -> object:
        blank = _BLANK.fullmatch(value) if isinstance(value, str) else None
        makers = [at for at, it in enumerate(before) if _makes(it, collection)]
        if not (blank and makers and collection) or any(blank[1] in it.keep for it in before):
            return value
        maker, name = before[makers[-1]], f"id{makers[-1] + 1}"
        if 404 in step.statuses and name not in maker.keep:  # it may stand for a record that never was
            return value
        before[makers[-1]] = maker.model_copy(update={"keep": maker.keep | {name: "id|_id"}})
        return f"{{{{{name}}}}}"

    words = step.request.split("/")
    request = "/".join(str(filled(word, previous)) for previous, word in zip(["", *words], words, strict=False))
    step = step.model_copy(update={"request": request}) if step.request else step
    if not isinstance(step.send, dict):
        return step
    # The field tool_id or toolId refers to a record in /tools.
    send = {key: filled(it, re.sub(r"^(?:(\w+)(?:_id|Id)|.*)$", r"\1", key)) for key, it in step.send.items()}
    return step.model_copy(update={"send": send})


def _makes(step: Action, collection: str) -> bool:
    is_its = step.request.rpartition("/")[2].casefold().startswith(collection.casefold())
    return is_its and step.request.startswith("POST ") and min(step.statuses) < 400
