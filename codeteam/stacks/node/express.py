"""Finds Express middleware and routers that are written and never mounted."""

import re
from collections.abc import Iterator
from typing import Literal

from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.node.entries import main_file
from codeteam.stacks.node.imports import DEFAULT, WHOLE
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import Package
from codeteam.stacks.project import is_test


def unmounted(package: Package) -> Iterator[Problem]:
    """Only in a file that is used for something else: one that nothing uses is reported for every language."""
    modules = [package.modules[path] for path in package.graph if not is_test(path)]
    app = next((module.path for module in modules if "express" in module.called), None)
    used = [(package.resolve(m.path, it), it) for m in modules for it in m.imports if m.is_used(it)]
    asked = {*package.project.plan.paths, *(find_named(name, package.sources) for name in package.spec.files)}
    for module in modules if app and main_file(package) else ():
        taken = {name for path, it in used if path == module.path for name in [b.name for b in it.bindings] or [WHOLE]}
        mountable = {name: local for name, local in module.exports.items() if _is_mountable(module, local)}
        for name, local in mountable.items() if taken and not taken & {WHOLE, DEFAULT} else ():
            if name not in taken and local not in module.called and "listen" not in module.members.get(local, []):
                is_asked = package.spec.mentions(local) or (module.path in asked and not taken & mountable.keys())
                severity: Literal["error", "warning"] = "error" if is_asked else "warning"
                message = f"{local} from {module.path} is never mounted. Import it, and pass it to app.use()."
                yield Problem(check="unused", severity=severity, file=app, message=message, suspects=[module.path])


def _is_mountable(module: Module, name: str) -> bool:
    takes_next = rf"\b{re.escape(name)}\b[^(\n]*\([^()]*\b_?res\w*\b[^()]*\b_?next\b"
    is_middleware = re.search("middleware|error|logger", module.path, re.I) and re.search(takes_next, module.source)
    return module.kind_of(name) == "router" or bool(name and is_middleware)
