"""Adds the import for a name that a file uses, where only one import can be meant."""

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, render
from codeteam.stacks.node.layout import Layout, loose_name
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.names import (
    COMMONJS_GLOBALS,
    GLOBALS,
    NAMED_EXPORTS,
    NODE_TEST_NAMES,
    TEST_GLOBALS,
    WHOLE_MODULES,
)
from codeteam.stacks.node.runners import test_runner
from codeteam.stacks.node.syntax import edited, prepended
from codeteam.stacks.project import Mending, is_test

_EXPRESS_TYPES = {"Request", "Response", "NextFunction", "RequestHandler", "ErrorRequestHandler", "Application"}
_LAMBDA_TYPES = ("APIGatewayProxy", "APIGatewayEvent", "SQSEvent", "S3Event", "SNSEvent", "ScheduledEvent")
_PATH_MEMBERS = {"join", "resolve", "dirname", "basename", "extname", "relative", "parse", "sep", "isAbsolute"}
_WEB_CRYPTO = {"randomUUID", "getRandomValues", "subtle"}


def mend_missing_imports(mending: Mending) -> None:
    layout = Layout(mending.project)
    runner = test_runner(layout, ours=mending.scaffold)
    for path, module in layout.modules.items():
        if module.broken or layout.is_for_browser(module.path) or path.endswith(".d.ts"):
            continue
        kind = "import" if module.has_esm or module.is_typescript or layout.is_esm(path) else "require"
        source, added = module.source, []
        for name in module.free:
            if origin := _origin(layout, module, name, runner):
                specifier, export = origin
                export = WHOLE if export == DEFAULT and kind == "require" else export
                source = _with_import(analyse(path, source), kind, specifier, Binding(export, name))
                added.append(f"{name} from {specifier}")
        if added:
            mending.write(path, source, f"Imported {', '.join(added)}")


def _origin(layout: Layout, module: Module, name: str, runner: str) -> tuple[str, str] | None:
    """The specifier and the export."""
    members = set(module.members.get(name, []))
    if is_test(module.path) and name in TEST_GLOBALS:
        if name == "jest" and runner == "jest" and layout.is_esm(module.path) and not module.is_typescript:
            return "@jest/globals", name
        return ("node:test", name) if runner == "node" and name in NODE_TEST_NAMES else None
    if name in _EXPRESS_TYPES and module.is_typescript and _handles_express_requests(layout, module):
        return "express", name
    if name == "crypto" and members - _WEB_CRYPTO:
        return "node:crypto", _whole(layout, module)
    if name in GLOBALS or name in COMMONJS_GLOBALS or name in layout.ambient:
        return None
    if sibling := _sibling(layout, module, name):
        return layout.specifier(module, sibling[0]), sibling[1]
    if name == "Router" and name in module.called:
        return "express", name
    if name.startswith(_LAMBDA_TYPES) and module.is_typescript:
        return "aws-lambda", name
    if name in NAMED_EXPORTS:
        return f"node:{NAMED_EXPORTS[name]}", name
    if name in WHOLE_MODULES and (members or name in module.called) and (name != "path" or members <= _PATH_MEMBERS):
        return (name, DEFAULT) if name == "express" else (f"node:{name}", _whole(layout, module))
    return None


def _whole(layout: Layout, module: Module) -> str:
    return WHOLE if module.is_typescript and not layout.options.get("esModuleInterop") else DEFAULT


def _handles_express_requests(layout: Layout, module: Module) -> bool:
    """Without the import, Request and Response silently mean those of `fetch`."""
    uses_express = "express" in layout.packages or any(item.specifier == "express" for item in module.imports)
    is_handler = "NextFunction" in module.uses or (module.uses["res"] and module.uses["req"] + module.uses["_req"])
    return bool(is_handler) and (uses_express or layout.project.spec.mentions("express"))


def _sibling(layout: Layout, module: Module, name: str) -> tuple[str, str] | None:
    def can_give(other: Module) -> bool:
        is_circular = any(layout.resolve(other.path, item) == module.path for item in other.imports)
        return other is not module and not is_test(other.path) and (not is_circular or other.kind_of(name) == "type")

    declaring = [other for other in layout.declaring.get(name, []) if can_give(other)]
    exporting = [other for other in declaring if name in other.exports or other.exports.get(DEFAULT) == name]
    # Importing from a program would run it.
    quiet = [other for other in declaring if not other.listens and "argv" not in other.members.get("process", [])]
    owners = exporting or [other for other in quiet if other.kind_of(name) in ("function", "type")]
    if len(owners) == 1:
        return owners[0].path, DEFAULT if owners[0].exports.get(DEFAULT) == name else name
    namesakes = [layout.modules[path] for path in layout.by_name.get(loose_name(name), []) if path in layout.modules]
    members = set(module.members.get(name, []))
    if not declaring and len(namesakes) == 1 and can_give(other := namesakes[0]):
        if members and members <= other.exports.keys():
            return other.path, WHOLE
        if DEFAULT in other.exports and name in module.called:
            return other.path, DEFAULT
    return None


def _with_import(module: Module, kind: str, specifier: str, binding: Binding) -> str:
    for item in module.imports:
        if item.span and item.top_level and (item.kind, item.specifier) == (kind, specifier):
            statement = render(kind, specifier, [*item.bindings, binding], item.quote)
            return edited(module.source, [(*item.span, statement)])
    quote = module.imports[0].quote if module.imports else "'"
    return prepended(module.path, module.source, render(kind, specifier, [binding], quote))
