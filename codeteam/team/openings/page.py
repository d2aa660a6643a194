"""The files of a page. A script begins with the elements that the HTML really has."""

import re
from html import escape

from codeteam.spec.clauses import split_name
from codeteam.spec.page import Page
from codeteam.stacks.page.markup import elements
from codeteam.stacks.page.skeleton import tag_for
from codeteam.team.openings.outline import Opening, Outline

_KINDS = {"input": "input", "textarea": "input", "select": "select", "button": "button", "form": "form"}
_HOOKS = ("useEffect", "useState")


def page_hints(page: Page, path: str) -> list[str]:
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
    return ["It runs in the browser, after the HTML has loaded. Use only the ids that the HTML has."]


class PageOpening(Opening):
    def __init__(self, page: Page) -> None:
        self._page = page

    def opening(self, outline: Outline) -> str:
        page, path = self._page, outline.path
        if path == page.html:
            head = ['<meta charset="utf-8">', '<meta name="viewport" content="width=device-width, initial-scale=1">']
            head += [f"<title>{escape(page.title)}</title>", *(tag_for(path, it) for it in page.styles)]
            return "\n".join(["<!doctype html>", "<html>", "<head>", *(f"  {it}" for it in head), "</head>", "<body>"])
        if path.endswith((".jsx", ".tsx")) and not outline.imports:
            name = path.rpartition("/")[2].partition(".")[0]
            return f"import {{ {', '.join(_HOOKS)} }} from 'react';\n\n" + (
                f"export default function {name}(" if name.isidentifier() and path.endswith(".jsx") else ""
            )
        return "".join(self._lookups(outline).values())

    def stop(self, outline: Outline) -> tuple[str, ...]:
        return ("<script", "</body>") if outline.path == self._page.html and self._page.scripts else ()

    def finish(self, outline: Outline, code: str) -> str:
        if self.stop(outline) and "</body>" not in code:
            tags = "".join(f"  {tag_for(outline.path, it)}\n" for it in self._page.scripts)
            return f"{code.rstrip()}\n{tags}</body>\n</html>\n"
        for name, line in self._lookups(outline).items():
            rest = code.replace(line, "", 1)
            if not re.search(rf"\b{name}\b", rest) or re.search(rf"^(?:const|let|var) {name}\b", rest, re.M):
                code = rest
        if code.count("useEffect") == 1:
            code = code.replace("useEffect, ", "", 1)
        return code.lstrip("\n")

    def _lookups(self, outline: Outline) -> dict[str, str]:
        lines = {}
        is_first_script = self._page.scripts[:1] == (outline.path,)
        for element in elements(outline.imports.get(self._page.html, "")) if is_first_script else ():
            if re.fullmatch(r"[A-Za-z][\w-]*", identity := element.attributes.get("id", ""), re.A):
                words = [it for it in split_name(identity) if it != "btn"] or ["main"]
                words += [it for it in [_KINDS.get(element.tag, "element")] if it != words[-1]]
                name = words[0] + "".join(it.capitalize() for it in words[1:])
                lines[name] = f"const {name} = document.getElementById('{identity}');\n"
        return lines
