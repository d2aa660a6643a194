"""Calls a function of a library from the shell, so that a scenario can see what it returns."""

import json
import re
import shlex

from codeteam.stacks.project import Project, is_test

A_METHOD = 77  # the exit code where the name is a method's, which cannot be called alone

_PYTHON = """\
import contextlib, importlib, json, sys
sys.path[:0] = [".", "src"]
with contextlib.redirect_stdout(sys.stderr):
    names = vars(importlib.import_module(sys.argv[1]))
    result = eval(sys.argv[2], {"true": True, "false": False, "null": None} | names)
print(json.dumps(json.loads(json.dumps(result, default=repr), parse_float=lambda it: round(float(it), 9))))"""
_NODE = """\
const [file, call] = process.argv.slice(1), print = console.log;
console.log = console.error;
import(require("url").pathToFileURL(file)).then(async (loaded) => {
  const name = call.split("(")[0], main = loaded.default;
  const found = loaded[name] ?? main?.[name] ?? (typeof main === "function" ? main : undefined);
  if (!found) throw new ReferenceError(`${name} is not exported by ${file}`);
  const result = await new Function(name, `return ${call}`)(found);
  print(JSON.stringify(result, (_, it) => (typeof it === "number" ? Number(it.toFixed(9)) : it)));
});"""


def call_command(project: Project, call: str) -> str:
    name = re.escape(call.partition("(")[0])
    defines = re.compile(
        rf"^(?:async )?(?:def|class) {name}\b|function\*? {name}\b|\b{name} *[=:]|^\s*{name}\(.*\{{$", re.M
    )
    sources = project.sources(".py", ".js", ".mjs", ".cjs")
    found = [path for path, text in sources.items() if not is_test(path) and defines.search(text)]
    found.sort(key=lambda path: not re.search(rf"(?:def|function) {name}\b", sources[path]))
    method = re.compile(rf"^(?:export )?(?:default )?class (?s:.*?)^[ \t]+(?:(?:def|async|static) )*{name}\(", re.M)
    is_function = any(
        re.search(rf"^(?:export )?(?:async )?(?:def|function) {name}\b", it, re.M) for it in sources.values()
    )
    if not is_function and any(method.search(text) for text in sources.values()):
        return f"exit {A_METHOD}"
    if not found:
        return shlex.join(["echo", json.dumps(f"No file defines {call.partition('(')[0]}")]) + "; exit 1"
    if found[0].endswith(".py"):
        module = found[0].removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return shlex.join(["python", "-c", _PYTHON, module, call])
    return shlex.join(["node", "-e", _NODE, found[0], call])
