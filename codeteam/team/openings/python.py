"""How a Python file starts and ends."""

import posixpath
import re

from codeteam.team.openings.outline import Opening, Outline

_NAME = re.compile(r"^(?:(?:async )?def |class )?([A-Za-z]\w*)(?= ?[(:=])", re.M)
_SERVER = """from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlparse(self.path).path
        query = parse_qs(urlparse(self.path).query)"""


class PythonOpening(Opening):
    def opening(self, outline: Outline) -> str:
        imports = [
            f"from {_module(path, outline.path)} import {', '.join(names)}"
            for path, shown in outline.imports.items()
            if (names := [name for name in dict.fromkeys(_NAME.findall(shown)) if name != "main"])
        ]
        if outline.usage.source:
            return "\n".join(["import sys", *imports, "", "", "def main():", *_reading(outline)])
        if outline.is_plain_server and outline.spec.endpoints[0].methods in ((), ("GET",)):
            return _SERVER
        if outline.is_helper and outline.functions:
            signature = outline.functions[0] + ":" * outline.functions[0].endswith(")")
            comment = [f"# {example}"] if (example := outline.example_of_result) else []
            return "\n".join([*imports, *["", ""] * bool(imports), *comment, f"def {signature}"])
        return "\n".join(imports)

    def stop(self, outline: Outline) -> tuple[str, ...]:
        if outline.is_helper:
            return ("\nif __name__", "\ndef main(", "\nprint(", "\n# Example", "\n# Test")
        return ()

    def finish(self, outline: Outline, code: str) -> str:
        if outline.usage.source and "\ndef main():" in code and not re.search(r"(?<!def )\bmain\(\)", code):
            return f'{code}\n\nif __name__ == "__main__":\n    main()\n'
        return code


def _reading(outline: Outline) -> list[str]:
    if outline.usage.source == "stdin":
        return ["    text = sys.stdin.read()"]
    comment = [f"    # For example: {outline.example_of_arguments}"] if outline.usage.arguments else []
    return [*comment, "    args = sys.argv[1:]"]


def _module(path: str, importer: str) -> str:
    is_sibling = posixpath.dirname(path) == posixpath.dirname(importer)
    name = posixpath.basename(path) if is_sibling and posixpath.dirname(path) == "src" else path
    return name.removeprefix("src/").removesuffix(".py").replace("/", ".")
