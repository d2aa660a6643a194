"""Which packages a project needs, and keeping its manifest in step with them."""

import re
from dataclasses import replace

from packaging.utils import canonicalize_name

from codeteam.spec import Spec, find_named
from codeteam.spec.text import affirms
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.python.catalogue import COMES_WITH, IMPLIED, PACKAGES, SERVED_BY, UNMISTAKABLE, pinned
from codeteam.stacks.python.import_graph import ImportGraph, dotted
from codeteam.stacks.python.manifest import PYPROJECT, REQUIREMENTS, REQUIREMENTS_FILE, Dependency, Manifest


def uses_pytest(project: Project) -> bool:
    """Tests that are all unittest classes need nothing installed."""
    tests = "\n".join(text for path, text in project.sources(".py").items() if is_test(path))
    is_asked = project.spec.mentions("pytest") or "pytest" in project.texts.get(REQUIREMENTS, "")
    settings = (project.texts.get(name, "") for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
    is_asked = is_asked or "pytest.ini" in project.texts or any("pytest" in text for text in settings)
    return bool(tests and (is_asked or re.search(r"(?m)pytest|^(?:async )?def test|^class Test\w*:", tests)))


def implied(project: Project) -> set[str]:
    """What the stack needs although no file imports it."""
    code = "\n".join(project.sources(".py").values())
    names = {name for name, pattern in IMPLIED.items() if re.search(pattern, code)}
    return names | {"pytest"} if uses_pytest(project) else names


def implied_by_request(spec: Spec) -> set[str]:
    """The packages that it names by their module, or by what they are for."""
    served = (packages.split() for words, packages in SERVED_BY.items() if affirms(spec.text, words))
    return {package for module, package in PACKAGES.items() if spec.mentions(module)}.union(*served)


def own_pins(project: Project) -> set[str]:
    """The requirements of a scaffolded manifest whose version the description did not give."""
    listed = (it for it in Manifest(project).dependencies if it.requirement and it.requirement.specifier)
    return {it.text for it in listed if not project.spec.python.version_of(it.name)}


def likely(spec: Spec, paths: list[str]) -> set[str]:
    """Before any code exists."""
    names = list(filter(spec.mentions, UNMISTAKABLE))
    has_tests = any(is_test(path) and path.endswith(".py") for path in paths)
    names += ["pytest"] * (has_tests and not spec.mentions("unittest"))
    return {*names, "uvicorn", *["httpx"] * has_tests} if "fastapi" in names else set(names)


def named_requirements_file(spec: Spec, paths: list[str]) -> str | None:
    """The one that the description or the plan names."""
    named = find_named(REQUIREMENTS, paths) or find_named(REQUIREMENTS, spec.files)
    return named if named and REQUIREMENTS_FILE.fullmatch(named) else None


def package_for(spec: Spec, module: str) -> str | None:
    """Only a package that is well known, or that the description asks for as one."""
    if package := PACKAGES.get(module):
        # A framework that the description names brings others with it.
        names = [module, package, *(name for name in UNMISTAKABLE if name != "pytest")]
        if not spec.forbids_packages or package == "pytest" or any(map(spec.mentions, names)):
            return package
    return canonicalize_name(module) if spec.python.asks_for_package(module) else None


def mend_manifest(mending: Mending, unavailable: set[str]) -> None:
    """`unavailable` holds the lines that the registry could not satisfy."""
    project, spec, graph = mending.project, mending.project.spec, ImportGraph(mending.project)
    ours = mending.sources(".py")
    own = {word for path in graph.files for word in dotted(path).split(".")} - PACKAGES.keys()
    modules = {it.top for path in ours.keys() & graph.modules.keys() for it in graph.external_imports(path)} - own
    needed = {*filter(None, (package_for(spec, it) for it in modules)), *implied(replace(project, texts=ours))}
    for it in Manifest(project).dependencies:
        is_asked = it.name and spec.mentions(it.name)
        if it.is_standard:
            _replace(mending, it, "", f"Removed {it.name}, which comes with Python")
        elif it.requirement and (real := PACKAGES.get(it.requirement.name, it.name)) != it.name:
            _replace(mending, it, pinned(real), f"Replaced {it.name} with {real}, the package that provides it")
        elif it.text in unavailable and (is_asked or it.name in PACKAGES.values()):
            _replace(mending, it, re.split(r" *[=~!<>]", it.text)[0], f"Dropped an unavailable version of {it.name}")
        elif mending.scaffold and it.line and it.name not in needed and not is_asked:
            _replace(mending, it, "", f"Removed {it.name or it.text}, which nothing uses")
    named = named_requirements_file(spec, project.expected)
    if not mending.scaffold:
        needed -= {"pytest", "uvicorn"}  # the check brings these, and their owner may have them elsewhere
    elif named:
        needed.update(filter(spec.mentions, UNMISTAKABLE))
    present = {it.name for it in Manifest(project).dependencies}
    needed -= present.union(*(COMES_WITH.get(name, ()) for name in present | needed))
    lines = [name + version if (version := spec.python.version_of(name)) else pinned(name) for name in sorted(needed)]
    _declare(mending, lines, named)


def _replace(mending: Mending, it: Dependency, text: str, description: str) -> None:
    old, source = re.escape(it.text), mending.project.texts[it.file]
    if it.file == PYPROJECT:
        pattern = rf"(?<=[\[,\s])(?<!= )(?:\"{old}\"|'{old}')" + ("" if text else r",?[ \t]*")
        changed = re.sub(pattern, f'"{text}"' if text else "", source)
    else:
        changed = re.sub(rf"(?m)^[ \t]*{old}(?!\S)" + ("" if text else r".*\n?"), text, source)
    mending.write(it.file, changed, description, manifest=mending.scaffold)


def _declare(mending: Mending, lines: list[str], named: str | None) -> None:
    """In the requirements file that was named, else in a pyproject.toml that lists dependencies, else in a new file."""
    project, metadata = mending.project, Manifest(mending.project).metadata
    path, description = named or REQUIREMENTS, f"Declared {', '.join(lines) or 'no packages'}"
    if not named and PYPROJECT in project.plan.paths and PYPROJECT not in project.texts:
        return  # it is still to be written
    if not named and metadata and "dependencies" not in str(metadata.get("dynamic")):
        text, items = project.texts[PYPROJECT], ", ".join(f'"{line}"' for line in lines)
        if "dependencies" in metadata:
            text = re.sub(r"(?m)^\[project\].*\n(?:^(?!\[).*\n)*?dependencies *= *\[", rf"\g<0>{items}, ", text)
        else:
            text = re.sub(r"(?m)^\[project\].*\n", rf"\g<0>dependencies = [{items}]\n", text)
        if lines:
            mending.write(PYPROJECT, re.sub(r", (?=\])|(?<=,) (?=\n)", "", text), description, manifest=True)
    elif lines or (mending.scaffold and (named or path in project.texts) and not project.texts.get(path, "").strip()):
        text = "\n".join([*project.texts.get(path, "").strip().splitlines(), *lines])
        end = "\r\n" if "\r\n" in project.texts.get(path, "") else "\n"
        text = f"{text or '# Only the standard library is needed.'}\n".replace("\n", end)
        mending.write(path, text, description, manifest=True)
