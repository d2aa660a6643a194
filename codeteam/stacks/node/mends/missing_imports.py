"""Adds the import for a name that a file uses, where only one import can be meant."""

import re

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, render
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.standard_library import COMMONJS_GLOBALS, GLOBALS, NODE_TEST_NAMES, TEST_GLOBALS
from codeteam.stacks.node.syntax import edited, prepended
from codeteam.stacks.node.testing import runner_of
from codeteam.stacks.project import Mending, is_test

# Names that can only mean one thing: a whole module, or one export of it.
_MODULES = {"assert", "fs", "http", "https", "os", "path", "readline", "util", "zlib"}
_EXPORTS = {
    "fs": "readFileSync writeFileSync appendFileSync existsSync mkdirSync readdirSync statSync createReadStream",
    "crypto": "randomUUID randomBytes createHash createHmac",
    "events": "EventEmitter",
    "readline": "createInterface",
    "child_process": "execSync execFileSync spawnSync",
    "url": "fileURLToPath pathToFileURL",
    "util": "promisify",
    "http": "IncomingMessage ServerResponse",
}
_EXPRESS_TYPES = {"Request", "Response", "NextFunction", "RequestHandler", "ErrorRequestHandler", "Application"}
_LAMBDA_TYPES = ("APIGatewayProxy", "APIGatewayEvent", "SQSEvent", "S3Event", "SNSEvent", "ScheduledEvent")
_PATH_MEMBERS = {"join", "resolve", "dirname", "basename", "extname", "relative", "parse", "sep", "isAbsolute"}
_REACT = re.compile(
    r"React|Fragment|StrictMode|Suspense|createContext|forwardRef|memo|FC|ReactNode|(?:Form|Change)Event"
    r"|use(?:State|(?:Layout)?Effect|Ref|Memo|Callback|Reducer|Context|Id|Transition|DeferredValue)"
)
_WEB_CRYPTO = {"randomUUID", "getRandomValues", "subtle"}


def mend_missing_imports(mending: Mending, package: Package) -> None:
    runner = runner_of(package, scaffold=mending.scaffold)
    page = [it for path, it in package.modules.items() if path in package.page and not it.broken]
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
    if is_test(module.path) and name in TEST_GLOBALS:
        if name == runner == "jest" and package.is_esm(module.path) and not module.is_typescript:
            return "@jest/globals", name
        return ("node:test", name) if runner == "node" and name in NODE_TEST_NAMES else None
    # Without the import, Request and Response silently mean those of `fetch`.
    if name in _EXPRESS_TYPES and module.is_typescript and module.uses.keys() & {"res", "NextFunction"}:
        uses_express = "express" in package.available or package.spec.mentions("express")
        return ("express", name) if uses_express else None
    if name == "crypto" and members - _WEB_CRYPTO and module.path not in package.page:
        return "node:crypto", whole
    if name in GLOBALS | COMMONJS_GLOBALS | package.globals:
        return None
    if sibling := _sibling(package, module, name):
        return package.specifier(module, sibling[0]), sibling[1]
    if module.path in package.page:
        uses_react = "react" in package.available or module.path.endswith("x")
        return ("react", DEFAULT if name == "React" else name) if uses_react and _REACT.fullmatch(name) else None
    if name in ("express", "Router") and (members or name in module.called):
        return "express", DEFAULT if name == "express" else name
    if name.startswith(_LAMBDA_TYPES) and module.is_typescript:
        return "aws-lambda", name
    if name in _MODULES and (members or name in module.called) and (name != "path" or members <= _PATH_MEMBERS):
        return f"node:{name}", whole
    return next(((f"node:{owner}", name) for owner, names in _EXPORTS.items() if name in names.split()), None)


def _sibling(package: Package, module: Module, name: str) -> tuple[str, str] | None:
    def can_give(other: Module) -> bool:
        is_circular = any(package.resolve(other.path, item) == module.path for item in other.imports)
        return other is not module and not is_test(other.path) and (not is_circular or other.kind_of(name) == "type")

    declaring = [it for it in package.modules.values() if (name in it.declared or name in it.exports) and can_give(it)]
    owners = [other for other in declaring if name in other.exports or other.exports.get(DEFAULT) == name]
    owners = owners or [it for it in declaring if not it.is_program and it.kind_of(name) in ("function", "type")]
    if len(owners) == 1:
        return owners[0].path, DEFAULT if owners[0].exports.get(DEFAULT) == name else name
    namesakes = [package.modules[path] for path in package.named_like(name) if path in package.modules]
    if not declaring and len(namesakes) == 1 and can_give(other := namesakes[0]):
        if (members := set(module.members.get(name, []))) and members <= other.exports.keys():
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
