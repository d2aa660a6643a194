"""How a package is started."""

import posixpath
import re
import shlex

from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import Package, is_configuration, stem, table
from codeteam.stacks.node.syntax import TYPESCRIPT
from codeteam.stacks.project import is_test
from codeteam.stacks.stack import Entry

_USUAL_NAMES = ("server", "cli", "main", "index", "app")
_RUN_FILE = re.compile(
    r"\b(?:node|nodemon|tsx|ts-node(?:-dev)?)(?: +(?:watch|(?:-r|--import|--require|--loader) \S+|-\S+))*+ +([\w./-]+)"
)
_SEES_NPM = re.compile(r"npm_|INIT_CWD|child_process")  # its variables, and the PATH that it extends
_ACTS = re.compile(
    r"\A#!|require\.main|import\.meta\.(?:main|filename)|^(?:await |void )?(?:main|run|start\w*|console\.log)\(", re.M
)


def run_files(command: str) -> list[str]:
    """The paths that a command line hands to Node."""
    return [path for path in _RUN_FILE.findall(command) if "node_modules" not in path]


def given_commands(package: Package) -> list[str]:
    """Those that the description gives."""
    return [package.spec.start, *(example.command for example in package.spec.examples)]


def main_file(package: Package) -> str | None:
    """The program, as the sources and the description tell it; None for a library."""
    shown = (package.source_of(name) for command in given_commands(package) for name in run_files(command))
    if (found := next((path for path in shown if path and not is_test(path)), None)) or package.is_sam:
        return found
    imported = {target for path, targets in package.graph.items() if not is_test(path) for target in targets}
    planned = [path for path in package.sources if path not in package.modules and not is_configuration(path)]
    planned = [path for path in planned if not package.is_for_browser(path) and package.spec.kind != "library"]
    candidates = [path for path in package.graph if _acts(package.modules[path])] + planned

    def rank(path: str) -> tuple[bool, bool, int, int, str]:
        name = posixpath.basename(stem(path))
        usual = _USUAL_NAMES.index(name) if name in _USUAL_NAMES else len(_USUAL_NAMES)
        return not _is_server(package, path), path in imported, usual, path.count("/"), path

    return min((path for path in candidates if not is_test(path)), key=rank, default=None)


def compiled_path(package: Package, path: str) -> str:
    """Where tsc puts what it makes of a source, from the package's folder."""
    path = package.local(path)
    if path.endswith(TYPESCRIPT) and (output := package.options.get("outDir")):
        root = posixpath.normpath(f"/{package.options.get('rootDir', source_root(package))}")
        path = posixpath.normpath(posixpath.join(str(output), posixpath.relpath(f"/{path}", root)))
    return re.sub(r"tsx?$", "js", path)


def source_root(package: Package) -> str:
    """The folder that holds all the TypeScript to be compiled."""
    compiled = [it for it in package.sources if it.endswith(TYPESCRIPT) and not (is_configuration(it) or is_test(it))]
    return posixpath.commonpath([posixpath.dirname(package.local(path)) for path in compiled] or [""])


def entry_of(package: Package) -> Entry | None:
    start = package.scripts.get("start")
    named = run_files(start) if start else _binaries(package)
    file = next(filter(None, map(package.source_of, named)), None) or main_file(package)
    if not file or not (start or file in package.modules):
        return None
    runner = next((name for name in ("tsx", "ts-node") if name in package.dependencies), None)
    if start:
        command = "npm start"
    elif runner and file.endswith(TYPESCRIPT):
        command = f"npx {runner} {shlex.quote(package.local(file))}"
    else:
        command = f"node {shlex.quote(compiled_path(package, file))}"
    return Entry(inside(package, command), file, _is_server(package, file), inside(package, _without_npm(package)))


def _without_npm(package: Package) -> str:
    """The start script, where npm would add nothing to it but its own start-up time."""
    start = package.scripts.get("start", "")
    is_configured = {"prestart", "poststart"} & package.scripts.keys() or package.project.sources(".npmrc")
    needs_npm = is_configured or any(_SEES_NPM.search(module.source) for module in package.modules.values())
    return start if re.fullmatch(r"node [\w./-]+", start) and not needs_npm else ""


def roots_of(package: Package) -> list[str]:
    """What package.json points at; and in a library, the index, or else every file that exports something."""
    named = [*_binaries(package), str(package.manifest.get("main", ""))]
    named += re.findall(r"[\w./-]+\.[cm]?[jt]s\b", f"{package.scripts} {package.manifest.get('exports', '')}")
    named += re.findall(r"[\w./-]+", " ".join(given_commands(package)))
    found = [path for name in named if name and (path := package.source_of(name))]
    if not (package.is_sam or package.is_vite or entry_of(package)):
        index = min((it for it in package.sources if posixpath.basename(stem(it)) == "index"), key=len, default=None)
        found += [index] if index else [path for path, module in package.modules.items() if module.exports]
    return list(dict.fromkeys(found))


def inside(package: Package, command: str) -> str:
    """As a user would type it at the project's root."""
    return f"(cd {shlex.quote(package.folder[:-1])} && {command})" if package.folder and command else command


def _acts(module: Module) -> bool:
    """Whether loading the file is meant to do something."""
    return module.is_program or bool(_ACTS.search(module.source)) or not (module.exports or module.exports_more)


def _is_server(package: Package, path: str) -> bool:
    return any(module.listens for module in package.reached(path))


def _binaries(package: Package) -> list[str]:
    named = package.manifest.get("bin")
    return [named] if isinstance(named, str) else [str(path) for path in table(package.manifest, "bin").values()]
