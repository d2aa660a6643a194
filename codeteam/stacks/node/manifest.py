"""Keeps package.json and tsconfig.json in step with the code and the description."""

import json
import re
import shlex

from codeteam.spec import Spec
from codeteam.stacks.node import catalogue
from codeteam.stacks.node.catalogue import TOOLS, VERSIONS, asked_version, may_declare, types_of
from codeteam.stacks.node.layout import MANIFEST, TSCONFIG, Json, Layout, declared_packages, table
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.names import BUILTIN_MODULES
from codeteam.stacks.node.needs import needed_packages, programs_in
from codeteam.stacks.node.runners import test_runner, test_script
from codeteam.stacks.node.starting import compiled_path, main_file
from codeteam.stacks.node.systems import chooses_esm
from codeteam.stacks.node.tsconfig import scaffold_tsconfig
from codeteam.stacks.project import Mending

Absent = set[tuple[str, str]]
"""Packages and versions that the registry does not have."""

_SECTIONS = ("dependencies", "devDependencies")
_ORDER = ("name", "version", "description", "private", "type", "main", "bin", "scripts", *_SECTIONS)
_SPELT_OUT_SCRIPT = re.compile(
    r"""["'`]?\b(start|dev|build|test|lint|format|watch)["'`]?(?: script)?(?:: *| \(| = | runs | que ejecuta )["'`]"""
    r"""((?:node|nodemon|tsx?|tsc|ts-node|jest|vitest|mocha|eslint|prettier|esbuild)\b[^"`\n]*?)["'`](?!\S*\w)"""
)


def mend_manifests(mending: Mending, absent: Absent) -> None:
    layout = Layout(mending.project)
    is_bare = MANIFEST not in layout.expected and not any(path.endswith(f"/{MANIFEST}") for path in layout.expected)
    # Someone's loose TypeScript files cannot be built until they have both manifests.
    is_ours = mending.scaffold or (is_bare and layout.is_typescript and mending.only is None)
    if is_ours and wants_manifest(mending.project.spec):
        if layout.is_typescript and (mending.scaffold or TSCONFIG not in layout.expected):
            _write(mending, TSCONFIG, scaffold_tsconfig(layout, esm=chooses_esm(layout)))
        _write(mending, MANIFEST, _without_absent(scaffold_manifest(Layout(mending.project)), absent))
    owned: dict[str, list[Module]] = {path: [] for path in layout.project.texts if path.split("/")[-1] == MANIFEST}
    for path, module in layout.modules.items():
        if mending.may_touch(path) and not layout.is_for_browser(module.path):
            owned.setdefault(layout.manifest_of(path), []).append(module)
    for path, modules in owned.items():
        is_unreadable = (
            path in layout.project.texts and not layout.json(path) and layout.project.texts[path].strip() != "{}"
        )
        if not (is_ours and path == MANIFEST) and not is_unreadable:
            manifest = _without_absent(_completed(layout, path, modules), absent)
            if manifest or path in layout.project.texts:
                _write(mending, path, manifest)


def wants_manifest(spec: Spec) -> bool:
    return MANIFEST not in spec.text or spec.mentions(MANIFEST)


def scaffold_manifest(layout: Layout) -> Json:
    """What a model or the user added to an earlier one stays, packages aside."""
    spec, before = layout.project.spec, layout.manifest
    esm, runner = chooses_esm(layout), test_runner(layout, ours=True)
    name = re.search(
        r"""(?:"name": *|(?:named|called|llamad[oa]) )["'`]([a-z][a-z0-9-]*)["'`]""", _about_manifest(spec)
    )
    manifest: Json = {"name": name[1] if name else "app", "version": "1.0.0", "private": True} | before
    manifest["type"] = "module" if esm else "commonjs"
    if main := main_file(layout):
        manifest["main"] = compiled_path(layout, main)
    elif "main" in manifest and not layout.source_of(str(manifest["main"])):
        del manifest["main"]
    manifest["scripts"] = scripts = _scripts(layout, main, runner, esm)
    manifest.pop("jest", None)
    if layout.tests and runner == "jest" and not any(path.startswith("jest.config.") for path in layout.expected):
        manifest["jest"] = _jest_settings(layout)

    needed = needed_packages(layout, [m for m in layout.modules.values() if layout.manifest_of(m.path) == MANIFEST])
    commands = [*scripts.values(), *(example.command for example in spec.examples)]
    tools = [name for command in commands for name in programs_in(command)] + sorted(filter(spec.mentions, TOOLS))
    tools += ["typescript", "@types/node"] * layout.is_typescript + ["esbuild"] * (
        layout.is_sam and layout.is_typescript
    )
    tools += ["ts-jest", "@types/jest"] * (layout.is_typescript and "jest" in tools)
    # Until every file is written, the description is the best guess at what they will import.
    is_complete = len(layout.modules) == len(layout.sources)
    for library in filter(Spec(_about_manifest(spec)).mentions if is_complete else spec.mentions, VERSIONS):
        needed.setdefault(library, not catalogue.is_development_only(library))
        tools += [types_of(library)] * (layout.is_typescript and types_of(library) in VERSIONS)
    needed = dict.fromkeys(tools, False) | needed
    for section in _SECTIONS:
        manifest[section] = {
            name: asked_version(spec, name) or layout.packages.get(name) or _version(spec, name, layout.packages)
            for name, at_run_time in sorted(needed.items())
            if at_run_time == (section == "dependencies") and may_declare(spec, name)
        }
    keys = [*(key for key in _ORDER if key in manifest), *(key for key in manifest if key not in _ORDER)]
    return {key: manifest[key] for key in keys if manifest[key] != {}}


def _about_manifest(spec: Spec) -> str:
    return "\n".join(line for line in spec.text.splitlines() if MANIFEST in line)


def _scripts(layout: Layout, main: str | None, runner: str, esm: bool) -> dict[str, str]:
    spec = layout.project.spec
    scripts = {"build": "tsc"} if layout.is_typescript else {}
    if main:
        scripts["start"] = f"node {shlex.quote(compiled_path(layout, main))}"
        watchers = [name for name in ("ts-node-dev", "nodemon", "ts-node", "tsx") if spec.mentions(name)]
        if watchers or re.search(r"npm run dev\b|\bdev\b.{0,40}\bscripts?\b|\bscripts?\b.{0,40}\bdev\b", spec.text):
            scripts["dev"] = f"{_watcher(layout, watchers, esm)} {shlex.quote(main)}"
    if layout.tests:
        scripts["test"] = test_script(layout, runner, esm=esm)
    scripts |= dict(_SPELT_OUT_SCRIPT.findall(spec.text))
    ours = {"start", "test"} | ({"build"} if layout.is_typescript else set())
    return scripts | {name: script for name, script in layout.scripts.items() if name not in ours | scripts.keys()}


def _watcher(layout: Layout, asked: list[str], esm: bool) -> str:
    if not layout.is_typescript:
        return "nodemon" if "nodemon" in asked else "node --watch"
    runner = "tsx" if esm or "tsx" in asked else "ts-node"
    if "nodemon" in asked and "ts-node-dev" not in asked:
        return f"nodemon --ext ts --exec {runner}"
    return asked[0] if asked and runner != "tsx" else "tsx watch"


def _jest_settings(layout: Layout) -> Json:
    settings: Json = {"testEnvironment": "node", "testMatch": [f"<rootDir>/{path}" for path in layout.tests]}
    if layout.is_typescript:
        # The build checks the types.
        compiler = {"module": "commonjs", "target": "ES2022", "esModuleInterop": True, "isolatedModules": True}
        settings["transform"] = {r"\.ts$": ["ts-jest", {"diagnostics": False, "tsconfig": compiler}]}
        settings["moduleNameMapper"] = {r"^(\.{1,2}/.*)\.js$": "$1"}
    return settings


def _completed(layout: Layout, path: str, modules: list[Module]) -> Json:
    """Someone's own manifest: only what is missing is added, and only what cannot be installed goes."""
    spec, manifest = layout.project.spec, dict(layout.json(path))
    declared = layout.packages | declared_packages(manifest)
    tools = [name for script in table(manifest, "scripts").values() for name in programs_in(str(script))]
    if modules and path == MANIFEST and layout.tests and "test" not in layout.scripts:
        tools += programs_in(test_script(layout, test_runner(layout), esm=False))
    if "typescript" in [*tools, *declared] and any(module.is_typescript for module in modules):
        tools.append("@types/node")
    needed = dict.fromkeys(tools, False) | needed_packages(layout, modules)
    for name, at_run_time in needed.items():
        is_pointless = (
            name.startswith("@types/") and "typescript" not in [*tools, *declared] and name != "@types/aws-lambda"
        )
        if name not in declared and may_declare(spec, name) and not is_pointless:
            section = _SECTIONS[not at_run_time]
            manifest[section] = dict(
                sorted((table(manifest, section) | {name: _version(spec, name, declared)}).items())
            )
    for section in _SECTIONS if not layout.is_bundled else ():  # a bundler may stand packages in for Node's own
        if built_in := [name for name in table(manifest, section) if name.removeprefix("node:") in BUILTIN_MODULES]:
            manifest[section] = {name: v for name, v in table(manifest, section).items() if name not in built_in}
    return manifest


def _version(spec: Spec, name: str, declared: dict[str, str]) -> str:
    if name == "@types/express" and re.match(r"\D*5", asked_version(spec, "express") or declared.get("express", "")):
        return "^5.0.0"
    return asked_version(spec, name) or VERSIONS.get(name, "latest")


def _without_absent(manifest: Json, absent: Absent) -> Json:
    for section in _SECTIONS:
        for name, version in table(manifest, section).items():
            if (name, str(version)) in absent:
                versions = [other for other in (VERSIONS.get(name), "latest") if other and (name, other) not in absent]
                if versions:
                    manifest[section] = table(manifest, section) | {name: versions[0]}
                elif name.startswith("@types/"):
                    manifest[section] = {key: v for key, v in table(manifest, section).items() if key != name}
    return manifest


def _write(mending: Mending, path: str, content: Json) -> None:
    old_text = mending.project.texts.get(path)
    try:
        before = json.loads((old_text or "").removeprefix("\ufeff"))
    except ValueError:
        before = None
    if before == content:
        return
    old, new = declared_packages(before if isinstance(before, dict) else {}), declared_packages(content)
    changes = [f"declared {name} {version}" for name, version in new.items() if old.get(name) != version]
    changes += [f"dropped {name}" for name in old if name not in new]
    description = "Created it" if old_text is None else "Updated it"
    indent = re.search(r'^([ \t]+)"', old_text or "", re.M)
    text = json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    if "\r\n" in (old_text or ""):
        text = text.replace("\n", "\r\n")
    mending.write(path, text, f"{description}: {', '.join(changes)}" if changes else description, manifest=True)
