"""go.mod: the scaffold, and keeping its requirements in step with the imports."""

import re

from codeteam.spec import Spec
from codeteam.stacks.go.known import VERSIONS, is_standard, is_under
from codeteam.stacks.go.layout import Layout, Module

# The first release whose ServeMux knows methods and wildcards. Under an older go.mod such routes answer 404.
_MINOR = 22
_ROUTE_PATTERN = re.compile(r'\.Handle(?:Func)?\(\s*"(?:[A-Z]+ +/|[^"\n]*\{\w)')
_GO_LINE = re.compile(r"^go[ \t]+1\.(\d+)\S*", re.MULTILINE)
_NAMED = re.compile(
    r"""(?:go\ mod\ init|(?:module|m[oó]dulo)(?:\ (?:name|path))?(?:\ (?:is|es|named|called|llamado|se\ llama))?:?)
    \s+(?P<quote>[`"'])?(?P<name>[a-z][\w.~/-]*\w)""",
    re.IGNORECASE | re.VERBOSE,
)


def binaries(spec: Spec) -> list[str]:
    """The programs that the examples start as ./name."""
    commands = "\n".join(example.command for example in spec.examples)
    return list(dict.fromkeys(re.findall(r"(?:^|[|&;]\s*)\./([\w-]+)(?!\S)", commands, re.MULTILINE)))


def module_name(spec: Spec) -> str:
    for match in _NAMED.finditer(spec.text):
        # A bare word after "module" is most often just prose.
        marked = re.search(r"init|name|path|called|llama|:", match[0].removesuffix(match["name"]))
        if (marked or match["quote"] or "/" in match["name"]) and not match["name"].endswith((".go", ".mod")):
            return match["name"] if not is_standard(match["name"]) else "app"
    return next((name for name in binaries(spec) if not is_standard(name) and name != "main"), "app")


def scaffold(spec: Spec) -> str:
    wanted = re.search(r"\bgo(?:lang)? ?1\.(\d\d)\b(?!\+)", spec.text, re.IGNORECASE)
    return f"module {module_name(spec)}\n\ngo 1.{wanted[1] if wanted else _MINOR}\n"


def in_step(layout: Layout, module: Module, *, ours: bool, missing: set[str]) -> str:
    """`missing` holds each module@version that the registry has said does not exist."""
    text = module.text or ""
    if not module.name:
        return scaffold(layout.project.spec) if ours or not text.strip() else text
    outside = [item.path for _, item in layout.outside(module)]
    for name, rest in module.required.items():
        version = "".join(rest.split()[:1])
        entry = rf"^([ \t]*(?:require[ \t]+)?{re.escape(name)})(?!\S)"
        unused = not any(is_under(path, name) for path in outside) and "// indirect" not in rest
        if (is_standard(name) and "." not in name) or (ours and unused):
            text = re.sub(rf"{entry}(?!.*=>).*\n?", "", text, flags=re.MULTILINE)
        elif f"{name}@{version}" in missing:
            better = VERSIONS[name] if VERSIONS.get(name, version) != version else "latest"
            text = re.sub(rf"{entry}[ \t]+{re.escape(version)}", rf"\1 {better}", text, flags=re.MULTILINE)
    # `go mod tidy` turns "latest" into a version, and the next mend keeps its answer.
    providers = set(filter(None, (layout.provider(path, module) for path in outside)))
    for name in sorted(providers - module.required.keys()):
        text = f"{text.rstrip()}\n\nrequire {name} {VERSIONS.get(name, 'latest')}\n"
    return _with_routing(text) if routes_need_newer_go(layout, module) else text


def routes_need_newer_go(layout: Layout, module: Module) -> bool:
    declared = _GO_LINE.search(module.text or "")
    if module.text is None or module.required or (declared and int(declared[1]) >= _MINOR):
        return False
    return any(_ROUTE_PATTERN.search(f.source) for path, f in layout.files.items() if layout.module_of(path) == module)


def _with_routing(text: str) -> str:
    return _GO_LINE.sub(f"go 1.{_MINOR}", text) if _GO_LINE.search(text) else f"{text.rstrip()}\n\ngo 1.{_MINOR}\n"
