"""A page that keeps a list. A program writes its frame, and the model fills in a blank for each sentence."""

import json
import re

from codeteam.spec import Spec
from codeteam.spec.page_list import find_list
from codeteam.stacks.page.markup import Element
from codeteam.team.openings.outline import BLANK
from codeteam.team.prompting import render

FRAME_IDS = ("message", "summary", "items")
_FRAME = {"messageElement", "itemsElement"}


def list_markup(spec: Spec) -> list[str]:
    if not (listed := find_list(spec.main_use, spec.clauses)):
        return []
    summary = ['<p id="summary"></p>'] * bool(listed.summaries)
    return ['<p id="message" role="alert"></p>', *summary, '<ul id="items"></ul>']


def list_script(spec: Spec, elements: dict[str, Element]) -> str:
    """Empty unless the markup has the frame's elements, and a server, if there is one, lists and adds."""
    listed = find_list(spec.main_use, spec.clauses)
    buttons = [name for name, it in elements.items() if it.tag == "button"]
    fields = {name: it for name, it in elements.items() if it.tag in ("input", "select", "textarea")}
    operations = spec.application.operations if spec.application else []
    routes = {it.kind: it.path for it in reversed(operations) if it.record and not it.parameters}
    is_served = bool(spec.page and spec.page.kind == "served")
    if not (listed and buttons and fields and elements.keys() >= _FRAME):
        return ""
    if is_served and (listed.ticking or not {"list", "create"} <= routes.keys()):
        return ""
    script = render(
        "page_list",
        listed=listed,
        routes=routes if is_served else None,
        adder=buttons[0],
        other_buttons=buttons[1:],
        fields={name: _value(name, it) for name, it in fields.items()},
        cleared=[name for name, it in fields.items() if it.tag != "select" and it.attributes.get("type") != "checkbox"],
        has_summary="summaryElement" in elements,
        key=lambda name: re.sub("(?:Input|Select|Checkbox)$", "", name),
        blank=lambda stop: f"{BLANK}{stop}{BLANK}",
        comment=lambda text: " ".join(text.replace(BLANK, "").replace("`", "'").split()),
        string=lambda text: json.dumps(text, ensure_ascii=False),
    )
    return f"\n{script}"


def _value(name: str, field: Element) -> str:
    kind = field.attributes.get("type", "")
    return {"checkbox": f"{name}.checked", "number": f"Number({name}.value)"}.get(kind, f"{name}.value.trim()")
