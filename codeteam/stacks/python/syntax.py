"""What one Python file says: its syntax, its imports and its interface."""

import ast
import copy
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from codeteam.report import Problem
from codeteam.stacks.parts import Statement
from codeteam.stacks.python import ruff

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
_LONGEST_VALUE = 400
_TOP_LEVEL = re.compile(r"(?m)^(?=def |async def |class |if |import |from |@|\w+ *[=(.]|type )")
_ENVIRONMENT = re.compile(r"TYPE_CHECKING|sys\.version|platform|os\.name")


@dataclass(frozen=True)
class Import:
    node: ast.Import | ast.ImportFrom
    module: str  # with its leading dots
    name: str | None  # None for `import module`
    bound: str
    optional: bool  # inside `try` or `if`, where it may never be needed

    @property
    def top(self) -> str:
        """The `a` of `a.b`. Empty for a relative import."""
        return self.module.partition(".")[0]


@dataclass(frozen=True)
class Module:
    tree: ast.Module
    nodes: tuple[ast.AST, ...]
    imports: tuple[Import, ...]
    defined: dict[str, ast.AST]  # the top-level names, imported ones included
    loaded: frozenset[str]  # the names that it reads, in code or in strings
    is_partial: bool = False  # some of it is in a newer Python's syntax, and was left out

    @property
    def is_open(self) -> bool:
        """Its names cannot be listed by reading it."""
        is_dynamic = {"*", "__getattr__"} & self.defined.keys() or {"globals", "exec", "setattr"} & self.loaded
        return self.is_partial or bool(is_dynamic)


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.removeprefix("\ufeff"))
            compile(tree, "", "exec", dont_inherit=True)  # a `return` outside a function passes the parser
        nodes = tuple(ast.walk(tree))
        loaded = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        loaded |= {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        defined = dict(_bindings(tree))
        defined |= {name: node for node in nodes if isinstance(node, ast.Global) for name in node.names}
        return Module(tree, nodes, tuple(_imports(tree, False)), defined, frozenset(loaded))
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("the file is not Python that can be read")


def parse(source: str) -> Module | None:
    """None where no Python could read it."""
    if isinstance(result := _compiled(source), Module):
        return result
    # Ruff's parser knows newer syntax than ours. Its rules here are those that `compile` applies.
    if "\0" in source or ruff.findings(source, "F404,F622,F70,PLE0115,PLE0117,PLE0118,PLE1142", target=""):
        return None
    parts = (it if isinstance(_compiled(it), Module) else "\n" * it.count("\n") for it in _TOP_LEVEL.split(source))
    if not isinstance(rest := _compiled("".join(parts)), Module):
        return None
    return replace(rest, loaded=frozenset(re.findall(r"\w+", source)), is_partial=True)


def syntax_problem(path: str, source: str, *, as_ours: bool = False) -> Problem | None:
    """What only a newer Python can read is a problem only `as_ours`."""
    error = _compiled(source)
    if isinstance(error, Module) or (not as_ours and parse(source)):
        return None
    line = "".join(source.split("\n")[error.lineno - 1 : error.lineno]).strip()[:120] if error.lineno else ""
    message = f"{type(error).__name__}: {error.msg}" + (f", in `{line}`" if line else "")
    return Problem(check="syntax", file=path, line=error.lineno, message=message)


def interface(source: str) -> str:
    module = parse(source)
    return "\n".join(map(ast.unparse, _outline(module.tree.body if module else [])))


def statements(source: str) -> list[Statement]:
    try:
        with warnings.catch_warnings(action="ignore"):  # not compiled, since it may be a piece of a function
            return [_statement(node) for node in ast.parse(source.removeprefix("\ufeff")).body]
    except (SyntaxError, ValueError, RecursionError):
        return []


def _statement(node: ast.stmt) -> Statement:
    end = node.end_lineno or node.lineno
    if isinstance(node, Definition):
        start = min(it.lineno for it in [node, *node.decorator_list]) - 1
        return Statement(start, end, node.name, is_function=True, inner=[_statement(it) for it in node.body])
    target = (
        node.targets[0] if isinstance(node, ast.Assign) else node.target if isinstance(node, ast.AnnAssign) else None
    )
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return Statement(node.lineno - 1, end, ast.unparse(target) if target else "", is_import=is_import)


def root_name(node: ast.AST) -> str:
    """The `a` of `a.b(c).d`."""
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _outline(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The public definitions and assignments, with `...` for function bodies and long values."""
    dots = ast.Constant(...)
    for node in map(copy.copy, body):
        if isinstance(node, Definition) and (node.name == "__init__" or not node.name.startswith("_")):
            summary = [ast.Expr(ast.Constant(line)) for line in (ast.get_docstring(node) or "").splitlines()[:1]]
            fields = [it for it in node.body if node.name == "__init__" and ast.unparse(it).startswith("self.")]
            members = node.body if isinstance(node, ast.ClassDef) else fields
            # Without an annotation, only this shows the shape of the result.
            is_plain = isinstance(node, Function) and not node.returns and not node.decorator_list
            results = [it for it in ast.walk(node) if is_plain and isinstance(it, ast.Return)][:1]
            node.body = [*summary, *_outline(members), *[ast.Expr(dots)] * bool(results), *results] or [ast.Expr(dots)]
            yield node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not re.match(r"(self\.)?_", ast.unparse(node)):
            if node.value and len(ast.unparse(node.value)) > _LONGEST_VALUE:
                node.value = ast.Call(node.value.func, [dots], []) if isinstance(node.value, ast.Call) else dots
            yield node


def _imports(parent: ast.AST, optional: bool) -> Iterator[Import]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Import):
            yield from (Import(node, it.name, None, it.asname or it.name.split(".")[0], optional) for it in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (Import(node, module, it.name, it.asname or it.name, optional) for it in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imports(node, optional or _is_guard(node))


def _is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        return any(not it.type or re.search("Import|Module", ast.unparse(it.type)) for it in node.handlers)
    return isinstance(node, ast.If) and bool(_ENVIRONMENT.search(ast.unparse(node.test)))


def _bindings(parent: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Definition):
            yield node.name, node
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.split(".")[0], node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, parent
        else:
            yield from _bindings(node)
