"""How a Python project is started."""

import ast
import posixpath
import re
import shlex

from codeteam.stacks.project import is_test
from codeteam.stacks.python.import_graph import ImportGraph, dotted
from codeteam.stacks.python.manifest import Manifest
from codeteam.stacks.python.syntax import Function, Module, root_name
from codeteam.stacks.stack import Entry

_USUAL_NAMES = ("__main__", "main", "app", "cli", "server", "run", "manage")
_LISTENS = re.compile(r"serve_forever\(|uvicorn\.run\(|run_app\(|start_server\(|\.listen\(\d*\)|waitress")
_SETS_UP = {"logging", "load_dotenv", "sys", "warnings", "random", "os"}


def find_entries(graph: ImportGraph) -> list[Entry]:
    project = graph.project
    commands = " ".join([project.spec.start, *(example.command for example in project.spec.examples)])

    def unlikeliness(entry: Entry) -> tuple[object, ...]:
        is_usual = posixpath.basename(entry.file).removesuffix(".py") in _USUAL_NAMES
        is_named = entry.file in project.spec.files
        signs = (entry.file in commands, entry.file not in graph.imported, entry.server, is_usual, is_named)
        return *(not sign for sign in signs), entry.file.count("/")

    entries = [entry for path in graph.uses if not is_test(path) and (entry := _entry(graph, path))]
    scripts = {name: graph.resolve("", it.partition(":")[0]) or "" for name, it in Manifest(project).scripts.items()}
    return sorted(entries, key=unlikeliness) + [Entry(name, it) for name, it in scripts.items() if it in graph.modules]


def _entry(graph: ImportGraph, path: str) -> Entry | None:
    spec, texts = graph.project.spec, graph.project.texts
    code = "\n".join(texts.get(file, "") for file in (path, *graph.uses[path]))
    serves = bool(_LISTENS.search(code) or ("flask" in code and re.search(r"(?:app|\))\.run\(", texts[path])))
    prefix, name = _import_name(graph, path)
    if not (serves and acts(graph.modules[path])) and (command := _server_command(graph, path, name)):
        return Entry(prefix + command + f" --port {spec.port}" * bool(spec.port), path, server=True)
    is_library = path in graph.imported and "__main__" not in graph.modules[path].loaded
    if is_library or path.endswith("__init__.py") or not acts(graph.modules[path]):
        return None
    if path.endswith("manage.py") and (spec.routes or spec.wants_server):
        return Entry(f"python {shlex.quote(path)} runserver --noreload", path, server=True)
    if graph.is_in_package(path):
        return Entry(f"{prefix}python -m {shlex.quote(name.removesuffix('.__main__'))}", path, serves)
    return Entry(f"python {shlex.quote(path)}", path, serves)


def _server_command(graph: ImportGraph, path: str, module: str) -> str | None:
    """For a file that holds an application, or else a function that makes one, but does not start it."""
    for name, node in sorted(graph.modules[path].defined.items(), key=lambda it: isinstance(it[1], Function)):
        makers: list[ast.AST] = [node] if isinstance(node, Function) else []
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            factory = root_name(node.value)
            makers = [node, *(graph.modules[file].defined[factory] for file in graph.definers(factory))]
        if framework := re.search(r"\b(FastAPI|Starlette|Flask)\(", "\n".join(map(ast.unparse, makers))):
            target = shlex.quote(f"{module}:{name}")
            if framework[1] == "Flask":
                return f"flask --app {target} run"
            return f"uvicorn {target}" + " --factory" * isinstance(node, Function)
    return None


def acts(module: Module) -> bool:
    """Whether running the file does more than define things."""
    kinds = ast.Expr | ast.If | ast.For | ast.While | ast.With | ast.Try | ast.Raise | ast.Match
    nodes = (node for statement in module.tree.body if isinstance(statement, kinds) for node in ast.walk(statement))
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return module.is_partial or any(
        root_name(it) not in _SETS_UP or re.search("std|exit", ast.unparse(it.func)) for it in calls
    )


def _import_name(graph: ImportGraph, path: str) -> tuple[str, str]:
    """What must go before a command for the module to be found, and its name."""
    if "/" in path and not graph.is_in_package(path) and not path.endswith("__init__.py"):
        return f"PYTHONPATH={shlex.quote(posixpath.dirname(path))} ", dotted(posixpath.basename(path))
    if path.startswith("src/") and path.count("/") > 1 and "src" not in graph.top_names:
        return "" if Manifest(graph.project).is_installable else "PYTHONPATH=src ", graph.full_name(path)
    return "", dotted(path)
