"""Which packages a project needs, and keeping its manifest in step with them."""

import re
from collections.abc import Collection
from dataclasses import replace

import tomlkit
from packaging.utils import canonicalize_name

from codeteam.spec import Spec
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.python.catalogue import COMES_WITH, IMPLIED, PACKAGES, PROGRAMS, VERSIONS
from codeteam.stacks.python.import_graph import ImportGraph, dotted, launched
from codeteam.stacks.python.manifest import PYPROJECT, REQUIREMENTS, REQUIREMENTS_FILE, Dependency, Manifest


def uses_pytest(project: Project) -> bool:
    """Tests that are all unittest classes need nothing installed."""
    tests = "\n".join(text for path, text in project.sources(".py").items() if is_test(path))
    settings = project.sources(REQUIREMENTS, PYPROJECT, "pytest.ini", "setup.cfg", "tox.ini").values()
    is_asked = "pytest" in {*project.spec.packages, *launched(project.spec)} or "pytest" in "".join(settings)
    return bool(tests and (is_asked or re.search(r"(?m)pytest|^(?:async )?def test|^class Test\w*:", tests)))


def tools(project: Project) -> set[str]:
    """What starts or tests the project. A check brings these, since their owner may have them elsewhere."""
    names = {PROGRAMS[it] for it in launched(project.spec) if it in PROGRAMS}
    names |= _implied(project) & {"uvicorn", "httpx"}
    return names | {"pytest"} if uses_pytest(project) else names


def likely(spec: Spec, paths: list[str]) -> set[str]:
    """What a new project needs, as far as can be told before any code exists."""
    names = {spec.framework} & VERSIONS.keys() | {PROGRAMS[it] for it in launched(spec) if it in PROGRAMS}
    has_tests = spec.wants_tests or any(is_test(path) and path.endswith(".py") for path in paths)
    if has_tests and "unittest" not in {*spec.packages, *launched(spec)}:
        names.add("pytest")
    return {*names, "uvicorn", *["httpx"] * has_tests} if "fastapi" in names else names


def package_for(spec: Spec, module: str) -> str | None:
    """Only a package that is well known, or that the description names."""
    named = (name for name in sorted(_named(spec), key=len) if canonicalize_name(module) in name)
    return PACKAGES.get(module) or next(named, None)


def pinned(spec: Spec, name: str, installed: str = "") -> str:
    """The versions to ask for: the description's, or else a sound range."""
    version = _named(spec).get(name, "").replace(" ", "")
    if number := re.fullmatch(r"[v^]?(\d+(?:\.\d+)*)(?:\.[x*])?", version):
        return f"=={number[1]}" + ".*" * (number[1].count(".") < 2)
    requirement = Dependency("", None, name + version).requirement
    return version if requirement and requirement.specifier else VERSIONS.get(name, installed and f">={installed}")


def requirements_file(spec: Spec, paths: list[str]) -> str | None:
    """The one that the plan or the description names."""
    named = filter(REQUIREMENTS_FILE.fullmatch, [*paths, *spec.files])
    return next((path for path in named if path.rpartition("/")[2] == REQUIREMENTS), None)


def mend_manifest(mending: Mending, unavailable: Collection[str], installed: dict[str, str]) -> None:
    """`unavailable` holds the lines that the registry could not satisfy."""
    project, spec, graph = mending.project, mending.project.spec, ImportGraph(mending.project)
    ours = replace(project, texts=mending.sources(".py"))
    own = {word for path in graph.files for word in dotted(path).split(".")} - PACKAGES.keys()
    modules = {it.top for path in ours.texts.keys() & graph.modules.keys() for it in graph.external_imports(path)}
    needed = {*filter(None, (package_for(spec, it) for it in modules - own)), *_implied(ours)}
    if mending.scaffold:
        needed |= tools(project) | likely(spec, project.expected)
    else:
        needed -= {"pytest", "uvicorn"}

    def line_for(name: str, extras: str = "") -> str:
        line = name + extras + pinned(spec, name, installed.get(name, ""))
        return name + extras if line in unavailable else line

    for it in Manifest(project).dependencies:
        if not it.requirement or it.requirement.url or not it.file.endswith((".txt", PYPROJECT)):
            continue
        real, extras = PACKAGES.get(it.requirement.name, it.name), "".join(re.findall(r"\[.*\]", it.text))
        is_known = real in VERSIONS or real in _named(spec)
        if it.is_standard or (mending.scaffold and it.line and real not in needed and real not in _named(spec)):
            _replace(mending, it, "", f"Removed {it.name}, which is not needed")
        elif is_known and (mending.scaffold or real != it.name or it.text in unavailable):
            # A model's own versions are old or invented.
            _replace(mending, it, line_for(real, extras), f"Replaced {it.text} with {line_for(real, extras)}")
    present = {it.name for it in Manifest(project).dependencies}
    needed -= present.union(*(COMES_WITH.get(name, ()) for name in present | needed))
    _declare(mending, [line_for(name) for name in sorted(needed)])


def _named(spec: Spec) -> dict[str, str]:
    return {PACKAGES.get(name.lower(), canonicalize_name(name)): version for name, version in spec.packages.items()}


def _implied(project: Project) -> set[str]:
    code = "\n".join(project.sources(".py").values())
    return {name for name, pattern in IMPLIED.items() if re.search(pattern, code)}


def _replace(mending: Mending, it: Dependency, text: str, description: str) -> None:
    old, source = re.escape(it.text), mending.project.texts[it.file]
    if it.file == PYPROJECT:
        pattern = rf"(?<=[\[,\s])(?<!= )(?:\"{old}\"|'{old}')" + ("" if text else r",?[ \t]*")
        changed = re.sub(pattern, f'"{text}"' if text else "", source)
    else:
        changed = re.sub(rf"(?m)^[ \t]*{old}(?!\S)" + ("" if text else r".*\n?"), text, source)
    mending.write(it.file, changed, description, manifest=mending.scaffold)


def _declare(mending: Mending, lines: list[str]) -> None:
    """In the requirements file that was named, else in a pyproject.toml that lists dependencies, else in a new file."""
    project, metadata = mending.project, Manifest(mending.project).metadata
    named, description = requirements_file(project.spec, project.expected), f"Declared {', '.join(lines) or 'nothing'}"
    path, unwritten = named or REQUIREMENTS, set(project.plan.paths) - set(project.paths)
    if (named in project.spec.files and named in unwritten) or (not named and PYPROJECT in unwritten):
        return  # the coder is still to write it
    if not named and metadata and "dependencies" not in str(metadata.get("dynamic")):
        if lines and isinstance(metadata.get("dependencies", []), list):
            document = tomlkit.parse(project.texts[PYPROJECT])
            document.get("project", {}).setdefault("dependencies", []).extend(lines)
            mending.write(PYPROJECT, tomlkit.dumps(document), description, manifest=True)
    elif lines or (mending.scaffold and named and not project.texts.get(path, "").strip()):
        old = project.texts.get(path, "")
        kept = [*old.strip().splitlines(), *lines] or ["# Only the standard library is needed."]
        mending.write(path, ("\r\n" if "\r\n" in old else "\n").join([*kept, ""]), description, manifest=True)
