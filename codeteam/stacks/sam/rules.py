"""Holds a template against the code and the description, and mends what has only one answer."""

import posixpath
import re
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.spec import Endpoint
from codeteam.stacks.node.bindings import with_exports
from codeteam.stacks.node.layout import Layout, stem
from codeteam.stacks.node.syntax import SUFFIXES, TYPESCRIPT
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.sam.template import Event, Function, functions, line_of, templates

_TRANSFORM = "AWS::Serverless-2016-10-31"


def lint(project: Project) -> Iterator[Problem]:
    layout, found = Layout(project), list(functions(project))
    if not (texts := templates(project)):
        yield Problem(check="files", file="template.yaml", message="A SAM project needs this file, but it is missing.")
        return
    template = min(texts, key=len)
    if not any("AWS::Serverless::" in text for text in texts.values()):
        yield Problem(check="template", file=template, message="The template has no AWS::Serverless::Function.")
        return
    for function in found:
        if function.is_node or function.is_python:
            yield from _handler(layout, function)
    events = [event for function in found for event in function.events]
    # Routes may as well be in an OpenAPI definition.
    for endpoint in project.spec.endpoints if found and "Definition" not in texts[template] else ():
        if not any(serves(event, endpoint) for event in events):
            message = (
                f"The description asks for {endpoint}, but no function has an Api event with that Method and Path."
            )
            yield Problem(check="endpoints", file=template, message=message)


def serves(event: Event, endpoint: Endpoint) -> bool:
    parts = (
        ".+" if part.endswith("+}") else "[^/]+" if "{" in part else re.escape(part) for part in event.path.split("/")
    )
    at_path = not event.path or re.fullmatch("/".join(parts).rstrip("/") or "/", endpoint.path)
    return event.is_http and bool(at_path) and (not endpoint.methods or event.method in ("ANY", *endpoint.methods))


def _handler(layout: Layout, function: Function) -> Iterator[Problem]:
    texts, source = layout.project.texts, function.source(layout)
    line = line_of(texts[function.template], f"{function.name}:", "Handler:")
    if not source:
        where = f"EntryPoints {', '.join(function.entry_points)}" if function.entry_points else "no EntryPoints"
        where = f"CodeUri {function.folder}" + (f" and {where}" if function.esbuild is not None else "")
        code = [path for path in texts if path.endswith((*SUFFIXES, ".py")) and not is_test(path)]
        message = (
            f"The Handler {function.handler}, with {where}, leads to no file. The code is in {', '.join(code[:5])}."
        )
        yield Problem(check="handlers", file=function.template, line=line, message=message)
    elif source in texts and not _has_export(layout, source, function.export):
        message = (
            f"{function.template} names the handler {function.handler}, so this file must export {function.export}."
        )
        yield Problem(check="handlers", file=source, message=message, suspects=[function.template])
    elif source.endswith(TYPESCRIPT) and function.esbuild is None and not _is_compiled(layout, function):
        message = f"Lambda cannot run TypeScript. Beside the Properties of {function.name}, add Metadata with "
        yield Problem(check="handlers", file=function.template, line=line, message=f"{message}BuildMethod: esbuild.")


def _has_export(layout: Layout, path: str, name: str) -> bool:
    if module := layout.modules.get(path):
        return name in module.exports or module.exports_more
    return bool(re.search(rf"\b{re.escape(name)}\b|import \*", layout.project.texts[path]))


def _is_compiled(layout: Layout, function: Function) -> bool:
    """Whether the handler names what a build makes, and not the source itself."""
    path = posixpath.join(function.folder, function.module)
    return bool({"dist", "build", "out", "lib"} & set(path.split("/"))) and not layout.find(path)


def mend(mending: Mending) -> None:
    for path, text in templates(mending.project).items():
        if "AWS::Serverless::" in text and not re.search(r"^\W?Transform\b", text, re.M):
            transformed = re.sub(
                r"^(?=(?:Globals|Resources):)", f"Transform: {_TRANSFORM}\n\n", text, count=1, flags=re.M
            )
            mending.write(path, transformed, "Added the Transform that makes it a SAM template")
    for function in list(functions(mending.project)):
        layout = Layout(mending.project)
        source = function.source(layout)
        if not source and (function.is_node or function.is_python):
            _mend_path(mending, layout, function)
        module = layout.modules.get(source or "")
        if module and function.export in module.declared and not _has_export(layout, module.path, function.export):
            exported = with_exports(layout, module, {function.export: function.export})
            mending.write(module.path, exported, f"Exported {function.export}, which {function.template} names")


def _mend_path(mending: Mending, layout: Layout, function: Function) -> None:
    """A handler or an entry point that has the right name and the wrong folder."""
    name = re.split(r"[./]", function.module)[-1]
    suffixes = (".py",) if function.is_python else SUFFIXES
    meant = [path for path in layout.expected if any(posixpath.basename(path) == name + end for end in suffixes)]
    text = mending.project.texts[function.template]
    if len(meant) != 1 or (path := posixpath.relpath(f"/{meant[0]}", f"/{function.folder}")).startswith("../"):
        return
    if function.entry_points:
        wrong, right = function.entry_points[0], path
        if len(function.entry_points) > 1 or posixpath.basename(stem(wrong)) != name:
            return
    else:
        wrong, right = function.handler, f"{posixpath.splitext(path)[0]}.{function.export}"
    corrected, count = re.subn(rf"(?<![\w./-]){re.escape(wrong)}(?![\w./-])", lambda _: right, text)
    if count == 1:
        mending.write(function.template, corrected, f"Corrected {wrong} to {right}")
