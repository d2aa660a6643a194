"""HTML. Its scripts are the Node stack's to read, and `check/pages.py` loads it."""

import posixpath
import re

from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.node.mends.constants import mend_constants
from codeteam.stacks.node.package import Package
from codeteam.stacks.page.skeleton import tag_for
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.stack import Stack


class PageStack(Stack):
    name = "page"
    suffixes = (".html",)

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        """A script may reach any element, so it has to see them all."""
        body = re.split(r"<body\b[^>]*>", source, maxsplit=1, flags=re.I)[-1]
        body = re.sub(r"(?is)<(script|style)\b.*?</\1>|</body>.*", "", body)
        return "\n".join(line.strip() for line in body.splitlines() if line.strip())[:4000]

    def lint(self, project: Project) -> list[Problem]:
        html, unloaded = _unloaded(project)
        message = "The page never loads {}, so that file has no effect."
        return [Problem(check="unused", file=html, message=message.format(path)) for path in unloaded]

    def mend(self, mending: Mending) -> None:
        html, unloaded = _unloaded(mending.project)
        if not html or html not in mending.project.plan.page:
            return
        mend_constants(mending, Package(mending.project))
        if "charset" not in (text := mending.project.texts[html]) and "<head>" in text:
            mending.write(html, text.replace("<head>", '<head>\n  <meta charset="utf-8">', 1), "Declared its encoding")
        for path in unloaded:
            text, end = mending.project.texts[html], "</head>" if path.endswith(".css") else "</body>"
            before, _, after = text.rpartition(end) if end in text else (text, "", None)
            rest = "" if after is None else end + after
            mending.write(html, f"{before}  {tag_for(html, path)}\n{rest}", f"Made it load {path}")


def _unloaded(project: Project) -> tuple[str | None, list[str]]:
    """The page, and its own scripts and styles that no file names."""
    page = project.spec.page
    if not page or page.kind == "react" or not (html := find_named(page.html, list(project.texts))):
        return None, []
    own = [path for name in (*page.scripts, *page.styles) if (path := find_named(name, project.paths))]
    code = project.sources(".html", ".js", ".mjs", ".css")
    named = (path for path in own if any(posixpath.basename(path) in code[it] for it in code if it != path))
    return html, sorted(set(own).difference(named))


STACK = PageStack
