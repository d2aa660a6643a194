"""HTML. Its scripts are the Node stack's to read, and `check/pages.py` loads it."""

import posixpath
import re
from html import escape

from codeteam.report import Problem
from codeteam.stacks.node.mends.constants import mend_constants
from codeteam.stacks.node.package import Package, is_configuration
from codeteam.stacks.project import Mending, Project, is_test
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
        if not html or not mending.scaffold:
            return
        mend_constants(mending, Package(mending.project))
        if "charset" not in (text := mending.project.texts[html]) and "<head>" in text:
            mending.write(html, text.replace("<head>", '<head>\n  <meta charset="utf-8">', 1), "Declared its encoding")
        for path in unloaded:
            text, end = mending.project.texts[html], "</head>" if path.endswith(".css") else "</body>"
            before, _, after = text.rpartition(end) if end in text else (text, "", None)
            rest = "" if after is None else end + after
            mending.write(html, f"{before}  {_tag_for(html, path)}\n{rest}", f"Made it load {path}")


def _unloaded(project: Project) -> tuple[str | None, list[str]]:
    """A planned page that no bundler builds, and the planned scripts and styles that no file names."""
    package, planned = Package(project), [path for path in project.plan.paths if path in project.texts]
    pages = [path for path in planned if path.endswith(".html")]
    if len(pages) != 1 or package.is_bundled or not (project.spec.kind == "page" or pages[0].endswith("index.html")):
        return None, []
    own = [path for path in planned if path.endswith(".css") or (path.endswith(".js") and package.is_for_browser(path))]
    own = [path for path in own if not is_test(path) and not is_configuration(path)]
    code = project.sources(".html", ".js", ".mjs", ".css")
    named = {path for path in own if any(posixpath.basename(path) in code[it] for it in code if it != path)}
    return pages[0], [path for path in own if path not in named]


def _tag_for(html: str, path: str) -> str:
    """Flask keeps pages in templates/, and serves the other files from /static/."""
    is_template = "templates" in html.split("/") and "static/" in path
    relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{html}"))
    address = escape(f"/{path[path.index('static/') :]}" if is_template else relative)
    return (
        f'<link rel="stylesheet" href="{address}">' if path.endswith(".css") else f'<script src="{address}"></script>'
    )


STACK = PageStack
