"""Finds Express middleware and routers that are written and never mounted."""

import re

from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.node.imports import DEFAULT, WHOLE
from codeteam.stacks.node.layout import Layout
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.starting import main_file, uses
from codeteam.stacks.project import is_test

_MIDDLEWARE = r"\b{name}\b[^(\n]*\([^()]*\b_?res\w*\b[^()]*\b_?next\b"


def unmounted(layout: Layout) -> list[Problem]:
    """Middleware and routers that nothing mounts, in a file that is used for something else."""
    graph = {path: targets for path, targets in uses(layout).items() if not is_test(path)}
    apps = [path for path in graph if "express" in layout.modules[path].called]
    app = apps[0] if apps and main_file(layout) else None
    taken: dict[str, set[str]] = {path: set() for targets in graph.values() for path in targets}
    for path in graph:
        module = layout.modules[path]
        for statement in module.imports:
            if (target := layout.resolve(path, statement)) in taken and target:
                used = [b for b in statement.bindings if module.uses[b.local] > 1 or statement.kind == "reexport"]
                taken[target] |= {binding.name for binding in used} if statement.bindings else {WHOLE}
    problems = []
    for path, names in taken.items() if app else ():
        if path not in layout.modules or names & {WHOLE, DEFAULT}:
            continue
        module = layout.modules[path]
        idle = [local for name, local in module.exports.items() if name not in names and _is_idle(module, local)]
        mountable = [name for name in names if _is_mountable(module, module.exports.get(name, ""))]
        asked = path in layout.project.plan.paths or any(find_named(name, [path]) for name in layout.project.spec.files)
        for local in idle:
            message = f"{local} from {path} is never mounted. Import it, and pass it to app.use()."
            is_error = layout.project.spec.mentions(local) or (asked and not mountable)
            problems.append(
                Problem(
                    check="unused",
                    severity="error" if is_error else "warning",
                    file=app,
                    message=message,
                    suspects=[path],
                )
            )
    return problems


def _is_mountable(module: Module, name: str) -> bool:
    is_middleware = re.search(r"middleware|error|logger", module.path, re.I) and name
    return module.kind_of(name) == "router" or bool(
        is_middleware and re.search(_MIDDLEWARE.format(name=re.escape(name)), module.source)
    )


def _is_idle(module: Module, name: str) -> bool:
    is_used_here = name in module.called or "listen" in module.members.get(name, [])
    return _is_mountable(module, name) and not is_used_here
