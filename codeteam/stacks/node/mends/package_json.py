"""Keeps package.json in step with the code and the description."""

import json
import re
import shlex
from contextlib import suppress

from codeteam.spec import find_named
from codeteam.stacks.node.dependencies import called_by, imported_by, may_declare
from codeteam.stacks.node.entries import compiled_path, main_file
from codeteam.stacks.node.mends.module_systems import chooses_esm
from codeteam.stacks.node.mends.tsconfig import scaffold_tsconfig
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import MANIFEST, TSCONFIG, Json, Package, declared_in, is_configuration, table
from codeteam.stacks.node.runtime import node_on_path
from codeteam.stacks.node.standard_library import BUILTIN_MODULES
from codeteam.stacks.node.syntax import TYPESCRIPT
from codeteam.stacks.node.testing import runner_of, script_for
from codeteam.stacks.node.versions import TOOLS, VERSIONS, is_development_only, types_of, version_for
from codeteam.stacks.project import Mending, is_test
from codeteam.tools import NODE_MAJOR

_SECTIONS = ("dependencies", "devDependencies")
_ORDER = ("name", "version", "description", "private", "type", "main", "bin", "engines", "scripts", *_SECTIONS)
# From these releases on they bring their own types, and their @types packages are empty.
_TYPED_SINCE = {"uuid": 11, "bcryptjs": 3, "node-fetch": 3, "inquirer": 10}


def mend_manifests(mending: Mending, package: Package, absent: set[tuple[str, str]]) -> None:
    """`absent` holds the packages and versions that the registry does not have."""
    path, project = package.manifest_path, mending.project
    # Someone's loose TypeScript files cannot be built until they have both manifests.
    is_loose = package.is_typescript and mending.only is None and not find_named(MANIFEST, project.expected)
    if path == MANIFEST and (mending.scaffold or is_loose):
        if package.spec.node.rejects(MANIFEST):
            return
        if package.is_typescript and (mending.scaffold or TSCONFIG not in package.expected):
            _write(mending, TSCONFIG, scaffold_tsconfig(package, esm=chooses_esm(package)))
        _write(mending, path, _without_absent(scaffold_manifest(Package(project)), absent))
    elif package.manifest or project.texts.get(path, "{}").strip() == "{}":  # else it cannot be read
        modules = [module for module in package.for_node if mending.may_touch(module.path)]
        if (manifest := _without_absent(_completed(package, modules), absent)) != package.manifest:
            _write(mending, path, manifest)


def scaffold_manifest(package: Package) -> Json:
    """What a model or the user added to an earlier one stays, packages aside."""
    spec, main, esm = package.spec, main_file(package), chooses_esm(package)
    runner = runner_of(package, scaffold=True)
    kept = {key: value for key, value in package.manifest.items() if key not in (*_SECTIONS, "jest")}
    manifest: Json = {"name": spec.node.name or "app", "version": "1.0.0", "private": True} | kept
    manifest |= {"type": "module" if esm else "commonjs", "scripts": _scripts(package, main, runner, esm)}
    if spec.node.oldest_node and not package.is_sam:
        manifest["engines"] = {"node": f">={spec.node.oldest_node}"}
    if main:
        manifest["main"] = compiled_path(package, main)
    elif not package.source_of(str(manifest.get("main"))):
        manifest.pop("main", None)
    if package.tests and runner == "jest" and not any(path.startswith("jest.config.") for path in package.expected):
        manifest["jest"] = _jest_settings(package)
    # Until every file is written, the description is the best guess at what they will import.
    is_asked = spec.node.lists_dependency if len(package.modules) == len(package.sources) else spec.mentions
    names = [*filter(is_asked, VERSIONS), *filter(spec.mentions, TOOLS)]
    names += called_by(*manifest["scripts"].values(), *(example.command for example in spec.examples))
    if package.is_vite and any(path.endswith((".jsx", ".tsx")) for path in package.sources):
        names += ["react", "react-dom", "@vitejs/plugin-react"]
    if package.is_typescript:
        names += ["typescript", *["esbuild"] * package.is_sam, *["ts-jest"] * ("jest" in names)]
    for name, section in _needed(package, list(package.modules.values()), names).items():
        version = _asked_version(package, name) or package.dependencies.get(name) or _version(package, name)
        manifest.setdefault(section, {})[name] = version
    return {key: manifest[key] for key in (*_ORDER, *manifest) if manifest.get(key, {}) != {}}


def _scripts(package: Package, main: str | None, runner: str, esm: bool) -> dict[str, str]:
    scripts = {"build": "tsc"} if package.is_typescript else {}
    if main:
        scripts["start"] = f"node {shlex.quote(compiled_path(package, main))}"
        watchers = list(filter(package.spec.mentions, ("ts-node-dev", "nodemon", "ts-node", "tsx")))
        if watchers or package.spec.node.wants_dev_script:
            scripts["dev"] = f"{_watcher(package, watchers, esm)} {shlex.quote(main)}"
    if package.is_vite:
        scripts |= {"dev": "vite", "build": "tsc && " * package.is_typescript + "vite build", "preview": "vite preview"}
        if main and main.endswith(TYPESCRIPT):  # tsc only checks the types here
            scripts["start"] = f"tsx {shlex.quote(main)}"
    if package.tests:
        scripts["test"] = script_for(package, runner, esm=esm)
    scripts |= package.spec.node.scripts
    return scripts | {name: it for name, it in package.scripts.items() if name not in ("start", "test", *scripts)}


def _watcher(package: Package, asked: list[str], esm: bool) -> str:
    if not package.is_typescript:
        return "nodemon" if "nodemon" in asked else "node --watch"
    runner = "tsx" if esm or "tsx" in asked else "ts-node"
    if "nodemon" in asked and "ts-node-dev" not in asked:
        return f"nodemon --ext ts --exec {runner}"
    return asked[0] if asked and runner != "tsx" else "tsx watch"


def _jest_settings(package: Package) -> Json:
    settings: Json = {"testEnvironment": "node", "testMatch": [f"<rootDir>/{path}" for path in package.tests]}
    if package.is_typescript:
        # The build checks the types.
        compiler = {"module": "commonjs", "target": "ES2022", "esModuleInterop": True, "isolatedModules": True}
        settings["transform"] = {r"\.ts$": ["ts-jest", {"diagnostics": False, "tsconfig": compiler}]}
        settings["moduleNameMapper"] = {r"^(\.{1,2}/.*)\.js$": "$1"}
    return settings


def _completed(package: Package, modules: list[Module]) -> Json:
    """Someone's own manifest: only what is missing is added, and only what cannot be installed goes."""
    manifest = dict(package.manifest)
    default_test = script_for(package, runner_of(package), esm=False) if modules and package.tests else ""
    tools = called_by(*({"test": default_test} | package.scripts).values())
    for name, section in _needed(package, modules, [it for it in tools if it not in package.available]).items():
        if name not in package.available:
            manifest[section] = dict(sorted((table(manifest, section) | {name: _version(package, name)}).items()))
    for section in _SECTIONS if not package.is_bundled else ():  # a bundler may stand packages in for Node's own
        if built_in := [name for name in table(manifest, section) if name.removeprefix("node:") in BUILTIN_MODULES]:
            manifest[section] = {name: it for name, it in table(manifest, section).items() if name not in built_in}
    return manifest


def _needed(package: Package, modules: list[Module], named: list[str]) -> dict[str, str]:
    """Of what the modules import and what is `named`, all that may be declared, each with its section."""
    at_run_time = set(named)
    for module in modules:
        if not is_test(module.path) and not is_configuration(module.path):
            at_run_time.update(imported_by(package, module))
    names = at_run_time.union(*(imported_by(package, module) for module in modules))
    written = modules or package.modules.values()
    is_typed = any(it.is_typescript for it in written) if written else package.is_typescript
    if "typescript" in (*names, *package.available) and is_typed:
        untyped = (it for it in names if _major(package.available.get(it, "")) < _TYPED_SINCE.get(it, 1000))
        names |= {"@types/node", *map(types_of, untyped)} & VERSIONS.keys()
    allowed = sorted(name for name in names if may_declare(package.spec, name))
    return {name: _SECTIONS[name not in at_run_time or is_development_only(name)] for name in allowed}


def _asked_version(package: Package, name: str) -> str | None:
    asked = package.spec.node.version_of(name)
    return VERSIONS[name] if asked and VERSIONS.get(name, "").startswith(f"^{asked.lstrip('^~')}.") else asked


def _version(package: Package, name: str) -> str:
    express = _asked_version(package, "express") or package.available.get("express", "")
    if name == "@types/express" and _major(express) == 5:
        return "^5.0.0"
    return _asked_version(package, name) or version_for(name, _node_major(package))


def _node_major(package: Package) -> int:
    """The oldest that the project is to run on. An old one with no compiler gives way to a private one."""
    node = node_on_path()
    return package.spec.node.oldest_node or (node.major if node and node.can_compile else NODE_MAJOR)


def _major(version: str) -> int:
    return int(match[0]) if (match := re.search(r"\d+", version)) else 0


def _without_absent(manifest: Json, absent: set[tuple[str, str]]) -> Json:
    for section in _SECTIONS:
        for name, version in table(manifest, section).items():
            if (name, str(version)) in absent:
                versions = [other for other in (VERSIONS.get(name), "latest") if other and (name, other) not in absent]
                if versions:
                    manifest[section] = table(manifest, section) | {name: versions[0]}
                elif name.startswith("@types/"):
                    manifest[section] = {key: it for key, it in table(manifest, section).items() if key != name}
    return manifest


def _write(mending: Mending, path: str, content: Json) -> None:
    """In the indentation and the line ends that the file has."""
    old, before = mending.project.texts.get(path, ""), {}
    with suppress(ValueError, TypeError):
        before = dict(json.loads(old.removeprefix("\ufeff")))
    if before != content:
        had, has = declared_in(before), declared_in(content)
        changes = [f"declared {name} {version}" for name, version in has.items() if had.get(name) != version]
        changes += [f"dropped {name}" for name in had if name not in has]
        description = f"{'Updated' if old else 'Created'} it: {', '.join(changes)}".removesuffix(": ")
        indent = re.search(r'^([ \t]+)"', old, re.M)
        text = json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        mending.write(path, text.replace("\n", "\r\n") if "\r\n" in old else text, description, manifest=True)
