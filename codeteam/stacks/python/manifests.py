"""Keeps requirements.txt or pyproject.toml in step with what the code imports."""

import posixpath
import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from codeteam.spec import Spec
from codeteam.spec.text import affirms
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.python.catalogue import COMES_WITH, PACKAGES, UNMISTAKABLE
from codeteam.stacks.python.layout import Layout
from codeteam.stacks.python.requirements import (
    PYPROJECT,
    REQUIREMENTS,
    Declared,
    declared,
    implied,
    pinned,
    pyproject,
    scaffold_target,
    table,
)


def mend_requirements(mending: Mending, layout: Layout, unavailable: set[str]) -> None:
    """`unavailable` holds the lines that the registry could not satisfy."""
    project = mending.project
    needed = set(_imported(layout, list(mending.sources(".py"))))
    needed |= implied(Project(project.spec, project.plan, project.paths, mending.sources(".py")))
    for it in declared(project):
        is_known = it.name in PACKAGES.values() or project.spec.mentions(it.name)
        if it.is_standard:
            _replace(mending, it, "", f"Removed {it.name}, which comes with Python")
        elif (real := PACKAGES.get(it.requirement.name if it.requirement else "", it.name)) != it.name:
            _replace(mending, it, pinned(real), f"Replaced {it.name} with {real}, the package that provides it")
        elif it.text in unavailable and is_known and it.requirement and it.requirement.specifier:
            extras = f"[{','.join(sorted(it.requirement.extras))}]" if it.requirement.extras else ""
            _replace(mending, it, it.name + extras, f"Dropped a version of {it.name} that cannot be installed")
        elif (
            mending.scaffold and it.line and it.name not in needed and not (it.name and project.spec.mentions(it.name))
        ):
            _replace(mending, it, "", f"Removed {it.name or it.text}, which nothing uses")

    target = scaffold_target(project.spec, project.expected)
    if mending.scaffold and target:
        needed |= {name for name in UNMISTAKABLE if project.spec.mentions(name)}
    present = {it.name for it in declared(project)}
    needed -= present | {name for it in present | needed for name in COMES_WITH.get(it, ())}
    if not mending.scaffold:
        needed -= {"pytest", "uvicorn"}  # the check brings these, and their owner may have them elsewhere
    lines = [_as_described(project.spec, name) for name in sorted(needed)]
    if (
        not target
        and PYPROJECT in project.expected
        and (PYPROJECT not in project.texts or _add_to_pyproject(mending, lines))
    ):
        return
    path = target or REQUIREMENTS
    if lines or (mending.scaffold and target and path not in project.texts):
        text = project.texts.get(path, "")
        end = "\r\n" if "\r\n" in text else "\n"
        text += end * bool(text and not text.endswith("\n")) + "".join(line + end for line in lines)
        description = f"Declared {', '.join(sorted(needed))}" if lines else "Created, with no packages to declare"
        mending.write(path, text or "# Only the standard library is needed.\n", description, manifest=True)
    elif mending.scaffold and not target and project.texts.get(path, "-").strip() == "":
        mending.write(
            path, "# Only the standard library is needed.\n", "Noted that no package is needed", manifest=True
        )


def package_for(spec: Spec, module: str) -> str | None:
    """Only a package that is well known, or that the description asks for as one."""
    top = module.partition(".")[0]
    name = re.escape(top).replace("_", "[-_]")
    kind = r"(?:package|library|paquete|biblioteca|librería)"
    asked = rf"(?:us(?:e|es|ing|a|ando)|pip install|depends on|dependencies:?|{kind}) `?{name}(?!\.py)|{name}`? {kind}"
    if top in PACKAGES and not _is_ruled_out(spec, top):
        return PACKAGES[top]
    return canonicalize_name(top) if affirms(spec.text, asked) else None


def _is_ruled_out(spec: Spec, module: str) -> bool:
    if not spec.forbids_packages or PACKAGES[module] == "pytest":
        return False
    # A framework that the description names brings others with it.
    frameworks = [name for name in UNMISTAKABLE if name != "pytest"]
    return not any(map(spec.mentions, [module, PACKAGES[module], *frameworks]))


def _imported(layout: Layout, paths: list[str]) -> Iterator[str]:
    stems = {posixpath.basename(path).removesuffix(".py") for path in (*layout.files, *layout.folders)}
    for _, it in layout.foreign_imports(paths):
        top = it.module.partition(".")[0]
        if (
            not it.optional
            and (top in PACKAGES or top not in stems)
            and (name := package_for(layout.project.spec, top))
        ):
            yield name


def _as_described(spec: Spec, name: str) -> str:
    version = re.search(rf"(?<![\w-]){re.escape(name)} ?((?:[=~<>]=|[<>]) ?\d+(?:\.\d+)*)", spec.text, re.I)
    return name + version[1].replace(" ", "") if version else pinned(name)


def _replace(mending: Mending, it: Declared, text: str, description: str) -> None:
    old = re.escape(it.text)
    source = mending.project.texts[it.file]
    if it.file == PYPROJECT:
        pattern = rf"(?<=[\[,\s])(?<!= )(?:\"{old}\"|'{old}')" + ("" if text else r",?[ \t]*")
        changed = re.sub(pattern, f'"{text}"' if text else "", source)
    else:
        changed = re.sub(rf"(?m)^[ \t]*{old}(?!\S)" + ("" if text else r".*\n?"), text, source)
    mending.write(it.file, changed, description, manifest=mending.scaffold)


def _add_to_pyproject(mending: Mending, lines: list[str]) -> bool:
    """False where the file is not of a kind that lists dependencies."""
    text = mending.project.texts[PYPROJECT]
    if not (header := re.search(r"(?m)^\[project\].*\n", text)) or "dependencies" in str(
        table(pyproject(mending.project), "project").get("dynamic")
    ):
        return False
    items = ", ".join(f'"{line}"' for line in lines)
    if listed := re.compile(r"(?m)(?:^(?!\[).*\n)*?dependencies *= *\[").match(text, header.end()):
        changed = f"{text[: listed.end()]}{items}, {text[listed.end() :]}".replace(f"{items}, ]", f"{items}]")
    else:
        changed = f"{text[: header.end()]}dependencies = [{items}]\n{text[header.end() :]}"
    if lines and table(pyproject(mending.project), "project"):
        mending.write(PYPROJECT, changed.replace(", \n", ",\n"), f"Declared {', '.join(lines)}", manifest=True)
    return True
