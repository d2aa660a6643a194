"""Mends of Python code: missing imports, wrong module paths, and a main() that nothing calls."""

import ast
import importlib
import posixpath
import re
import sys

from codeteam.stacks.project import Mending, is_test
from codeteam.stacks.python.catalogue import FRAMEWORK_NAMES, IMPORTABLE, PACKAGES, STANDARD_NAMES
from codeteam.stacks.python.entries import uncalled_main
from codeteam.stacks.python.fatal import UNDEFINED, FatalRules
from codeteam.stacks.python.layout import Layout, dotted
from codeteam.stacks.python.lint import lacks
from codeteam.stacks.python.reading import Definition, Import, Module, parse


def mend_paths(mending: Mending) -> None:
    layout = Layout(mending.project)
    for path, text in mending.sources(".py").items():
        module = layout.modules.get(path)
        statements = {it.node: it for it in module.imports if not it.optional} if module else {}
        lines, notes = text.split("\n"), []
        for node, it in statements.items():
            if new := _right_import(layout, path, it):
                old = (
                    rf"from +{re.escape(it.module)} *import\b"
                    if it.name
                    else rf"import +{re.escape(it.module)}\b(?!\.)"
                )
                lines[node.lineno - 1] = re.sub(old, new, lines[node.lineno - 1], count=1)
                notes.append(it.module)
        _write(mending, path, "\n".join(lines), f"Corrected the path in the import of {', '.join(notes)}")


def add_imports(mending: Mending, rules: FatalRules) -> None:
    layout = Layout(mending.project)
    sources = {path: text for path, text in mending.sources(".py").items() if path in layout.modules}
    for path, findings in rules.findings(sources).items():
        names = dict.fromkeys(it.message.split("`")[1] for it in findings if it.rule == UNDEFINED)
        found = {name: statement for name in names if (statement := _import_for(layout, path, name))}
        if found:
            text = _inserted(sources[path], layout.modules[path], list(found.values()))
            _write(mending, path, text, f"Imported {', '.join(found)}")


def call_main(mending: Mending) -> None:
    layout = Layout(mending.project)
    for path, text in mending.sources(".py").items():
        main = uncalled_main(layout, path) if path in layout.modules else None
        if isinstance(main, ast.FunctionDef) and (
            main.decorator_list or len(main.args.args) == len(main.args.defaults)
        ):
            end = _line_end(text)
            call = f'if __name__ == "__main__":{end}    main(){end}'
            _write(mending, path, text.rstrip() + end * 3 + call, "Called main(), which nothing ran")


def _right_import(layout: Layout, path: str, it: Import) -> str | None:
    """The opening of the statement, where exactly one module can be meant."""
    name, target = it.module.lstrip("."), layout.resolve(path, it.module)
    if (not it.name and len(it.node.names) > 1) or it.module.partition(".")[0] in sys.stdlib_module_names:
        return None
    folder = posixpath.dirname(path)
    is_script = not folder or re.search(rf"python3? +(?:\./)?{re.escape(path)}", layout.project.spec.text)
    if is_script and target is not None and it.module == f".{name}":  # a script belongs to no package
        return f"from {name} import" if name else "import"
    if target is None:
        if it.module.partition(".")[0] in PACKAGES or not name:
            return None
        stem = name.rpartition(".")[2]
        matches = [file for file in layout.files if dotted(file).rpartition(".")[2] == stem and file != path]
        if "sys.path" in layout.project.texts[path] or not (
            layout.is_local(path, it.module) or _fits(layout, it, matches)
        ):
            return None
    elif it.name and all(lacks(layout, target, alias.name) for alias in it.node.names):
        homes = [set(layout.definers.get(alias.name, ())) for alias in it.node.names]
        matches = [file for file in set.intersection(*homes) if file != path and path not in layout.graph.get(file, ())]
    elif name == it.module and layout.is_launched_as_package(path) and dotted(target).removeprefix("src.") != name:
        matches = [target]  # under `python -m`, a sibling is not found by its bare name
    else:
        return None
    right = layout.name_from(path, matches[0]) if len(matches) == 1 else it.module
    if right == it.module or not all(part.isidentifier() for part in right.split(".") if part):
        return None
    if it.name:
        return f"from {right} import"
    return _module_import(right) if "." not in it.module or it.node.names[0].asname else None


def _fits(layout: Layout, it: Import, files: list[str]) -> bool:
    """Someone's `from vendor.utils import x` is no mistake merely because the project has a utils.py too."""
    return "." not in it.module or any(
        file in layout.modules and not lacks(layout, file, it.name or "") for file in files
    )


def _module_import(module: str) -> str:
    package, dot, name = module.rpartition(".")
    return f"from {package if package.strip('.') else package + dot} import {name}" if dot else f"import {name}"


def _import_for(layout: Layout, path: str, name: str) -> str | None:
    module = layout.modules[path]
    if name in module.defined or any(
        isinstance(it, ast.Name) and it.id == name and isinstance(it.ctx, ast.Store) for it in module.nodes
    ):
        return None  # a variable that is out of reach, not a missing import
    members = {it.attr for it in module.nodes if isinstance(it, ast.Attribute) and getattr(it.value, "id", "") == name}
    homes = [
        file
        for file in layout.definers.get(name, [])
        if path not in layout.graph.get(file, ())
        and (isinstance(layout.modules[file].defined[name], Definition) or name.isupper() or members)
    ]
    if len(homes) == 1 and name != "main":
        return f"from {layout.name_from(path, homes[0])} import {name}"
    siblings = [file for file in layout.files if dotted(file).rpartition(".")[2] == name and file != path]
    if len(siblings) == 1 and members and not any(lacks(layout, siblings[0], member) for member in members):
        return _module_import(layout.name_from(path, siblings[0]))
    if (
        homes
        or siblings
        or any(re.match(rf"{name}\b", it) for file in layout.project.plan.files for it in file.exports)
    ):
        return None
    if name in IMPORTABLE and members and all(hasattr(importlib.import_module(name), it) for it in members):
        return f"import {name}"
    if name == "pytest" and is_test(path):
        return "import pytest"
    for framework, names in FRAMEWORK_NAMES.items():
        if name in names and (layout.is_imported_from_top(framework) or layout.project.spec.mentions(framework)):
            return (
                f"from {names[name]} import {name}"
                if name != "status" or all(map(str.isupper, members or {""}))
                else None
            )
    if name in STANDARD_NAMES:
        thing = getattr(importlib.import_module(STANDARD_NAMES[name]), name)
        is_called = any(isinstance(it, ast.Call) and getattr(it.func, "id", "") == name for it in module.nodes)
        # A lower-case name that is only read is more likely a variable that was never set.
        is_plausible = is_called or members or not name.islower() or name not in ("field", "partial", "patch", "floor")
        if is_plausible and all(hasattr(thing, member) for member in members):
            return f"from {STANDARD_NAMES[name]} import {name}"
    return None


def _inserted(text: str, module: Module, statements: list[str]) -> str:
    """After the opening imports, the docstring, or the opening comments."""
    mark = "\ufeff" * text.startswith("\ufeff")
    lines = text.removeprefix(mark).split("\n")
    position = next((index for index, line in enumerate(lines) if not re.match(r"#!|#.*coding[:=]", line)), 0)
    for index, node in enumerate(module.tree.body):
        if not (isinstance(node, ast.Import | ast.ImportFrom) or (index == 0 and ast.get_docstring(module.tree))):
            break
        position = node.end_lineno or position
    added = [statement + _line_end(text)[:-1] for statement in statements + [""] * (position == 0)]
    return mark + "\n".join([*lines[:position], *added, *lines[position:]])


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _write(mending: Mending, path: str, text: str, description: str) -> None:
    if parse(text):
        mending.write(path, text, description)
