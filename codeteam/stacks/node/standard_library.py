"""The modules and global names that Node and the test runners provide."""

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
