"""Keeps package.json in step with the code."""

import json
import posixpath
import re
import shlex

from codeteam.stacks.node.entries import compiled_path, given_commands, main_file, run_files
from codeteam.stacks.node.imports import BUILTIN_MODULES
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.mends.tsconfig import scaffold_tsconfig
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import (
    MANIFEST,
    TSCONFIG,
    Json,
    Package,
    declared_in,
    is_configuration,
    parse_json,
    table,
)
from codeteam.stacks.node.runtime import node_on_path
from codeteam.stacks.node.syntax import TYPESCRIPT
from codeteam.stacks.node.testing import runner_of, script_for
from codeteam.stacks.node.versions import TOOLS, VERSIONS, is_development_only, types_of, version_for
from codeteam.stacks.project import Mending, is_test
from codeteam.tools import NODE_MAJOR

_SECTIONS = ("dependencies", "devDependencies")
_PROGRAM = re.compile(
    r"(?<![^\s&;|'\"/])(tsc|tsx|ts-node(?:-dev)?|nodemon|esbuild|jest|vite|vitest|mocha|jsdom)(?![^\s/])"
)
# From these releases on they bring their own types, and their @types packages are empty.
_TYPED_SINCE = {"uuid": 11, "bcryptjs": 3, "node-fetch": 3, "inquirer": 10}


def mend_manifests(mending: Mending, package: Package, installer: Installer) -> None:
    path, project, named = package.manifest_path, mending.project, package.spec.files
    # Someone's loose TypeScript files cannot be built until they have both manifests.
    is_loose = (
        package.is_typescript and mending.only is None and MANIFEST not in map(posixpath.basename, package.expected)
    )
    is_new = path == MANIFEST and (mending.scaffold or is_loose)
    if is_new and package.is_typescript:
        if TSCONFIG not in named and (mending.scaffold or TSCONFIG not in package.expected):
            _write(mending, TSCONFIG, scaffold_tsconfig(package, esm=_is_esm(package)))
        elif package.tsconfig and mending.scaffold:
            options = {"esModuleInterop": True, "skipLibCheck": True} | package.options
            _write(mending, TSCONFIG, package.tsconfig | {"compilerOptions": options})
        package = Package(project)
    is_readable = parse_json(project.texts.get(path, "{}")) is not None
    if is_new and (MANIFEST not in named or (is_readable and path in project.texts)):
        _write(mending, path, _installable(scaffold_manifest(package), package, installer))
    elif not is_new and is_readable:
        modules = [module for module in package.for_node if mending.may_touch(module.path)]
        if (manifest := _installable(_completed(package, modules), package, installer)) != package.manifest:
            _write(mending, path, manifest)


def scaffold_manifest(package: Package) -> Json:
    """Of a new project. Where the coder wrote it, its choices stay, unless they cannot work."""
    spec, is_ours = package.spec, MANIFEST not in package.spec.files
    # The coder writes its manifest before the tests, which may then use Node's own runner.
    follows_tests = is_ours or any(it.specifier == "node:test" for m in package.modules.values() for it in m.imports)
    esm, runner = _is_esm(package), runner_of(package, scaffold=follows_tests)
    manifest: Json = ({"name": "app", "version": "1.0.0", "private": True} if is_ours else {}) | package.manifest
    ours = _scripts(package, runner, esm)
    unfit = {
        "start": is_ours or not all(map(package.source_of, run_files(package.scripts.get("start", "")))),
        "test": is_ours or runner != runner_of(package) or "no test specified" in package.scripts.get("test", ""),
    }
    if not (package.is_typescript or TSCONFIG in package.expected):  # then the compiler only prints its help
        unfit |= {name: True for name, it in package.scripts.items() if it.split()[:1] == ["tsc"]}
    theirs = {name: it for name, it in package.scripts.items() if not unfit.get(name, is_ours and name in ours)}
    manifest |= {"type": "module" if esm else "commonjs", "scripts": ours | theirs}
    if not is_ours and "engines" not in spec.text:
        manifest.pop("engines", None)  # a small model asks for the Node of its training days
    if (node := _major(spec.packages.get("node", ""))) and not package.is_sam:  # there it names Lambda's
        manifest.setdefault("engines", {"node": f">={node}"})
    if runner == "jest" and not any("jest.config." in path for path in package.expected):
        manifest["jest"] = _jest_settings(package) | ({} if is_ours else table(manifest, "jest"))
    # Until every file is written, the description is the best guess at what they will import.
    is_written = len(package.modules) == len(package.sources)
    names = [it for it in (*spec.packages, spec.framework) if it in (TOOLS if is_written else VERSIONS)]
    names += _called_by(*manifest["scripts"].values(), *given_commands(package))
    names += ["react", "react-dom", "@vitejs/plugin-react"] * (package.is_vite and package.has_jsx)
    if package.is_typescript:
        names += ["typescript", *["esbuild"] * package.is_sam, *["ts-jest"] * ("jest" in names)]
    sections = _needed(package, list(package.modules.values()), names)
    sections |= {name: section for section in _SECTIONS for name in table(manifest, section) if not is_ours}
    if package.is_sam and "esbuild" in sections:
        sections["esbuild"] = "dependencies"  # `sam build` installs no others
    manifest |= {section: {} for section in _SECTIONS}
    for name, section in sorted(sections.items()):
        had, sound = package.dependencies.get(name), _version(package, name)
        is_old = name in VERSIONS and had != "latest" and _series(had or "") < _series(sound)
        is_tied = spec.packages.get(name) or (name == "@types/express" and sound.startswith("^5"))
        manifest[section][name] = had if had and not (is_old or is_tied) else sound
    return {key: value for key, value in manifest.items() if value != {}}


def imported_by(package: Package, module: Module) -> dict[str, int]:
    """What only the registry can give it, each with the line of its import."""
    own = package.manifest.get("name") if "exports" in package.manifest else None
    wanted = (item for item in module.imports if not item.optional and not package.resolve(module.path, item))
    found = {item.package: item.line for item in wanted if item.package and item.package != own}
    for match in re.finditer(r"""['"]view engine['"], *['"](\w+)""", module.source):
        found[match[1]] = module.source.count("\n", 0, match.start()) + 1
    if module.is_typescript and "aws-lambda" in found:  # only its types are meant; the package is an unrelated tool
        found["@types/aws-lambda"] = found.pop("aws-lambda")
    return found


def may_declare(package: Package, name: str) -> bool:
    """An invented name may belong to a stranger."""
    return name in VERSIONS or name in package.spec.packages


def _is_esm(package: Package) -> bool:
    """What the code needs, else what the coder's manifests say, else what most files use."""
    modules = [module for module in package.for_node if module.path.endswith((".js", ".ts"))]
    if package.is_vite or any(module.needs_esm for module in modules):
        return True
    if (
        TSCONFIG in package.spec.files
        and not package.is_sam
        and (system := str(package.options.get("module", "")).lower())[:2] in ("es", "co")
    ):
        return system != "commonjs"
    is_settled = package.is_typescript or (MANIFEST in package.spec.files and "type" in package.manifest)
    lead = 0 if is_settled else sum(module.has_esm - module.has_commonjs for module in modules)
    return lead > 0 or (lead == 0 and package.manifest.get("type") == "module")


def _scripts(package: Package, runner: str, esm: bool) -> dict[str, str]:
    scripts = {"build": "tsc"} if package.is_typescript else {}
    if main := main_file(package):
        is_typed = main.endswith(TYPESCRIPT)
        is_built = not (package.is_vite and is_typed)  # with Vite, tsc only checks the types
        scripts["start"] = (
            f"node {shlex.quote(compiled_path(package, main))}" if is_built else f"tsx {shlex.quote(main)}"
        )
        if "nodemon" in package.spec.packages:
            scripts["dev"] = f"nodemon {'--ext ts --exec tsx ' * is_typed}{shlex.quote(main)}"
        elif any("npm run dev" in command for command in given_commands(package)):
            scripts["dev"] = f"{'tsx watch' if is_typed else 'node --watch'} {shlex.quote(main)}"
    if package.is_vite:
        scripts |= {"dev": "vite", "build": "tsc && " * package.is_typescript + "vite build", "preview": "vite preview"}
    if package.tests or package.spec.wants_tests:
        scripts["test"] = script_for(package, runner, esm=esm)
    return scripts


def _jest_settings(package: Package) -> Json:
    settings: Json = {"testMatch": [f"<rootDir>/{path}" for path in package.tests]}
    if package.is_typescript:
        compiler = {"module": "commonjs", "target": "ES2022", "esModuleInterop": True, "isolatedModules": True}
        settings["transform"] = {r"\.ts$": ["ts-jest", {"diagnostics": False, "tsconfig": compiler}]}
        settings["moduleNameMapper"] = {r"^(\.{1,2}/.*)\.js$": "$1"}
    return settings


def _completed(package: Package, modules: list[Module]) -> Json:
    """Someone's own manifest: only what is missing is added."""
    manifest = dict(package.manifest)
    default_test = script_for(package, runner_of(package), esm=False) if modules and package.tests else ""
    tools = _called_by(*({"test": default_test} | package.scripts).values())
    for name, section in _needed(package, modules, [it for it in tools if it not in package.available]).items():
        if name not in package.available:
            manifest[section] = dict(sorted((table(manifest, section) | {name: _version(package, name)}).items()))
    return manifest


def _called_by(*commands: str) -> list[str]:
    return ["typescript" if word == "tsc" else word for command in commands for word in _PROGRAM.findall(command)]


def _needed(package: Package, modules: list[Module], named: list[str]) -> dict[str, str]:
    """Of what the modules import and what is `named`, all that may be declared, each with its section."""
    program = (it for it in modules if not is_test(it.path) and not is_configuration(it.path))
    at_run_time = set(named).union(*(imported_by(package, module) for module in program))
    names = at_run_time.union(*(imported_by(package, module) for module in modules))
    is_typed = any(it.is_typescript for it in modules) if modules else package.is_typescript
    if "typescript" in (*names, *package.available) and is_typed:
        versions = package.available | {name: it for name, it in package.spec.packages.items() if it}
        untyped = (it for it in names if _major(versions.get(it, "")) < _TYPED_SINCE.get(it, 1000))
        names |= {"@types/node", *map(types_of, untyped)} & VERSIONS.keys()
    allowed = sorted(name for name in names if may_declare(package, name))
    return {name: _SECTIONS[name not in at_run_time or is_development_only(name)] for name in allowed}


def _version(package: Package, name: str) -> str:
    """The one that the description gives, else one that suits the oldest Node that the project is to run on."""
    asked = package.spec.packages
    if name == "@types/express" and _major(asked.get("express") or package.available.get("express", "")) == 5:
        return "^5.0.0"
    at_hand = node_on_path()  # an old one with no compiler gives way to a private one
    usual = version_for(
        name, _major(asked.get("node", "")) or (at_hand.major if at_hand and at_hand.can_compile else NODE_MAJOR)
    )
    if (wanted := asked.get(name, "")).isdigit():
        return usual if _major(usual) == int(wanted) else f"^{wanted}"
    return wanted or usual


def _major(version: str) -> int:
    return int(match[0]) if (match := re.search(r"\d+", version)) else 0


def _series(version: str) -> tuple[int, int]:
    """Before 1.0, each minor version is a series of its own."""
    return _major(version), 0 if _major(version) else _major(version.partition(".")[2])


def _installable(manifest: Json, package: Package, installer: Installer) -> Json:
    """Without Node's own modules, and without versions that the registry does not have."""
    for section in (it for it in _SECTIONS if table(manifest, it)):
        manifest[section] = declared = table(manifest, section)
        for name, version in list(declared.items()):
            others = [it for it in (VERSIONS.get(name), "latest") if it and (name, it) not in installer.absent]
            is_absent = (name, str(version)) in installer.absent
            # A bundler may stand packages in for Node's own.
            is_built_in = name.removeprefix("node:") in BUILTIN_MODULES and not package.is_bundled
            if is_built_in or (is_absent and not others and name.startswith("@types/")):
                del declared[name]
            elif is_absent and others:
                declared[name] = others[0]
            elif (
                version == "latest"
                and name in package.spec.packages
                and (got := installer.installed(package.folder, name))
            ):
                declared[name] = f"^{got}"
    return manifest


def _write(mending: Mending, path: str, content: Json) -> None:
    """In the indentation and the line ends that the file has."""
    old = mending.project.texts.get(path, "")
    if (before := parse_json(old) or {}) != content:
        had, has = declared_in(before), declared_in(content)
        changes = [f"declared {name} {version}" for name, version in has.items() if had.get(name) != version]
        changes += [f"dropped {name}" for name in had if name not in has]
        description = f"{'Updated' if old else 'Created'} it: {', '.join(changes)}".removesuffix(": ")
        indent = re.search(r'^([ \t]+)"', old, re.M)
        text = json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        mending.write(path, text.replace("\n", "\r\n") if "\r\n" in old else text, description, manifest=True)
