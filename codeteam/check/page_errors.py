"""What is wrong with a page whatever was expected of it, and which line is to blame."""

import json
import posixpath
import re
from dataclasses import dataclass

from codeteam.check.answers import parsed
from codeteam.check.browser import View
from codeteam.check.context import Context
from codeteam.report import Problem
from codeteam.sandbox import Server
from codeteam.spec import find_named
from codeteam.stacks.failures import unverified
from codeteam.stacks.page.site import Site

_FRAME = re.compile(r"(http://localhost:\d+)(/[^\s?:]*)(\?[^\s:]*)?:(\d+):(\d+)")
# A development server compiles what it serves, and its source map leads back.
_ORIGINAL_LINE = """
const [url, line, column] = JSON.parse(process.argv[1]);
fetch(url).then((answer) => answer.text()).then((code) => {
  const map = JSON.parse(Buffer.from(code.split(';base64,').pop(), 'base64'));
  console.log(new (require('module').SourceMap)(map).findEntry(line - 1, column - 1).originalLine + 1);
});
"""


def needs_the_internet(view: View) -> Problem:
    return unverified("page", "The page", f"it loads {view.outside[0][:100]}, which checked code cannot reach")


@dataclass
class PageErrors:
    context: Context
    site: Site
    server: Server

    def find(self, view: View, after: str, logged: str) -> Problem | None:
        """`after` says what was done, and `logged` is the server's output."""
        if view.outside and (view.errors or view.is_blank):
            return needs_the_internet(view)
        has_failed = any(it.endswith("-> 500") for it in view.refused) or (view.missing and self.context.crash(logged))
        if has_failed and self.site.has_data:
            return self.context.failure("page", f"{after}, the server", "failed", logged, self.site.program)
        for path in view.missing:
            holder, line = self._mention(posixpath.basename(path))
            return self.blaming(holder, f"The page loads {path}, and there is no such file.", line)
        for error in view.errors:
            file, line = self._origin(error.stack)
            advice = self._advice(file) if "null" in error.message else ""
            return self.blaming(file, f"{after}, the page throws {error.message[:300].rstrip('.')}.{advice}", line)
        if view.is_frozen or view.is_blank:
            return self.blaming(None, f"{after}, the page {'is blank' if view.is_blank else 'does not answer'}.")
        return None

    def blaming(self, file: str | None, message: str, line: int | None = None) -> Problem:
        file = file or next(iter(self.site.scripts), self.site.html)
        others = [it for it in [*self.site.scripts, self.site.html] if it != file]
        return Problem(check="page", file=file, line=line, message=message, suspects=others[:4])

    def _origin(self, stack: str) -> tuple[str | None, int | None]:
        for origin, path, query, line, column in _FRAME.findall(stack):
            name, paths = path.removeprefix("/"), [*self.site.scripts, *self.context.project.texts]
            if "node_modules" in path or not (file := find_named(name, paths) if name else self.site.html):
                continue
            if not self.site.is_compiled:
                return file, int(line)
            place = json.dumps([origin + path + query, int(line), int(column)])
            found = parsed(self.server.run(["node", "-e", _ORIGINAL_LINE, place], timeout=10).stdout)
            return file, found if isinstance(found, int) else None
        return None, None

    def _mention(self, name: str) -> tuple[str, int | None]:
        texts = self.context.project.texts
        for path in [self.site.html, *self.site.scripts, *(it for it in texts if it.endswith((".css", ".html")))]:
            if name and (at := texts.get(path, "").find(name)) >= 0:
                return path, texts[path].count("\n", 0, at) + 1
        return self.site.program or self.site.html, None

    def _advice(self, file: str | None) -> str:
        """The usual null is an element that the HTML does not have."""
        texts = self.context.project.texts
        code = "\n".join(texts.get(it, "") for it in [self.site.html, *self.site.scripts])
        wanted = re.findall(r"""(?:getElementById\(['"]|querySelector\(['"]#)([\w-]+)['"]""", texts.get(file or "", ""))
        absent = [it for it in wanted if not re.search(rf"""\bid *= *\\?["']?{it}\b""", code)]
        return f" {self.site.html} has no element with the id {absent[0]}." if absent else ""
