"""Mends of Python code: imports that are wrong, hidden, missing or unused, and a main() that nothing calls."""

import ast
import importlib
import re
import sys

from codeteam.stacks.project import Mending, is_test
from codeteam.stacks.python import ruff
from codeteam.stacks.python.catalogue import HOMES, PACKAGES, STANDARD_MODULES
from codeteam.stacks.python.copies import without_copies
from codeteam.stacks.python.entries import acts
from codeteam.stacks.python.import_graph import ImportGraph, dotted
from codeteam.stacks.python.syntax import Definition, Function, Import, Module, parse, root_name

_Change = tuple[str, str] | None  # the new text, and what was done


def mend_sources(mending: Mending) -> None:
    # A copy or an unused import does no harm, so it stays in a project that is not ours.
    tidying = [without_copies, _unused_imports] * mending.scaffold
    for mend in (_import_paths, _imported_names, _missing_imports, *tidying, _call_main):
        graph = ImportGraph(mending.project)
        for path, text in mending.sources(".py").items():
            is_whole = path in graph.modules and not graph.modules[path].is_partial
            change = mend(graph, path, text.replace("\r\n", "\n")) if is_whole else None
            if change and parse(change[0]):
                mending.write(path, change[0].replace("\n", "\r\n" if "\r\n" in text else "\n"), change[1])


def _import_paths(graph: ImportGraph, path: str, text: str) -> _Change:
    lines, notes = text.split("\n"), []
    for node, it in {it.node: it for it in graph.modules[path].imports if not it.optional}.items():
        if new := _right_opening(graph, path, it):
            old = rf"from +{re.escape(it.module)} *import\b|import +{re.escape(it.module)}\b(?!\.)"
            lines[node.lineno - 1] = re.sub(old, new, lines[node.lineno - 1], count=1)
            notes.append(it.module)
    return ("\n".join(lines), f"Corrected the path in the import of {', '.join(notes)}") if notes else None


def _right_opening(graph: ImportGraph, path: str, it: Import) -> str | None:
    """Of an import statement, where exactly one module can be meant."""
    name, target = it.module.lstrip("."), graph.resolve(path, it.module)
    if (not it.name and len(it.node.names) > 1) or it.top in sys.stdlib_module_names:
        return None
    if ("/" not in path or path in graph.launched) and target is not None and it.module == f".{name}":
        return f"from {name} import" if name else "import"  # a script belongs to no package
    if target is None:
        if it.top in PACKAGES or "sys.path" in graph.project.texts[path]:
            return None
        matches = _files_named(graph, name.rpartition(".")[2], path)
        if "." in it.module and not graph.is_local(path, it):  # someone's vendor.utils may not be our utils.py
            matches = [file for file in matches if file in graph.modules and not graph.lacks(file, it.name or "")]
        elif not matches and _may_be_made_up(graph, name) and (file := _only_home(graph, path, it)):
            right = graph.name_from(path, file)
            return f"from {right} import" if it.name else _module_import(right) + f" as {name}" * (it.bound == name)
    elif it.name and all(graph.lacks(target, alias.name) for alias in it.node.names):
        matches = list(set.intersection(*(set(_homes(graph, alias.name, path)) for alias in it.node.names)))
    else:  # under `python -m`, a sibling is not found by its bare name
        is_launched = "/" in path and path.removeprefix("src/").partition("/")[0] in graph.launched
        matches = [target] if is_launched and it.top and dotted(target).removeprefix("src.") != name else []
    if len(matches) != 1 or (right := graph.name_from(path, matches[0])) == it.module:
        return None
    if it.name:
        return f"from {right} import"
    return _module_import(right) if "." not in it.module or it.node.names[0].asname else None


def _may_be_made_up(graph: ImportGraph, name: str) -> bool:
    """Only a coder's module is taken for a slip, such as a starter's name for it. A user's may be a package."""
    return bool(graph.project.plan.files) and name not in graph.project.spec.packages


def _only_home(graph: ImportGraph, path: str, it: Import) -> str | None:
    """The one file that has all that is used of this import."""
    names = {alias.name for alias in it.node.names} if it.name else _members(graph.modules[path], it.bound)
    homes = set.intersection(*(set(_homes(graph, name, path)) for name in names)) if names else set()
    return homes.pop() if len(homes) == 1 else None


def _members(module: Module, name: str) -> set[str]:
    return {it.attr for it in module.nodes if isinstance(it, ast.Attribute) and getattr(it.value, "id", "") == name}


def _files_named(graph: ImportGraph, stem: str, importer: str) -> list[str]:
    return [file for file in graph.files - {importer} if dotted(file).rpartition(".")[2] == stem]


def _homes(graph: ImportGraph, name: str, importer: str) -> list[str]:
    """The files from which a name can be imported without a cycle."""
    return [file for file in graph.definers(name) if file != importer and importer not in graph.uses.get(file, ())]


def _module_import(module: str) -> str:
    package, dot, name = module.rpartition(".")
    return f"from {package if package.strip('.') else package + dot} import {name}" if dot else f"import {name}"


def _imported_names(graph: ImportGraph, path: str, text: str) -> _Change:
    """Drops one that is not there, and renames one that a route hides, where the route would call itself for ever."""
    module, notes, mark = graph.modules[path], [], "\ufeff" * text.startswith("\ufeff")
    lines = text.removeprefix(mark).encode(errors="surrogateescape").split(b"\n")  # columns count bytes
    own = {it.name: it for it in module.tree.body if isinstance(it, Function)}
    statements: dict[ast.Import | ast.ImportFrom, list[ast.alias]] = {}
    edits: list[tuple[ast.expr | ast.stmt, str]] = []
    for it in (it for it in module.imports if it.name and it.node in module.tree.body):
        target, function = graph.resolve(path, it.module), own.get(it.bound)
        calls = [call.func for call in ast.walk(function) if isinstance(call, ast.Call)] if function else []
        calls = [name for name in calls if getattr(name, "id", "") == it.bound]
        alias = next(alias for alias in it.node.names if (alias.asname or alias.name) == it.bound)
        if target is None:  # the next mend finds its home
            is_absent = not alias.asname and _home_of(alias.name).startswith(f"{it.module}.")
        else:
            is_absent = graph.lacks(target, alias.name) and not (calls if function else it.bound in module.loaded)
        if is_absent:
            statements.setdefault(it.node, [*it.node.names]).remove(alias)
        elif target and calls and function and function.decorator_list and not graph.lacks(target, alias.name):
            renamed = ast.alias(alias.name, f"{dotted(target).rpartition('.')[2]}_{alias.name}")
            statements.setdefault(it.node, [*it.node.names]).remove(alias)
            statements[it.node].append(renamed)
            edits += [(name, str(renamed.asname)) for name in calls]
        else:
            continue
        notes.append(alias.name)
    for node, names in statements.items():
        opening = ast.unparse(node).partition(" import ")[0]
        edits.append((node, f"{opening} import {', '.join(map(ast.unparse, names))}" * bool(names)))
    for place, new in sorted(edits, key=lambda it: (-it[0].lineno, -it[0].col_offset)):
        first, last = place.lineno - 1, (place.end_lineno or place.lineno) - 1
        line = lines[first][: place.col_offset] + new.encode() + lines[last][place.end_col_offset :]
        lines[first : last + 1] = [line] * bool(line)
    mended = mark + b"\n".join(lines).decode(errors="surrogateescape")
    return (mended, f"Corrected the import of {', '.join(notes)}") if notes else None


def _home_of(name: str) -> str:
    return next((module for module, names in HOMES.items() if name in names.split()), "")


def _missing_imports(graph: ImportGraph, path: str, text: str) -> _Change:
    """They go after the opening imports, the docstring, or the opening comments."""
    names = dict.fromkeys(
        it.message.split("`")[1] for it in ruff.findings(text, ruff.UNDEFINED) if it.rule == ruff.UNDEFINED
    )
    if not (found := {name: statement for name in names if (statement := _import_for(graph, path, name))}):
        return None
    mark, tree = "\ufeff" * text.startswith("\ufeff"), graph.modules[path].tree
    lines = text.removeprefix(mark).split("\n")
    position = next((index for index, line in enumerate(lines) if not re.match(r"#!|#.*coding[:=]", line)), 0)
    for index, node in enumerate(tree.body):
        if not (isinstance(node, ast.Import | ast.ImportFrom) or (index == 0 and ast.get_docstring(tree))):
            break
        position = node.end_lineno or position
    lines[position:position] = [*found.values(), *[""] * (position == 0)]
    return mark + "\n".join(lines), f"Imported {', '.join(found)}"


def _import_for(graph: ImportGraph, path: str, name: str) -> str | None:
    module, project = graph.modules[path], graph.project
    stored = (it.id for it in module.nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store))
    if name in module.defined or name in stored or name == "main":
        return None  # a variable that is out of reach, not a missing import
    members = _members(module, name)
    homes, siblings = _homes(graph, name, path), _files_named(graph, name, path)
    # A lower-case name that is only read is more likely a variable that was never set.
    homes = [it for it in homes if members or name.isupper() or isinstance(graph.modules[it].defined[name], Definition)]
    if len(homes) == 1:
        return f"from {graph.name_from(path, homes[0])} import {name}"
    if len(siblings) == 1 and members and not any(graph.lacks(siblings[0], member) for member in members):
        return _module_import(graph.name_from(path, siblings[0]))
    if homes or siblings:
        return None
    if members and name in STANDARD_MODULES and members <= set(dir(importlib.import_module(name))):
        return f"import {name}"
    if members and name in ("pytest", "uvicorn"):
        return f"import {name}"
    home = _home_of(name)
    if (top := home.partition(".")[0]) in sys.stdlib_module_names:
        is_used_so = (
            members or not name.islower() or re.search(rf"@{name}\b|\b{name}\(|: {name}\b", project.texts[path])
        )
        fits = bool(is_used_so) and members <= set(dir(getattr(importlib.import_module(home), name)))
    else:
        is_used = top and {top, top.replace("pydantic", "fastapi")} & {*graph.top_names, project.spec.framework}
        fits = bool(is_used) and (name != "status" or all(map(str.isupper, members or {""})))
    return f"from {home} import {name}" if fits else None


def _unused_imports(graph: ImportGraph, path: str, text: str) -> _Change:
    """One of the project's own modules may be imported for its effect, and a name may be taken from here."""
    if path.endswith("__init__.py") or not ruff.findings(text, ruff.UNUSED_IMPORT):
        return None
    others = ((other, it) for other, module in graph.modules.items() for it in module.imports)
    passed_on = {it.name for other, it in others if graph.resolve(other, it.module) == path}
    spared = {
        it.node.lineno
        for it in graph.modules[path].imports
        if it.optional or graph.is_local(path, it) or it.top == "readline" or passed_on & {it.bound, "*"}
    }
    cleaned = ruff.without_unused_imports(text, spared).lstrip("\n")
    return (cleaned, "Removed unused imports") if cleaned else None


def _call_main(graph: ImportGraph, path: str, text: str) -> _Change:
    """Where nothing runs it, in a file that does nothing else when it is started."""
    module, project = graph.modules[path], graph.project
    main = module.defined.get("main")
    if not isinstance(main, ast.FunctionDef) or "main" in module.loaded or is_test(path) or path in graph.imported:
        return None
    is_declared = any(":main" in it for it in project.sources("pyproject.toml", "setup.py", "setup.cfg").values())
    is_awaited = any(it.endswith(".py") and not is_test(it) for it in set(project.expected) - set(project.paths))
    is_command = any(root_name(it) == "click" for it in main.decorator_list)
    is_plain = not main.decorator_list and len(main.args.args) == len(main.args.defaults)
    if is_declared or is_awaited or acts(module) or not (is_command or is_plain):
        return None
    return f'{text.rstrip()}\n\n\nif __name__ == "__main__":\n    main()\n', "Called main(), which nothing ran"
