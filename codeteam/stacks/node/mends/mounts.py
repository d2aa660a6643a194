"""Mounts an Express router where its routes were asked for. A model that doubles a prefix never sees it."""

import posixpath
import re
from functools import partial

from codeteam.spec import Route
from codeteam.stacks.node.imports import DEFAULT, WHOLE
from codeteam.stacks.node.interface import ROUTE
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import Package, stem
from codeteam.stacks.project import Mending

_MOUNT = re.compile(r"""^(?P<app>[\w$]+)\.use\((?:['"](?P<prefix>/[^'"]*)['"], *)?(?P<router>[\w$]+)\)""", re.M)


def mend_mounts(mending: Mending, package: Package) -> None:
    for module in package.modules.values() if mending.scaffold else ():
        if module.listens and not module.broken:
            source = _MOUNT.sub(partial(_mounted, package, module), module.source)
            mending.write(module.path, source, "Mounted a router where its routes were asked for")


def _mounted(package: Package, module: Module, mount: re.Match[str]) -> str:
    """Only a router that serves none of the routes is moved: to a shorter prefix, or to its file's name."""
    file, routes = _routes_of(package, module, mount["router"])
    if not routes or module.uses[mount["router"]] > 2:  # its import, and this mount
        return mount[0]
    asked = {(it.method, it.shape) for it in package.spec.routes}

    def served(prefix: str) -> int:
        return len(asked & {(method, Route.of(method, prefix + path).shape) for method, path in routes})

    written = (mount["prefix"] or "").rstrip("/")
    shorter = [written[it.start() :] for it in re.finditer("/|$", written)]
    best = max([*shorter, f"/{posixpath.basename(stem(file))}"], key=served)
    if served(written) or not served(best):
        return mount[0]
    return f"{mount['app']}.use('{best or '/'}', {mount['router']})"


def _routes_of(package: Package, module: Module, local: str) -> tuple[str, list[tuple[str, str]]]:
    """The file, methods and paths of an imported router. Middleware from the same file has none."""
    for statement in module.imports:
        other = package.modules.get(package.resolve(module.path, statement) or "")
        export = next((it.name for it in statement.bindings if it.local == local), None)
        if other and export:
            router = other.exports.get(DEFAULT if export == WHOLE else export)
            routes = [(method.upper(), path) for owner, method, path in ROUTE.findall(other.source) if owner == router]
            return other.path, [] if "USE" in dict(routes) else routes
    return "", []
