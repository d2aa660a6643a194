"""Holds a template against the code and the description."""

import re
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.sam.template import NODE_SUFFIXES, Function, functions, templates


def lint(project: Project) -> Iterator[Problem]:
    texts, found = templates(project), list(functions(project))
    template = min(texts, key=len, default="template.yaml")
    if not texts:
        yield Problem(check="files", file=template, message="A SAM project needs this file, but it is missing.")
    elif not any("AWS::Serverless::" in text for text in texts.values()):
        yield Problem(check="template", file=template, message="The template has no AWS::Serverless::Function.")
    for function in found:
        if function.is_callable and (message := _handler_fault(project, function)):
            before = re.match(rf"(?s).*?{re.escape(function.name)}:.*?Handler:", texts[function.template])
            line = before[0].count("\n") + 1 if before else None
            yield Problem(check="handlers", file=function.template, line=line, message=message)
    # Routes may as well be in an OpenAPI definition.
    for route in project.spec.routes if found and "Definition" not in texts[template] else ():
        if not any(event.serves(route.method, route.path) for function in found for event in function.events):
            message = f"No function has an Api event for {route.method} {route.path}, which the project must answer."
            yield Problem(check="endpoints", file=template, message=message)


def _handler_fault(project: Project, function: Function) -> str | None:
    if not function.source:
        where = f"CodeUri {function.folder}"
        if function.esbuild is not None:
            where += f" and EntryPoints [{', '.join(function.entry_points)}]"
        code = [path for path in project.sources(*NODE_SUFFIXES, ".py") if not is_test(path)]
        return f"The Handler {function.handler}, with {where}, leads to no file. The code is in {', '.join(code[:5])}."
    if function.needs_esbuild:
        advice = f"Beside the Properties of {function.name}, add Metadata with BuildMethod: esbuild."
        return f"Lambda cannot run TypeScript. {advice}"
    return None
