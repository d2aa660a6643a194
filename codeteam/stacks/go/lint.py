"""Faults that the go command reports late, obscurely or not at all."""

from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.go.known import is_under
from codeteam.stacks.go.layout import Layout, Module, Package
from codeteam.stacks.go.manifest import routes_need_newer_go
from codeteam.stacks.go.source import line


def lint(layout: Layout) -> list[Problem]:
    problems = [problem for module in layout.modules for problem in _module(layout, module)]
    return problems + [problem for package in layout.packages.values() for problem in _package(package)]


def _error(path: str, number: int | None, message: str) -> Problem:
    return Problem(check="lint", file=path, line=number, message=message)


def _module(layout: Layout, module: Module) -> Iterator[Problem]:
    outside = layout.outside(module)
    if module.text is not None and not module.name:
        yield _error(module.manifest, 1, "go.mod must start with a line such as `module app`.")
        return
    if module.text is None and outside:
        yield _error(module.manifest, None, f'go.mod is missing, so "{outside[0][1].path}" cannot be imported.')
        return
    if routes_need_newer_go(layout, module):
        yield _error(module.manifest, None, 'Routes such as "GET /items/{id}" need `go 1.22` or later in go.mod.')
    absent = set()
    for path, item in outside:
        if module.requires(item.path):
            continue
        if provider := layout.provider(item.path, module):
            absent.add(provider)
        elif package := layout.meant(path, item):
            right = layout.import_path(package)
            yield _error(path, line(item.node), f'The import "{item.path}" is wrong. The path is "{right}".')
        elif is_under(item.path, module.name) or "." not in item.path.strip("./").partition("/")[0]:
            own = [layout.import_path(package) for package in layout.packages.values() if package.name != "main"]
            advice = f"The project's packages: {', '.join(own[:8])}." if own else "Files of one folder need no import."
            yield _error(path, line(item.node), f'There is no package "{item.path}". {advice}')
        else:
            cause = f'"{item.path}" is not in go.mod, and the description does not ask for it.'
            yield _error(path, line(item.node), f"{cause} Use the standard library instead.")
    for provider in sorted(absent):
        yield _error(module.manifest, None, f"{provider} is imported, but go.mod does not require it.")


def _package(package: Package) -> Iterator[Problem]:
    plain = {path: file for path, file in package.files.items() if not file.constrained}
    for path, file in plain.items():
        if not file.package_name:
            yield _error(path, 1, f"The file must start with `package {package.name or 'main'}`.")
        elif package.code and file.package not in (package.name, f"{package.name}_test"):
            cause = f"It says `package {file.package}`, but the files of its folder are in `package {package.name}`."
            yield _error(path, line(file.package_name), cause)
        elif "main" in file.functions and file.package != "main" and path.rpartition("/")[2] == "main.go":
            yield _error(path, line(file.package_name), "A program with `func main` must be in `package main`.")
    if package.main:
        body = (main := package.files[package.main].functions["main"]).child_by_field_name("body")
        idle = body and all(child.type == "comment" for child in body.named_children)
        if idle and not any("init" in file.functions for file in package.code.values()):
            yield _error(package.main, line(main), "`func main` is empty, so the program does nothing.")
    elif package.name == "main" and package.complete and package.code and package.code.keys() <= plain.keys():
        blamed = min(package.code, key=lambda path: path.rpartition("/")[2] != "main.go")
        yield _error(blamed, None, "It is in `package main`, but no file of its folder has `func main`.")
