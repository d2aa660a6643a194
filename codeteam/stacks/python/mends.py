"""Mends of Python code: wrong module paths, missing and unused imports, and a main() that nothing calls."""

import ast
import importlib
import re
import sys

from codeteam.stacks.project import Mending, is_test
from codeteam.stacks.python import ruff
from codeteam.stacks.python.catalogue import PACKAGES, STANDARD_MODULES, home_of
from codeteam.stacks.python.entries import uncalled_main
from codeteam.stacks.python.import_graph import ImportGraph, dotted
from codeteam.stacks.python.syntax import Definition, Import, parse

_Change = tuple[str, str] | None  # the new text, and what was done


def mend_sources(mending: Mending) -> None:
    # An unused import does no harm, so it stays in a project that is not ours.
    for mend in (_import_paths, _missing_imports, *[_unused_imports] * mending.scaffold, _call_main):
        graph = ImportGraph(mending.project)
        for path, text in mending.sources(".py").items():
            change = mend(graph, path, text.replace("\r\n", "\n")) if path in graph.modules else None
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
    name, target, described = it.module.lstrip("."), graph.resolve(path, it.module), graph.project.spec.python
    if (not it.name and len(it.node.names) > 1) or it.top in sys.stdlib_module_names:
        return None
    if ("/" not in path or path in described.scripts) and target is not None and it.module == f".{name}":
        return f"from {name} import" if name else "import"  # a script belongs to no package
    if target is None:
        if it.top in PACKAGES or "sys.path" in graph.project.texts[path]:
            return None
        matches = _files_named(graph, name.rpartition(".")[2], path)
        if "." in it.module and not graph.is_local(path, it):  # someone's vendor.utils may not be our utils.py
            matches = [file for file in matches if file in graph.modules and not graph.lacks(file, it.name or "")]
    elif it.name and all(graph.lacks(target, alias.name) for alias in it.node.names):
        matches = list(set.intersection(*(set(_homes(graph, alias.name, path)) for alias in it.node.names)))
    else:  # under `python -m`, a sibling is not found by its bare name
        is_launched = "/" in path and path.removeprefix("src/").partition("/")[0] in described.launched_packages
        matches = [target] if is_launched and it.top and dotted(target).removeprefix("src.") != name else []
    if len(matches) != 1 or (right := graph.name_from(path, matches[0])) == it.module:
        return None
    if it.name:
        return f"from {right} import"
    return _module_import(right) if "." not in it.module or it.node.names[0].asname else None


def _files_named(graph: ImportGraph, stem: str, importer: str) -> list[str]:
    return [file for file in graph.files - {importer} if dotted(file).rpartition(".")[2] == stem]


def _homes(graph: ImportGraph, name: str, importer: str) -> list[str]:
    """The files from which a name can be imported without a cycle."""
    return [file for file in graph.definers(name) if file != importer and importer not in graph.uses.get(file, ())]


def _module_import(module: str) -> str:
    package, dot, name = module.rpartition(".")
    return f"from {package if package.strip('.') else package + dot} import {name}" if dot else f"import {name}"


def _missing_imports(graph: ImportGraph, path: str, text: str) -> _Change:
    """They go after the opening imports, the docstring, or the opening comments."""
    names = dict.fromkeys(it.message.split("`")[1] for it in ruff.findings(text) if it.rule == ruff.UNDEFINED)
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
    members = {it.attr for it in module.nodes if isinstance(it, ast.Attribute) and getattr(it.value, "id", "") == name}
    homes, siblings = _homes(graph, name, path), _files_named(graph, name, path)
    # A lower-case name that is only read is more likely a variable that was never set.
    homes = [it for it in homes if members or name.isupper() or isinstance(graph.modules[it].defined[name], Definition)]
    if len(homes) == 1:
        return f"from {graph.name_from(path, homes[0])} import {name}"
    if len(siblings) == 1 and members and not any(graph.lacks(siblings[0], member) for member in members):
        return _module_import(graph.name_from(path, siblings[0]))
    if homes or siblings or any(re.match(rf"{name}\b", it) for file in project.plan.files for it in file.exports):
        return None
    is_standard = name in STANDARD_MODULES and members and members <= set(dir(importlib.import_module(name)))
    if is_standard or (name == "pytest" and is_test(path)):
        return f"import {name}"
    for framework in ("fastapi", "flask"):
        if (home := home_of(name, framework)) and (framework in graph.top_names or project.spec.mentions(framework)):
            return f"from {home} import {name}" if name != "status" or all(map(str.isupper, members or {""})) else None
    if name in ("field", "partial", "patch", "floor") and not members and f"{name}(" not in project.texts[path]:
        return None
    fits = (home := home_of(name)) and members <= set(dir(getattr(importlib.import_module(home), name)))
    return f"from {home} import {name}" if fits else None


def _unused_imports(graph: ImportGraph, path: str, text: str) -> _Change:
    """An import stays if another file takes the name from here, or if it may have an effect or be a fixture."""
    if path.endswith("__init__.py") or all(it.rule != ruff.UNUSED_IMPORT for it in ruff.findings(text)):
        return None
    others = ((other, it) for other, module in graph.modules.items() for it in module.imports)
    passed_on = {it.name for other, it in others if graph.resolve(other, it.module) == path}
    spared = set()
    for it in graph.modules[path].imports:
        has_effect = graph.is_local(path, it) and (is_test(path) or graph.acts_on_import(graph.target(path, it) or ""))
        if it.optional or has_effect or it.top == "readline" or passed_on & {it.bound, "*"}:
            spared.add(it.node.lineno)
    cleaned = ruff.without_unused_imports(text, spared).lstrip("\n")
    return (cleaned, "Removed unused imports") if cleaned else None


def _call_main(graph: ImportGraph, path: str, text: str) -> _Change:
    main = uncalled_main(graph, path)
    if isinstance(main, ast.FunctionDef) and (main.decorator_list or len(main.args.args) == len(main.args.defaults)):
        return f'{text.rstrip()}\n\n\nif __name__ == "__main__":\n    main()\n', "Called main(), which nothing ran"
    return None
