"""Whether a description asks for a web page, and in which files."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from codeteam.spec.behaviour import Behaviour
from codeteam.spec.text import affirms, is_negated
from codeteam.store.workspace import is_safe_path

_FILE = re.compile(r"(?<![\w./:@*-])(?:\./)?(\w[\w./-]{0,200}\.(?:html|css))\b")
_A_PAGE = (
    r"web ?(?:pages?|site|app)|p[aá]gina web|(?:an?|single|little|small|simple|landing|html|una)[ -](?:page|p[aá]gina)"
    r"(?! (?:of|de \d|number|at a time))|in the browser|en el navegador|browser game"
)
_NOT_A_PAGE = (
    r"(?:react )?(?:module|class|helper|hook|(?<=a )library(?! (?:app|page|catalog))|script"
    r"|generator|extension|function|parser|scraper|crawler)(?!\.js)"
    r"|m[oó]dulo|clase|librer[ií]a|biblioteca|generador|funci[oó]n|scrap\w+|crawl\w*|download\w*|descarg\w+"
)
_SURELY = (
    r"index\.html|localstorage|html,? (?:and |y |\+ |& )?(?:css|js|javascript)|html/css|(?:plain|vanilla|single) html"
)
_REACT = r"(?-i:React)|react(?:\.js)? (?:app|page|component|with|con)|(?:in|en|with|con) react"
_OTHER_TOOLS = (
    r"vue|svelte|angular|next\.?js|nuxt|astro|preact|vite|webpack|parcel|create.react.app|tailwind|bootstrap|jquery"
    r"|redux|router|typescript|templates?|plantillas?|jinja2?|ejs|es ?modules?"
)
_LOOK = (
    r"colou?r(?:s|ed|es)?|dark|oscuro|theme|tema|responsive|grid|animat\w+|fonts?|layout|design|diseño|centred|centered"
    r"|styled|highlight\w*|resalt\w+|red|green|blue|grey|gray|rojo|verde|azul|gris|bold|negrita|cards?|tarjetas?"
)
_ONE_FILE = r"(?:single|one|only|just)(?: \S+){0,2} (?:file|index\.html)|un (?:solo|único) (?:archivo|fichero)|inline"


@dataclass(frozen=True)
class Page:
    kind: Literal["plain", "react", "served", "other"]  # "served" by the project's own API; "other" has no skeleton
    html: str = "index.html"
    scripts: tuple[str, ...] = ()  # in writing order
    styles: tuple[str, ...] = ()
    named: tuple[str, ...] = ()  # the HTML and CSS files that the description itself names
    has_its_own_look: bool = False

    def has(self, name: str) -> bool:
        return any(f"/{path}".endswith(f"/{name}") for path in (self.html, *self.scripts, *self.styles))


class PageUse(BaseModel):
    """What a person does at the page, as the tester reads it."""

    sentence: str = ""  # empty for the page's main use
    fields: dict[str, str] = {}
    buttons: list[str] = []
    title: str = ""


def find_page(prose: str, files: Sequence[str], language: str | None, behaviour: Behaviour) -> Page | None:
    named = [it[1] for it in _FILE.finditer(prose) if is_safe_path(it[1]) and not is_negated(prose, it.start())]
    named = list(dict.fromkeys([*(it for it in files if it.endswith((".html", ".css"))), *named]))
    named = [name for name in named if not any(other.endswith(f"/{name}") for other in named)]
    if not (kind := _kind(prose, files, language, behaviour)):
        return None
    html = next((it for it in named if it.endswith(".html")), "index.html")
    files = list(dict.fromkeys(files))
    scripts = [it for it in files if it.endswith((".js", ".jsx", ".ts", ".tsx")) and not re.search(r"config|test", it)]
    styles = [it for it in named if it.endswith(".css")]
    if kind == "react":
        suffix = ".tsx" if language == "typescript" else ".jsx"
        scripts = [_under("src", it) for it in scripts if not re.search(r"(?:^|/)(?:main|index)\.", it)]
        app = next((it for it in scripts if re.search(r"/App\.[jt]sx$", it)), f"src/App{suffix}")
        scripts, styles = [*(it for it in scripts if it != app), app], [_under("src", it) for it in styles]
        styles = styles or ["src/index.css"]
    elif kind == "served":
        folder = posixpath.dirname(html) or ("static" if language == "python" else "public")
        own = [it for it in scripts if it.startswith(f"{folder}/") or language == "python" or it == "script.js"]
        scripts, html = [_under(folder, it) for it in own or ["script.js"]], _under(folder, html)
        styles = [_under(folder, it) for it in styles or ["style.css"]]
    elif scripts or styles or not affirms(prose, _ONE_FILE):
        folder = posixpath.dirname(html)
        scripts, styles = (
            scripts or [posixpath.join(folder, "script.js")],
            styles or [posixpath.join(folder, "style.css")],
        )
    return Page(kind, html, tuple(scripts), tuple(styles), tuple(named), affirms(prose, _LOOK))


def _kind(
    prose: str, files: Sequence[str], language: str | None, behaviour: Behaviour
) -> Literal["plain", "react", "served", "other"] | None:
    is_sure, is_react = affirms(prose, _SURELY), affirms(prose, _REACT)
    tools = [tool.lower() for tool in re.findall(rf"\b(?:{_OTHER_TOOLS})\b", prose, re.I) if affirms(prose, tool)]
    if behaviour.is_command or behaviour.reads_input:
        return None
    if behaviour.serves or behaviour.names_web_framework:
        # An API's description may speak of a front end that is somebody else's, or of a page of results.
        its_page = r"(?:serves?|serving|sirve)(?: \S+){0,4} (?:page|p[aá]gina|html|front.?end)(?! (?:of|de \d|at /\w))"
        if not affirms(prose, rf"{its_page}|index\.html"):
            return None
        return "other" if is_react or set(tools) - {"typescript"} else "served"
    if language not in (None, "javascript", "typescript") or affirms(prose, r"node(?:\.?js)?|react native"):
        return None
    # What a description names first is what it asks for.
    subject = re.search(rf"\b(?:({_NOT_A_PAGE})|{_A_PAGE}|{_SURELY}|{_REACT})\b", prose, re.I)
    if not subject or subject[1] or not (is_sure or is_react or affirms(prose, _A_PAGE)):
        return None
    if is_react:
        return "other" if set(tools) - {"vite", "typescript"} else "react"
    return "other" if tools else "plain"


def _under(folder: str, path: str) -> str:
    return path if "/" in path else f"{folder}/{path}"
