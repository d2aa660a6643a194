"""How a JavaScript or TypeScript file starts and ends."""

import posixpath
import re

from codeteam.spec.text import affirms
from codeteam.team.openings.outline import Opening, Outline

_EXPORTED = re.compile(r"^export (?:async )?(?:function|class|const|let|interface|type|enum) (\w+)", re.M)
_DEFINED = re.compile(r"^(?:async )?(?:function|class) (\w+)|^const (\w+) = (?:async )?(?:\(|function|\w+ =>)", re.M)
_LISTED = re.compile(r"^(?:module\.exports =|export) \{([\w\s,]+)\}", re.M)
_DEFAULT = re.compile(r"^(?:module\.exports =|export default)(?: (?:async )?function| class)? (\w+)", re.M)
_SERVER = """const server = http.createServer((req, res) => {
  const { pathname, searchParams } = new URL(req.url, 'http://localhost');"""


class NodeOpening(Opening):
    def opening(self, outline: Outline) -> str:
        modules = _uses_modules(outline)
        lines = [line for path, shown in outline.imports.items() if (line := _import(outline, path, shown))]
        if outline.spec.endpoints and outline.spec.mentions("express") and _uses_express(outline):
            lines.insert(0, "import express from 'express';" if modules else "const express = require('express');")
        if outline.usage.source == "stdin":
            lines.insert(0, "import fs from 'fs';" if modules else "const fs = require('fs');")
            body = ["const text = fs.readFileSync(0, 'utf8').trim();"]
        elif outline.usage.source:
            comment = [f"// For example: {outline.example_of_arguments}"] if outline.usage.arguments else []
            body = [*comment, "const args = process.argv.slice(2);"]
        elif outline.is_plain_server and not outline.path.endswith(".ts"):
            lines.insert(0, "import http from 'http';" if modules else "const http = require('http');")
            body = [_SERVER]
        elif outline.is_helper and outline.functions:
            signature = outline.functions[0]
            if outline.path.endswith(".ts"):
                signature = signature.partition("(")[0] + "("  # the types are the model's to choose
            comment = [f"// {example}"] if (example := outline.example_of_result) else []
            body = [*comment, f"{'export ' * modules}function {signature}{' {' * signature.endswith(')')}"]
        else:
            body = []
        return "\n\n".join("\n".join(part) for part in (lines, body) if part)

    def stop(self, outline: Outline) -> tuple[str, ...]:
        return ("\nconsole.log(", "\n// Example", "\n// Test", "\nmodule.exports") if outline.is_helper else ()

    def finish(self, outline: Outline, code: str) -> str:
        names = ["".join(groups) for groups in _DEFINED.findall(code)]
        if outline.is_helper and names and not re.search(r"^export |\bexports\b", code, re.M):
            return f"{code}\n{'export' if _uses_modules(outline) else 'module.exports ='} {{ {', '.join(names)} }};\n"
        return code


def _uses_modules(outline: Outline) -> bool:
    asked = affirms(outline.spec.text, r'ESM|ES6? modules?|m[oó]dulos ES6?|"?type"?: "?module')
    return outline.path.endswith((".ts", ".mjs")) or (asked and not outline.path.endswith(".cjs"))


def _uses_express(outline: Outline) -> bool:
    return outline.is_entry or bool(re.search(r"\b(?:route[rs]*|rutas|app)\b", outline.path))


def _import(outline: Outline, path: str, shown: str) -> str:
    target = posixpath.relpath(path, posixpath.dirname(outline.path) or ".").removesuffix(".ts")
    target = target if target.startswith("../") else f"./{target}"
    listed = [name for names in _LISTED.findall(shown) for name in re.findall(r"\w+", names)]
    if default := _DEFAULT.search(shown):
        # Several files may each call theirs `router`.
        stem = re.sub(r"\W", "", posixpath.splitext(posixpath.basename(path))[0])
        binding = f"{stem}Router" if default[1] == "router" else default[1]
    elif names := dict.fromkeys([*_EXPORTED.findall(shown), *listed]):
        binding = f"{{ {', '.join(names)} }}"
    else:
        return ""
    return f"import {binding} from '{target}';" if _uses_modules(outline) else f"const {binding} = require('{target}');"
