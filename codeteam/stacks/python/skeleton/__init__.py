"""Skeletons in Python: Flask, FastAPI and a command-line program."""

import ast
import keyword
import re
import shlex
from pathlib import PurePosixPath
from typing import ClassVar

from codeteam.stacks.python import ruff
from codeteam.stacks.skeleton.dialect import Definition, Dialect, wanted_names

_MODULES = "argparse copy csv json os re sqlite3 sys threading pytest uvicorn"
_NAMES = {
    "contextlib": "closing contextmanager",
    "datetime": "date datetime timezone",
    "pathlib": "Path",
    "typing": "Literal",
    "flask": "Blueprint Flask jsonify redirect request",
    "werkzeug.exceptions": "HTTPException",
    "fastapi": "APIRouter FastAPI Request",
    "fastapi.exceptions": "RequestValidationError",
    "fastapi.responses": "JSONResponse RedirectResponse",
    "fastapi.staticfiles": "StaticFiles",
    "fastapi.testclient": "TestClient",
    "pydantic": "BaseModel Field ValidationError",
}
_IMPORTS = {name: f"import {name}" for name in _MODULES.split()} | {
    name: f"from {module} import {name}" for module, names in _NAMES.items() for name in names.split()
}


class Python(Dialect):
    suffix = ".py"
    default_files: ClassVar = {
        **{"flask": "app.py", "fastapi": "main.py", "command": "main.py", "tests": "test_app.py"},
        **{"store": "store.py", "model": "models.py", "logic": "rules.py"},
    }
    stops = ("\n# Example", "\n# Test", "\n# Usage", "\n# Ejemplo", "\nif __name__", "\n@app", "\ndef main(")

    @classmethod
    def definitions(cls, source: str) -> list[Definition]:
        try:
            statements = ast.parse(source).body
        except (SyntaxError, ValueError):
            return []
        lines = source.split("\n")
        return [_definition(it, "\n".join(lines[it.lineno - 1 : it.end_lineno])) for it in statements]

    def link(self, files: dict[str, str]) -> dict[str, str]:
        parsed = {path: self.definitions(source) for path, source in files.items()}
        linked = {}
        for path, wanted in wanted_names(parsed).items():
            imports = [f"from {self.module(home)} import {name}" for name, home in wanted.items() if home]
            imports += [_IMPORTS[name] for name, home in wanted.items() if not home and name in _IMPORTS]
            own = sorted({self.module(other).partition(".")[0] for other in files})
            linked[path] = self.tidy(ruff.tidied(self.with_imports(files[path], imports), own))
        return linked

    @classmethod
    def tidy(cls, source: str) -> str:
        return ruff.formatted(source)

    @property
    def start(self) -> str:
        is_package = "/" in self.entry and not self.spec.runs(self.entry)
        module = self.module(self.entry).removesuffix(".__main__")
        return shlex.join(["python", "-m", module] if is_package else ["python", self.entry])

    def module(self, path: str) -> str:
        """A script sees the files of its own folder, and a package those of the project's."""
        folder, application = PurePosixPath(self.entry).parent, self.spec.application
        is_script = self.spec.runs(self.entry) and not (application and application.framework == "fastapi")
        file = PurePosixPath(path).with_suffix("")
        return ".".join((file.relative_to(folder) if is_script and file.is_relative_to(folder) else file).parts)

    def attribute(self, name: str) -> str:
        return f"{name}_" if keyword.iskeyword(name) or name in ("date", "json", "copy", "schema") else name

    def pattern(self, prefixes: list[str]) -> str:
        return f"^({'|'.join(map(re.escape, prefixes))})"

    def joined(self, parts: list[str]) -> str:
        return "_".join(parts)

    def literal(self, value: object) -> str:
        """A value that a scenario keeps is a variable in a test."""
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self.literal(item)}" for key, item in value.items()) + "}"
        if isinstance(value, str) and (whole := re.fullmatch(r"\{\{(\w+)\}\}", value)):
            return whole[1]
        if isinstance(value, str) and re.fullmatch(r"(?:[^{}]*\{\{\w+\}\})+[^{}]*", value):
            return "f" + repr(value.replace("{{", "{").replace("}}", "}"))
        return repr(value)


def _definition(statement: ast.stmt, code: str) -> Definition:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        bound = frozenset((it.asname or it.name).partition(".")[0] for it in statement.names)
        return Definition("", code, bound, is_import=True)
    nodes = list(ast.walk(statement))
    target = statement.targets[0] if isinstance(statement, ast.Assign) else getattr(statement, "target", None)
    local = {it.arg for it in nodes if isinstance(it, ast.arg)}
    local |= {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    uses = frozenset(it.id for it in nodes if isinstance(it, ast.Name)) - local
    name = getattr(statement, "name", "") or (getattr(target, "id", "") if not isinstance(statement, ast.For) else "")
    return Definition(str(name), code, uses)


DIALECTS = {"python": Python}
