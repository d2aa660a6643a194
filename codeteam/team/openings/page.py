"""The files of a page. A script begins with the elements that the HTML really has."""

import json
import re
from html import escape

from codeteam.spec import Spec
from codeteam.spec.clauses import split_name
from codeteam.spec.page import Page
from codeteam.spec.page_list import find_list
from codeteam.spec.page_words import checkboxes, labels_of
from codeteam.spec.text import affirms
from codeteam.stacks.page.markup import Element, elements
from codeteam.stacks.page.skeleton import tag_for
from codeteam.team.openings.outline import Opening, Outline
from codeteam.team.openings.page_list import FRAME_IDS, list_markup, list_script

_KINDS = {
    "checkbox": "checkbox",
    "input": "input",
    "textarea": "input",
    "select": "select",
    "button": "button",
    "form": "form",
}
_OTHER_FIELDS = (
    r"select\w*|drop.?down|choos\w+|pick\w*|radio|slider|text ?area|password|desplegable|eli[jg]\w+|contraseña"
)
_HOOKS = ("useEffect", "useState")


def page_hints(spec: Spec, page: Page, path: str) -> list[str]:
    own = [tag_for(page.html, it) for it in (*page.styles, *page.scripts)]
    if path.endswith(".css"):
        return ["Style the elements and the classes that the page has."]
    if page.kind == "react":
        return ["Use only React, and import no stylesheet. Give each field a label."]
    if path == page.html and page.scripts:
        return [
            f"It holds only the markup, with no code and no styles, and loads {' and '.join(own)}.",
            "Give each field a label and an id, and give an id to each button and each place that shows something.",
        ]
    if path == page.html:
        return ["It holds its own styles and script, and loads nothing. Give each field a label."]
    hints = ["It runs in the browser, after the HTML has loaded. Use only the ids that the HTML has."]
    for record in spec.application.records if spec.application else ():
        example = {"id": 1} | {it.name: it.example if it.default is None else it.default for it in record.fields}
        hints.append(f"In the API's JSON, one {record.singular} is {json.dumps(example, ensure_ascii=False)}.")
    return hints


def _controls(spec: Spec) -> list[str]:
    """A small model forgets some. Those that are plain are written for it, and it adds the rest."""
    lines, use = [], spec.main_use
    others = " ".join(it.text.lower() for it in spec.clauses if affirms(it.text, _OTHER_FIELDS))
    plain = {
        name: it
        for name, it in use.fields.items()
        if name.lower() not in others and affirms(spec.prose, re.escape(name))
    }

    def identity(name: str) -> str:
        words = "-".join(split_name(name)) or "main"
        return f"new-{words}" if words in FRAME_IDS else words

    for name, value in plain.items():
        kind = "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", value) else "text"
        kind = 'number" step="any' if re.fullmatch(r"-?[\d.]+", value) else kind
        lines.append(f'<label>{escape(name[0].upper() + name[1:])} <input id="{identity(name)}" type="{kind}"></label>')
    lines += [
        f'<label><input id="{identity(it)}" type="checkbox"> {escape(it)}</label>' for it in checkboxes(spec.clauses)
    ]
    if plain and plain == use.fields:
        lines += [f'<button id="{identity(it)}" type="button">{escape(it)}</button>' for it in use.buttons]
    return lines


class PageOpening(Opening):
    def __init__(self, page: Page) -> None:
        self._page = page

    def opening(self, outline: Outline) -> str:
        page, path = self._page, outline.path
        if path == page.html:
            head = ['<meta charset="utf-8">', '<meta name="viewport" content="width=device-width, initial-scale=1">']
            title = escape(outline.spec.main_use.title)
            head += [f"<title>{title or 'App'}</title>", *(tag_for(path, it) for it in page.styles)]
            body = [f"<h1>{title}</h1>"] * bool(title) + _controls(outline.spec)
            body += list_markup(outline.spec)
            lines = ["<head>", *(f"  {it}" for it in head), "</head>", "<body>", *(f"  {it}" for it in body)]
            return "\n".join(["<!doctype html>", "<html>", *lines]) + "\n  <" * (
                bool(body) and not self._is_whole(outline)
            )
        if path.endswith((".jsx", ".tsx")) and not outline.imports:
            name = path.rpartition("/")[2].partition(".")[0]
            return f"import {{ {', '.join(_HOOKS)} }} from 'react';\n\n" + (
                f"export default function {name}(" if name.isidentifier() and path.endswith(".jsx") else ""
            )
        lookups = self._lookups(outline)
        declared = "".join(_declaration(name, element) for name, element in lookups.items())
        # Now and then the model is left free, as the page may not be the list that we take it for.
        return declared + (list_script(outline.spec, lookups) if outline.versions % 4 != 3 else "")

    def stop(self, outline: Outline) -> tuple[str, ...]:
        if outline.path != self._page.html or not self._page.scripts:
            return ()
        return ("<", "\n") if self._is_whole(outline) else ("<script", "</body>")

    def finish(self, outline: Outline, code: str) -> str:
        if self.stop(outline) and "</body>" not in code:
            tags = "".join(f"  {tag_for(outline.path, it)}\n" for it in self._page.scripts)
            return f"{code.rstrip().removesuffix('<').rstrip()}\n{tags}</body>\n</html>\n"
        for name, element in self._lookups(outline).items():
            rest = code.replace(_declaration(name, element), "", 1)
            if not re.search(rf"\b{name}\b", rest) or re.search(rf"^(?:const|let|var) {name}\b", rest, re.M):
                code = rest
        if code.count("useEffect") == 1:
            code = code.replace("useEffect, ", "", 1)
        return code.lstrip("\n")

    def _is_whole(self, outline: Outline) -> bool:
        """Whether the markup holds all that the description names. A model would add a second list."""
        spec, markup = outline.spec, "".join(_controls(outline.spec)).lower()
        listed = find_list(spec.main_use, spec.clauses)
        named = [*spec.main_use.fields, *(label for it in spec.clauses for label in labels_of(it.text))]
        is_wanted = bool(listed and self._page.scripts and list_markup(spec))
        return is_wanted and all(escape(it).lower() in markup or (listed and it in listed.buttons) for it in named)

    def _lookups(self, outline: Outline) -> dict[str, Element]:
        """By the name of their variable."""
        found = {}
        is_first_script = self._page.scripts[:1] == (outline.path,)
        for element in elements(outline.imports.get(self._page.html, "")) if is_first_script else ():
            if re.fullmatch(r"[A-Za-z][\w-]*", identity := element.attributes.get("id", ""), re.A):
                words = [it for it in split_name(identity) if it != "btn"] or ["main"]
                words += [
                    it
                    for it in [_KINDS.get(element.attributes.get("type", ""), _KINDS.get(element.tag, "element"))]
                    if it != words[-1]
                ]
                found[words[0] + "".join(it.capitalize() for it in words[1:])] = element
        return found


def _declaration(name: str, element: Element) -> str:
    return f"const {name} = document.getElementById('{element.attributes['id']}');\n"
