"""Mounts an Express router where its routes were asked for. A model that doubles a prefix never sees it."""

import posixpath
import re
from functools import partial

from codeteam.spec import Route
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
    imports = (it for it in module.imports if mount["router"] in (binding.local for binding in it.bindings))
    router = next((package.modules.get(package.resolve(module.path, it) or "") for it in imports), None)
    routes = ROUTE.findall(router.source) if router else []
    if not router or len({owner for owner, _, _ in routes}) != 1 or any(method == "use" for _, method, _ in routes):
        return mount[0]
    asked = {(it.method, it.shape) for it in package.spec.routes}

    def served(prefix: str) -> int:
        return len(asked & {(method.upper(), Route.of(method, prefix + path).shape) for _, method, path in routes})

    written = (mount["prefix"] or "").rstrip("/")
    shorter = [written[it.start() :] for it in re.finditer("/|$", written)]
    best = max([*shorter, f"/{posixpath.basename(stem(router.path))}"], key=served)
    if served(written) or not served(best):
        return mount[0]
    return f"{mount['app']}.use('{best or '/'}', {mount['router']})"
