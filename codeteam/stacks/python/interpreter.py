"""Which Python a project asks for, and finding it where that is not ours."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import uv
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from codeteam.stacks.project import Project
from codeteam.stacks.python.manifest import Manifest


def other_python(project: Project) -> str:
    """The versions that the project needs, such as `>=3.13`. Empty where ours will do."""
    manifest = Manifest(project)
    try:
        wanted = SpecifierSet(str(manifest.metadata.get("requires-python", "")))
    except InvalidSpecifier:
        wanted = SpecifierSet()
    for text in (
        project.texts.get(".python-version", ""),
        manifest.table("tool", "poetry", "dependencies").get("python"),
    ):
        if (minor := re.search(r"(?m)^(?:cpython-|[>=^~ ]*)3\.(\d\d)", str(text))) and int(
            minor[1]
        ) > sys.version_info.minor:
            wanted &= f">=3.{minor[1]}"
    return "" if wanted.contains(platform.python_version(), prereleases=True) else str(wanted)


def find_installed(versions: str) -> str:
    """The path of such a Python on this machine, or "". uv sees only the active one of pyenv's, so it is shown all."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    path = os.pathsep.join([*map(str, sorted(pyenv.glob("versions/3.*/bin"))), os.environ.get("PATH", "")])
    command = [uv.find_uv_bin(), "python", "find", "--system", "--no-project", "--no-config", "--offline", versions]
    found = subprocess.run(command, env=os.environ | {"PATH": path}, cwd="/", capture_output=True, text=True)
    return found.stdout.strip()
