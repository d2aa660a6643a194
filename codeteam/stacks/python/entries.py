"""How a Python project is started."""

import ast
import posixpath
import re
import shlex
from collections.abc import Iterator

from codeteam.spec import find_named
from codeteam.stacks.project import is_test
from codeteam.stacks.python.layout import Layout, dotted
from codeteam.stacks.python.reading import Function, Module, root_name
from codeteam.stacks.python.requirements import console_scripts, is_installable
from codeteam.stacks.stack import Entry

_USUAL_NAMES = ("__main__", "main", "app", "cli", "server", "run", "manage")
_LISTENS = re.compile(r"serve_forever\(|uvicorn\.run\(|run_app\(|start_server\(|\.listen\(\d*\)|waitress")
_SETS_UP = {"logging", "load_dotenv", "sys", "warnings", "random", "os"}
_FRAMEWORKS = ("FastAPI", "Starlette", "Flask")


def find_entries(layout: Layout) -> list[Entry]:
    project = layout.project
    named = {find_named(name, project.paths) for name in project.spec.files}
    commands = " ".join(example.command for example in project.spec.examples)
    entries = [*_servers(layout), *_scripts(layout)]

    def unlikeliness(entry: Entry) -> tuple[object, ...]:
        stem = posixpath.basename(entry.file).removesuffix(".py")
        return (
            entry.file not in commands,
            entry.file in layout.imported,
            not entry.server,
            stem not in _USUAL_NAMES,
            entry.file not in named,
            entry.file.count("/"),
        )

    declared = [
        Entry(name, file)
        for name, target in console_scripts(project).items()
        if (file := layout.resolve("", target.partition(":")[0])) in layout.modules and file
    ]
    return [*sorted(entries, key=unlikeliness), *declared]


def uncalled_main(layout: Layout, path: str) -> Function | None:
    """A `main` that nothing runs, in a file that does nothing else when it is started."""
    module = layout.modules[path]
    main = module.defined.get("main")
    if not isinstance(main, Function) or "main" in module.loaded or is_test(path) or path in layout.imported:
        return None
    is_declared = any(target.endswith(":main") for target in console_scripts(layout.project).values())
    is_handler = any(path.startswith("template.y") for path in layout.project.expected)
    is_awaited = any(path in file.depends_on for file in layout.project.plan.files if not is_test(file.path))
    is_route = any(isinstance(it, ast.Call) and root_name(it) != "click" for it in main.decorator_list)
    return None if is_declared or is_handler or is_awaited or is_route or _acts(module) else main


def _scripts(layout: Layout) -> Iterator[Entry]:
    for path in layout.graph:
        module = layout.modules[path]
        if is_test(path) or path.endswith("__init__.py") or not _acts(module):
            continue
        if path not in layout.imported or module.main_guard:
            code = "\n".join(layout.project.texts.get(file, "") for file in (path, *layout.graph[path]))
            runs_flask = "flask" in code and re.search(r"(?:app|\))\.run\(", layout.project.texts[path])
            if path.endswith("manage.py") and layout.project.spec.endpoints:
                yield Entry(f"python {shlex.quote(path)} runserver --noreload", path, server=True)
            elif runs_flask or _LISTENS.search(code) or not _application(layout, path):
                yield Entry(_command(layout, path), path, server=bool(runs_flask or _LISTENS.search(code)))


def _servers(layout: Layout) -> Iterator[Entry]:
    """Applications that do not start themselves."""
    port = f" --port {layout.project.spec.port}" if layout.project.spec.port else ""
    for path in layout.graph:
        found = None if is_test(path) else _application(layout, path)
        if not found or re.search(r"(?:app|uvicorn|\))\.run\(", layout.project.texts[path]):
            continue
        framework, name, is_factory = found
        prefix, module = _import_name(layout, path)
        if framework == "Flask":
            yield Entry(f"{prefix}flask --app {shlex.quote(f'{module}:{name}')} run{port}", path, server=True)
        else:
            command = f"{prefix}uvicorn {shlex.quote(f'{module}:{name}')}{' --factory' * is_factory}{port}"
            yield Entry(command, path, server=True)


def _application(layout: Layout, path: str) -> tuple[str, str, bool] | None:
    """The framework, the name of the application, and whether that is a function that makes it."""
    module = layout.modules[path]
    factory = None
    for name, node in module.defined.items():
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            makers = [module.defined.get(maker := root_name(node.value))]
            makers += [layout.modules[file].defined[maker] for file in layout.definers.get(maker, [])]
            functions = [it for it in makers if isinstance(it, Function)]
            if framework := next(filter(None, map(_framework, [node, *functions])), None):
                return framework, name, False
        elif isinstance(node, Function) and not factory and (framework := _framework(node)):
            factory = framework, name, True
    return factory


def _framework(node: ast.AST) -> str | None:
    called = (ast.unparse(it.func).rpartition(".")[2] for it in ast.walk(node) if isinstance(it, ast.Call))
    return next((name for name in called if name in _FRAMEWORKS), None)


def _acts(module: Module) -> bool:
    """Whether running the file does more than define things."""
    for statement in module.tree.body:
        is_block = isinstance(statement, ast.Expr | ast.If | ast.For | ast.While | ast.With | ast.Try | ast.Raise)
        for node in ast.walk(statement) if is_block else ():
            if isinstance(node, ast.Call) and (
                root_name(node) not in _SETS_UP or re.search("std|exit", ast.unparse(node.func))
            ):
                return True
    return False


def _import_name(layout: Layout, path: str) -> tuple[str, str]:
    """What must go before a command for the module to be found, and its name."""
    if "/" in path and not layout.is_package(path) and not path.endswith("__init__.py"):
        return f"PYTHONPATH={shlex.quote(posixpath.dirname(path))} ", dotted(posixpath.basename(path))
    if path.startswith("src/") and path.count("/") > 1 and not layout.is_imported_from_top("src"):
        return "" if is_installable(layout.project) else "PYTHONPATH=src ", dotted(path.removeprefix("src/"))
    return "", dotted(path)


def _command(layout: Layout, path: str) -> str:
    if not layout.is_package(path):
        return f"python {shlex.quote(path)}"
    prefix, module = _import_name(layout, path)
    return f"{prefix}python -m {shlex.quote(module.removesuffix('.__main__'))}"
