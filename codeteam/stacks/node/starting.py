"""Which files use which, and how a project is started."""

import posixpath
import re
import shlex

from codeteam.spec import find_named
from codeteam.stacks.node.layout import Layout, is_configuration, stem, table
from codeteam.stacks.node.syntax import TYPESCRIPT, parse, parts, text
from codeteam.stacks.project import is_test
from codeteam.stacks.stack import Entry

_USUAL_NAMES = ("server", "cli", "main", "index", "app")
_RUN_FILE = re.compile(
    r"\b(?:node|nodemon|tsx|ts-node(?:-dev)?)(?: +(?:watch|(?:-r|--import|--require|--loader) \S+|-\S+))*"
)
_LOADS_BY_NAME = re.compile(r"\b(?:require|import)\( *(?:[^'\"\s)]|['\"][^'\"\n]*['\"] *\+)")


def uses(layout: Layout) -> dict[str, set[str]]:
    graph = {}
    for path, module in layout.modules.items():
        if not is_configuration(path) and not layout.is_for_browser(module.path):
            targets = {layout.resolve(path, item) for item in module.imports if module.is_used(item)}
            graph[path] = {target for target in targets if target}
            if _LOADS_BY_NAME.search(module.source):  # a computed path may lead to any of them
                graph[path] |= {other for other in layout.modules if not is_test(other) and other != path}
    return graph


def reached(graph: dict[str, set[str]], start: str) -> list[str]:
    """The nearest first."""
    found = {start: None}
    pending = [start]
    for path in pending:
        fresh = sorted(graph.get(path, set()) - found.keys())
        found |= dict.fromkeys(fresh)
        pending += fresh
    return list(found)


def run_files(command: str) -> list[str]:
    """The paths that a command line hands to Node."""
    found = (re.match(r" +([\w./-]+)", command[match.end() :]) for match in _RUN_FILE.finditer(command))
    return [match[1] for match in found if match and "node_modules" not in match[1]]


def main_file(layout: Layout) -> str | None:
    """The program, as the sources and the description tell it; None for a library."""
    spec = layout.project.spec
    shown = (layout.source_of(name) for example in spec.examples for name in run_files(example.command))
    if found := next((path for path in shown if path and not is_test(path)), None):
        return found
    if layout.is_sam:
        return None
    graph = uses(layout)
    imported = {target for path, targets in graph.items() if not is_test(path) for target in targets}
    candidates = [path for path in layout.sources if not is_test(path) and not is_configuration(path)]
    candidates = [path for path in candidates if (path in graph and _acts(layout, path)) or path not in layout.modules]

    def rank(path: str) -> tuple[bool, bool, int, int]:
        name = posixpath.basename(stem(path))
        usual = _USUAL_NAMES.index(name) if name in _USUAL_NAMES else len(_USUAL_NAMES)
        return not is_server(layout, path, graph), path in imported, usual, path.count("/")

    return min(candidates, key=rank, default=None)


def _acts(layout: Layout, path: str) -> bool:
    """Whether loading the file is meant to do something."""
    module = layout.modules[path]
    if module.listens or module.source.startswith("#!") or "argv" in module.members.get("process", []):
        return True
    if re.search(r"require\.main|import\.meta\.(?:main|filename)", module.source):
        return True
    if not module.exports and not module.exports_more:
        return True
    statements = (text(statement) for statement in parts(parse(path, module.source)))
    return any(re.match(r"(?:await |void )?(?:main|run|start\w*|console\.log)\(", code) for code in statements)


def is_server(layout: Layout, path: str, graph: dict[str, set[str]]) -> bool:
    modules = (layout.modules[other] for other in reached(graph, path) if other in layout.modules)
    return any(module.listens or "@hono/node-server" in module.source for module in modules)


def compiled_path(layout: Layout, path: str) -> str:
    """Where tsc puts what it makes of a source."""
    if not path.endswith(TYPESCRIPT):
        return path
    compiled = [source for source in layout.sources if source.endswith(TYPESCRIPT) and not is_configuration(source)]
    common = posixpath.commonpath([posixpath.dirname(source) for source in compiled if not is_test(source)] or [""])
    if output := layout.options.get("outDir"):
        root = posixpath.normpath(f"/{layout.options.get('rootDir', common)}")
        path = posixpath.normpath(posixpath.join(str(output), posixpath.relpath(f"/{path}", root)))
    return re.sub(r"tsx?$", "js", path)


def declared_programs(layout: Layout) -> list[str]:
    programs = [layout.manifest["bin"]] if isinstance(layout.manifest.get("bin"), str) else []
    return [str(path) for path in (*programs, *table(layout.manifest, "bin").values())]


def entries(layout: Layout) -> list[Entry]:
    graph = uses(layout)
    main = main_file(layout)
    if start := layout.scripts.get("start"):
        file = next(filter(None, map(layout.source_of, run_files(start))), main)
        if file:
            return [Entry("npm start", file, is_server(layout, file, graph))]
    file = next(filter(None, map(layout.source_of, declared_programs(layout))), main)
    if not file or file not in layout.modules:
        return []
    runner = next((name for name in ("tsx", "ts-node") if name in layout.packages), None)
    if file.endswith(TYPESCRIPT) and runner:
        command = f"npx {runner} {shlex.quote(file)}"
    else:
        command = f"node {shlex.quote(compiled_path(layout, file))}"
    return [Entry(command, file, is_server(layout, file, graph))]


def roots(layout: Layout) -> list[str]:
    """What package.json points at; and in a library, the index, or else every file that exports something."""
    named = [*declared_programs(layout), str(layout.manifest.get("main", ""))]
    named += re.findall(r"[\w./-]+\.[cm]?[jt]s\b", f"{layout.scripts} {layout.manifest.get('exports', '')}")
    named += [name for example in layout.project.spec.examples for name in re.findall(r"[\w./-]+", example.command)]
    found = [path for name in named if name and (path := layout.source_of(name))]
    if not layout.is_sam and not entries(layout):
        index = find_named("index.ts", layout.sources) or find_named("index.js", layout.sources)
        found += [index] if index else [path for path, module in layout.modules.items() if module.exports]
    return found
