"""Which page a project shows, and what serves it."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from codeteam.spec.languages import main_language
from codeteam.stacks.node.entries import inside
from codeteam.stacks.node.package import is_configuration, packages_of
from codeteam.stacks.project import Project, is_test

_NOT_THE_PROJECT = ("dist/", "build/", "coverage/", "htmlcov/", "doc/", "docs/", "test/", "tests/", "examples/")


@dataclass(frozen=True)
class Site:
    html: str
    scripts: list[str]  # the likeliest to be at fault first
    command: str  # as a user would type it
    path: str = "/"
    program: str | None = None  # the project's own server
    is_compiled: bool = False

    @property
    def has_data(self) -> bool:
        return self.program is not None

    def served_by(self, python: Path) -> str:
        folder = posixpath.dirname(self.html) or "."
        return shlex.join([str(python), "-I", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", folder])


def find_site(project: Project, server: tuple[str, str] | None, is_program: bool) -> Site | None:
    """`server` is the file and the command of the project's own."""
    asked = project.spec.kind == "page"
    pages = [path for path in project.texts if path.endswith(".html") and not path.startswith(_NOT_THE_PROJECT)]
    pages.sort(key=lambda path: (not path.endswith("index.html"), path.count("/")))
    packages = packages_of(project)
    scripts = [path for it in packages for path in it.sources if it.is_for_browser(path)]
    scripts = [path for path in scripts if not (is_test(path) or is_configuration(path))]
    scripts.sort(key=lambda path: -len(project.texts.get(path, "")))
    for package in (it for it in packages if it.is_bundled and not it.is_sam):
        script = next((name for name in ("dev", "start") if name in package.scripts), None)
        html = next((path for path in pages if path.startswith(package.folder)), None)
        serves = script and re.search(r"serve|parcel|react-scripts", package.scripts[script])
        if html and (package.is_vite or (serves and not server)):
            command = inside(package, f"npm run {script}" if script else "npx vite")
            # Without its own API such a page would seem to be broken.
            return None if server else Site(html, scripts, command, is_compiled=True)
    if server:
        return Site(next(iter(pages), server[0]), scripts, server[1], program=server[0]) if pages or asked else None
    is_only_a_page = not (project.spec.kind or is_program) and main_language(project.paths) in ("javascript", None)
    if not pages or not (asked or (is_only_a_page and (pages[0].endswith("index.html") or len(pages) == 1))):
        return None
    folder, name = posixpath.split(pages[0])
    command = shlex.join(["python3", "-m", "http.server", "8000", *(["-d", folder] if folder else [])])
    return Site(pages[0], scripts, command, "/" if name == "index.html" else f"/{quote(name)}")
