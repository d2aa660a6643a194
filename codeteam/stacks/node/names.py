"""Which names a file uses without defining them, and what defines them elsewhere."""

from collections import defaultdict

from tree_sitter import Node

from codeteam.stacks.node.syntax import bound_names, field, line, parts, text, walk

BUILTIN_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
    stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)
GLOBALS = frozenset(
    """AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Blob
    Boolean BroadcastChannel Buffer ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy Crypto CryptoKey
    CustomEvent DOMException DataView Date DecompressionStream Error EvalError Event EventTarget File
    FinalizationRegistry Float32Array Float64Array FormData Function Headers Infinity Int16Array Int32Array Int8Array
    Intl Iterator JSON Map Math MessageChannel MessageEvent MessagePort NaN Number Object PerformanceObserver Promise
    Proxy RangeError ReadableStream ReferenceError Reflect RegExp Request Response Set SharedArrayBuffer String Symbol
    SyntaxError TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError URIError URL
    URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly WebSocket
    WritableStream arguments atob awslambda btoa clearImmediate clearInterval clearTimeout console crypto decodeURI
    decodeURIComponent encodeURI encodeURIComponent escape eval fetch global globalThis isFinite isNaN navigator
    parseFloat parseInt performance process queueMicrotask setImmediate setInterval setTimeout structuredClone
    undefined unescape""".split()  # noqa: SIM905
)
COMMONJS_GLOBALS = frozenset({"require", "module", "exports", "__dirname", "__filename"})
NODE_TEST_NAMES = frozenset({"describe", "it", "test", "before", "after", "beforeEach", "afterEach"})
TEST_GLOBALS = NODE_TEST_NAMES | {"expect", "jest", "vi", "beforeAll", "afterAll", "context", "suite", "xit", "fail"}

# Names that can only mean one thing: each with its module, and whether it is the whole module or one export.
WHOLE_MODULES = {name: name for name in ("assert", "fs", "http", "https", "os", "path", "readline", "util", "zlib")}
WHOLE_MODULES |= {"express": "express"}
NAMED_EXPORTS = {
    name: module
    for module, names in {
        "fs": "readFileSync writeFileSync appendFileSync existsSync mkdirSync readdirSync statSync createReadStream",
        "crypto": "randomUUID randomBytes createHash createHmac",
        "events": "EventEmitter",
        "readline": "createInterface",
        "child_process": "execSync execFileSync spawnSync",
        "url": "fileURLToPath pathToFileURL",
        "util": "promisify",
        "http": "IncomingMessage ServerResponse",
    }.items()
    for name in names.split()
}

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition", "function")
_SCOPES = {*_FUNCTIONS, "program", "statement_block", "for_statement", "for_in_statement", "catch_clause", "class"}
_SCOPES |= {"switch_body", "function_signature", "function_type", "method_signature"}
_USES = {"identifier", "type_identifier", "shorthand_property_identifier"}


def free_names(root: Node, *, strict: bool) -> dict[str, int]:
    """Each with the line of its first use. Outside `strict` mode, assigning to a name creates it."""
    scopes: dict[str, list[range]] = defaultdict(list)
    uses: list[Node] = []
    not_uses: set[int] = set()
    for node in walk(root):
        if node.type in _USES:
            uses.append(node)
        elif node.type == "export_statement" and node.child_by_field_name("source"):
            not_uses.update(part.id for part in walk(node))
        elif node.type in ("export_specifier", "import_specifier") and node.child_by_field_name("alias"):
            not_uses.add(parts(node)[node.type == "export_specifier"].id)
        elif node.type == "nested_type_identifier":
            not_uses.add(parts(node)[-1].id)
        names, scope = _declared(node, root, strict)
        for name in names:
            not_uses.add(name.id)
            scopes[text(name)].append(range(scope.start_byte, scope.end_byte))
    free: dict[str, int] = {}
    for use in uses:
        if use.id not in not_uses and not any(use.start_byte in scope for scope in reversed(scopes[text(use)])):
            free.setdefault(text(use), line(use))
    return free


def _declared(node: Node, root: Node, strict: bool) -> tuple[list[Node], Node]:
    kind, child = node.type, node.child_by_field_name
    if kind == "variable_declarator" and node.parent:
        return bound_names(child("name")), _around(node, hoisted=node.parent.type == "variable_declaration")
    if kind == "formal_parameters":
        return bound_names(node), node.parent or root
    if kind in ("arrow_function", "catch_clause"):
        return bound_names(child("parameter")), node
    if kind in ("function_expression", "generator_function", "class"):
        return bound_names(child("name")), node
    if kind.endswith("_declaration") or kind in ("function_signature", "internal_module", "type_parameter"):
        return bound_names(child("name")), _around(node, hoisted=kind == "function_declaration" and not strict)
    if kind == "for_in_statement" and (child("kind") or not strict):
        scope = {"": root, "var": _around(node, hoisted=True)}.get(field(node, "kind"), node)
        return bound_names(child("left")), scope
    if kind in ("import_clause", "namespace_import", "import_specifier", "import_require_clause"):
        return [part for part in parts(node) if part.type == "identifier"][-1:], root
    if kind == "assignment_expression" and not strict:
        return bound_names(child("left")), root
    if kind == "unary_expression" and field(node, "operator") == "typeof":  # asking whether a name exists
        return bound_names(child("argument")), root
    return [], root


def _around(node: Node, *, hoisted: bool) -> Node:
    while node.parent:
        node = node.parent
        if node.type in (_FUNCTIONS if hoisted else _SCOPES):
            break
    return node
