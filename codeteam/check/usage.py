"""Whether everything in a project is wired up, and whether anything came in unasked."""

import re
from collections.abc import Iterator

from codeteam.check.answers import parsed
from codeteam.check.context import Context
from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.project import Project, is_test


def unused_modules(context: Context) -> Iterator[Problem]:
    """Tests do not count as users: middleware that is tested but never mounted does nothing."""
    project = context.project
    started = [entry.file for entry in context.entries]
    started += [file for example in project.spec.examples for file in context.files_run_by(example.command)]
    started += context.files_run_by(project.spec.start)
    roots = [*started, *(path for stack in context.stacks for path in stack.roots(project))]
    if not roots or project.spec.kind == "library":
        return
    used = context.reached(roots)
    unused = {path for path in context.graph.keys() - set(used) if not is_test(path)}
    only_through_unused = {
        other for path in unused for other in context.graph[path] if path not in context.graph.get(other, ())
    }
    called_for = {*project.plan.paths, *(find_named(name, project.paths) for name in project.spec.files)}
    called_for -= {file.path for file in project.plan.files if file.action == "modify"}
    for path in sorted(unused - only_through_unused):
        if path not in called_for:
            yield Problem(check="unused", severity="warning", file=path, message="Nothing uses this file.")
            continue
        planned = [file.path for file in project.plan.files if path in file.depends_on and file.path in used]
        user = planned[0] if planned else max(used, key=lambda file: len(context.graph.get(file, ())))
        shares_package = path.endswith(".go") and path.rpartition("/")[0] == user.rpartition("/")[0]
        advice = "Call its functions here, with no import." if shares_package else "Import it here and use it."
        message = f"{path} is never used, so it has no effect. {advice}"
        yield Problem(check="unused", file=user, message=message, suspects=[path])


def forbidden_packages(project: Project) -> Iterator[Problem]:
    """Tools for building and testing do not count."""
    spec, texts = project.spec, project.texts
    if not spec.forbids_packages:
        return
    package = parsed(texts.get("package.json", ""))
    declared = {
        "requirements.txt": re.findall(r"^(?!pytest|httpx|uvicorn)\w[\w.-]*", texts.get("requirements.txt", ""), re.M),
        "package.json": list(package.get("dependencies") or []) if isinstance(package, dict) else [],
        "go.mod": re.findall(r"^(?:require |\t)(\S+) v\S+$", texts.get("go.mod", ""), re.M),
    }
    for name in (it for names in declared.values() for it in names if it.lower() not in spec.text.lower()):
        module = "[-_]".join(map(re.escape, name.split("-")))
        imported = re.compile(rf"(?:import|from|require\(|^\t) ?[\"']?{module}\b", re.M | re.I)
        if user := next((path for path, text in texts.items() if imported.search(text) and not is_test(path)), None):
            message = f"The description does not allow the package {name}. Do without it."
            yield Problem(check="dependencies", file=user, message=message)
