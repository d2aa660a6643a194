"""The skeleton of a page: a program writes what every page has, and the model its markup and its behaviour."""

import posixpath
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined

from codeteam.plan import Plan, PlannedFile
from codeteam.spec import Spec
from codeteam.spec.page import Page
from codeteam.stacks.project import is_test

_TEMPLATES = Environment(loader=PackageLoader(__name__, "."), undefined=StrictUndefined, keep_trailing_newline=True)


def page_skeleton(spec: Spec, page: Page) -> tuple[Plan, dict[str, str]]:
    """With the files that need no model."""
    written = dict.fromkeys(page.styles[:1] * (not page.has_its_own_look), _render("style.css"))
    if page.kind == "react":
        *components, app = page.scripts
        suffix = posixpath.splitext(app)[1]
        main = f"src/main{suffix}"
        values = {"app": _relative(main, app), "styles": [_relative(main, it) for it in page.styles], "main": main}
        written |= {
            page.html: _render("vite.html", title=spec.main_use.title or "App", **values),
            main: _render("main.jsx", **values),
        }
        written[f"vite.config{suffix.removesuffix('x')}"] = _render("vite.config.js")
        files = [PlannedFile(path=it, purpose="one component, as its default export") for it in components]
        files.append(PlannedFile(path=app, purpose="the page, as its default export", depends_on=components))
    else:
        files = [PlannedFile(path=page.html, purpose="the markup" if page.scripts else "the whole page")]
        files += [
            PlannedFile(path=path, purpose="the behaviour", depends_on=[page.html, *page.scripts[:at]])
            for at, path in enumerate(page.scripts)
        ]
    shown = [it.path for it in files][:1]
    files += [PlannedFile(path=it, purpose="the look", depends_on=shown) for it in page.styles if it not in written]
    own = [it.path for it in files]
    taken = {posixpath.basename(path) for path in [*own, *written]}
    others = [it for it in spec.files if posixpath.basename(it) not in taken and page.kind != "served"]
    files = [*(PlannedFile(path=path) for path in written), *files]
    files += [PlannedFile(path=path, depends_on=list(page.scripts) * is_test(path)) for path in others]
    return Plan(files=files, page=own, boilerplate=list(written)), written


def tag_for(html: str, path: str) -> str:
    address = escape(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{html}")))
    return (
        f'<link rel="stylesheet" href="{address}">' if path.endswith(".css") else f'<script src="{address}"></script>'
    )


def _relative(importer: str, path: str) -> str:
    relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{importer}")).removesuffix(".tsx")
    return relative if relative.startswith("../") else f"./{relative}"


def _render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.j2").render(values)
