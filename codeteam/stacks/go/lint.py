"""Faults that the go command reports without a file, obscurely or not at all."""

from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.go.catalogue import is_under
from codeteam.stacks.go.gomod import routes_need_newer_go
from codeteam.stacks.go.modules import Module, Package
from codeteam.stacks.go.syntax import line

_Fault = tuple[str, int | None, str]  # file, line, message


def lint(module: Module) -> list[Problem]:
    faults = [*_import_faults(module), *(it for package in module.packages.values() for it in _package_faults(package))]
    return [Problem(check="lint", file=path, line=number, message=message) for path, number, message in faults]


def _import_faults(module: Module) -> Iterator[_Fault]:
    if not module.name and (module.text is not None or module.external):
        yield module.manifest, None, "go.mod must exist, and start with a line such as `module app`."
        return
    if routes_need_newer_go(module):
        yield module.manifest, None, 'Routes such as "GET /items/{id}" need `go 1.22` or later in go.mod.'
    if "go.work" in module.project.paths:  # the modules of a workspace need not require each other
        return
    for path, it in module.external:
        if provider := module.provider(it.path):
            if provider not in module.required:
                yield module.manifest, None, f"{provider} is imported, but go.mod does not require it."
        elif package := module.intended(path, it):
            yield path, it.line, f'The import "{it.path}" is wrong. The path is "{package.import_path}".'
        elif is_under(it.path, module.name) or "." not in it.path.strip("./").partition("/")[0]:
            own = [name for name, package in module.importable.items() if package.name != "main"]
            advice = f"The project's packages: {', '.join(own[:8])}." if own else "Files of one folder need no import."
            yield path, it.line, f'There is no package "{it.path}". {advice}'
        else:
            cause = f'"{it.path}" is not in go.mod, and the description does not ask for it.'
            yield path, it.line, f"{cause} Use the standard library instead."


def _package_faults(package: Package) -> Iterator[_Fault]:
    plain = {path: file for path, file in package.files.items() if not file.has_build_tag}
    for path, file in plain.items():
        name = "main" if "main" in file.functions and path.rpartition("/")[2] == "main.go" else package.name or "main"
        if package.code and file.package not in (name, f"{name}_test"):
            yield path, line(file.clause or file.root), f"The file must start with `package {name}`."
    if package.main:
        main = package.files[package.main].functions["main"]
        is_empty = all(it.type == "comment" for it in main.children[-1].named_children)
        if is_empty and not package.declaring({"init"}):
            yield package.main, line(main), "`func main` is empty, so the program does nothing."
    elif package.name == "main" and package.is_complete and package.code and package.code.keys() <= plain.keys():
        blamed = min(package.code, key=lambda path: path.rpartition("/")[2] != "main.go")
        yield blamed, None, "It is in `package main`, but no file of its folder has `func main`."
