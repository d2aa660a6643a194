"""go.mod: the scaffold, and keeping its requirements in step with the imports."""

import re

from codeteam.spec import Spec
from codeteam.stacks.go.catalogue import VERSIONS, is_standard, is_under
from codeteam.stacks.go.modules import Module

# The first release whose ServeMux knows methods and wildcards. Under an older go.mod such routes answer 404.
_MINOR = 22
_ROUTE_PATTERN = re.compile(r'\.Handle(?:Func)?\(\s*"(?:[A-Z]+ +/|[^"\n]*\{\w)')
_GO_LINE = re.compile(r"^go[ \t]+1\.(\d+)\S*", re.M)


def scaffold(spec: Spec) -> str:
    names = (name for name in (spec.go.module_path, *spec.go.binaries) if name and name != "main")
    name = next((name for name in names if not is_standard(name)), "app")
    return f"module {name}\n\ngo {spec.go.version or f'1.{_MINOR}'}\n"


def in_step(module: Module, *, prune: bool, missing: set[str]) -> str:
    """`missing` holds each module@version that the registry has said does not exist."""
    text, imported = module.text or "", [it.path for _, it in module.external]
    for name, it in module.required.items():
        entry = rf"(?m)^([ \t]*(?:require[ \t]+)?{re.escape(name)})(?!\S)"
        is_unused = not it.is_indirect and not any(is_under(path, name) for path in imported)
        if is_standard(name) or (prune and is_unused):
            text = re.sub(rf"{entry}(?!.*=>).*\n?", "", text)
        elif f"{name}@{it.version}" in missing:
            better = VERSIONS[name] if VERSIONS.get(name, it.version) != it.version else "latest"
            text = re.sub(rf"{entry}[ \t]+{re.escape(it.version)}", rf"\1 {better}", text)
    # `go mod tidy` turns "latest" into a version, and the next mend keeps its answer.
    for name in sorted(set(filter(None, map(module.provider, imported))) - module.required.keys()):
        text = f"{text.rstrip()}\n\nrequire {name} {VERSIONS.get(name, 'latest')}\n"
    if routes_need_newer_go(module):
        return _GO_LINE.sub(f"go 1.{_MINOR}", text) if _GO_LINE.search(text) else f"{text.rstrip()}\n\ngo 1.{_MINOR}\n"
    return text


def routes_need_newer_go(module: Module) -> bool:
    declared = _GO_LINE.search(module.text or "")
    if module.text is None or module.required or (declared and int(declared[1]) >= _MINOR):
        return False
    return any(_ROUTE_PATTERN.search(file.source) for file in module.files.values())
