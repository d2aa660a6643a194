"""Adds the import for a name that a file uses, where only one import can be meant."""

import re

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, render
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.syntax import edited, prepended
from codeteam.stacks.node.testing import runner_of
from codeteam.stacks.project import Mending, is_test

# Names that can only mean one thing: a whole module, or one export of it.
_MODULES = {"assert", "fs", "http", "https", "os", "path", "readline", "util", "zlib"}
_NODE_TEST = {"describe", "it", "test", "before", "after", "beforeEach", "afterEach"}
# A project may give one of these names to something of its own, and still mean the global in another file.
GLOBALS = {"fetch", "Error", "Event", "File", "Map", "Set", "Date", "URL", "Request", "Response", "Record", "crypto"}
_EXPRESS_TYPES = {"Request", "Response", "NextFunction", "RequestHandler", "ErrorRequestHandler", "Application"}
_LAMBDA_TYPES = ("APIGatewayProxy", "APIGatewayEvent", "SQSEvent", "S3Event", "SNSEvent", "ScheduledEvent")
_PATH_MEMBERS = {"join", "resolve", "dirname", "basename", "extname", "relative", "parse", "sep", "isAbsolute"}
_REACT = re.compile(r"React|(?:Form|Change)Event|use(?:State|Effect|Ref|Memo|Callback|Reducer|Context)")


def mend_missing_imports(mending: Mending, package: Package) -> None:
    runner = runner_of(package, scaffold=mending.scaffold)
    page = [it for path, it in package.modules.items() if package.is_vite and path in package.page and not it.broken]
    for module in (it for it in (*package.for_node, *page) if not it.path.endswith(".d.ts")):
        is_esm = module.has_esm or module.is_typescript or package.is_esm(module.path) or module.path in package.page
        kind = "import" if is_esm else "require"
        source, added = module.source, []
        for name in module.free:
            if origin := _origin(package, module, name, runner):
                specifier, export = origin
                export = WHOLE if export == DEFAULT and kind == "require" else export
                source = _with_import(analyse(module.path, source), kind, specifier, Binding(export, name))
                added.append(f"{name} from {specifier}")
        mending.write(module.path, source, f"Imported {', '.join(added)}")


def _origin(package: Package, module: Module, name: str, runner: str) -> tuple[str, str] | None:
    """The specifier and the export."""
    members = set(module.members.get(name, []))
    whole = WHOLE if module.is_typescript and not package.options.get("esModuleInterop") else DEFAULT
    if is_test(module.path) and name in _NODE_TEST:
        return ("node:test", name) if runner == "node" else None
    # Without the import, Request and Response silently mean those of `fetch`.
    if name in _EXPRESS_TYPES and module.is_typescript and module.uses.keys() & {"res", "NextFunction"}:
        return ("express", name) if "express" in package.available or package.spec.framework == "express" else None
    if sibling := _sibling(package, module, name):
        return package.specifier(module, sibling.path), DEFAULT if sibling.exports.get(DEFAULT) == name else name
    if module.path in package.page:
        return ("react", DEFAULT if name == "React" else name) if package.has_jsx and _REACT.fullmatch(name) else None
    if name in ("express", "Router") and (members or name in module.called):
        return "express", DEFAULT if name == "express" else name
    if name.startswith(_LAMBDA_TYPES) and module.is_typescript:
        return "aws-lambda", name
    if name == "crypto" and members - {"randomUUID", "getRandomValues", "subtle"}:  # the global has these
        return "node:crypto", whole
    is_module = name in _MODULES and (members or name in module.called) and (name != "path" or members <= _PATH_MEMBERS)
    return (f"node:{name}", whole) if is_module else None


def _sibling(package: Package, module: Module, name: str) -> Module | None:
    def can_give(other: Module) -> bool:
        is_circular = any(package.resolve(other.path, item) == module.path for item in other.imports)
        is_apart = (
            is_test(other.path)
            or other.path.endswith(".d.ts")
            or (package.is_for_browser(other.path) and not package.is_vite)
        )
        return name in other.declared and not is_apart and (not is_circular or other.kind_of(name) == "type")

    declaring = [] if name in GLOBALS else list(filter(can_give, package.modules.values()))
    owners = [other for other in declaring if name in other.exports.values()]
    owners = owners or [it for it in declaring if _lacks_export(it, name)]
    return owners[0] if len(owners) == 1 else None


def _lacks_export(module: Module, name: str) -> bool:
    """A function that its own file calls is that file's helper, and another file may need one of its own."""
    kind = module.kind_of(name)
    return not module.is_program and (kind == "type" or (kind == "function" and module.uses[name] == 1))


def _with_import(module: Module, kind: str, specifier: str, binding: Binding) -> str:
    for item in module.imports:
        if item.span and item.top_level and (item.kind, item.specifier) == (kind, specifier):
            return edited(module.source, [(*item.span, render(kind, specifier, [*item.bindings, binding]))])
    return prepended(module.path, module.source, render(kind, specifier, [binding]))
