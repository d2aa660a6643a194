"""Finds the files that a toolchain needs, wherever it is installed, and no more of the user's home than that."""

import os
from pathlib import Path

_MAX_LINKS = 40
# These have bin/ and lib/ like an installation, and the user's data or credentials beside them.
_SHARED_PREFIXES = (".local", ".cargo", ".config", "go")
HOMEBREW_FOLDERS = ("bin", "Cellar", "opt", "lib", "libexec", "include", "share", "Frameworks")
HOMEBREW_SETTINGS = ("etc/openssl@3", "etc/ca-certificates")


def install_paths(*programs: Path) -> list[Path]:
    """What must be readable for these programs to run: nvm, pyenv, uv, Homebrew, conda and symbolic links."""
    found: list[Path] = []
    for program in programs:
        found.append(program)
        for step in [*links_to(program), real(program)]:
            if step.is_file():
                found += _installation(step)
    return list(dict.fromkeys(found))


def _installation(program: Path) -> list[Path]:
    for folder in program.parents:
        if folder.name == "Cellar":  # a formula links against other formulae
            return [folder.parent / name for name in (*HOMEBREW_FOLDERS, *HOMEBREW_SETTINGS)]
    prefix = program.parent.parent
    shared = holds_home(prefix) or prefix in [real(Path.home() / name) for name in _SHARED_PREFIXES]
    if program.parent.name not in ("bin", "shims") or shared or (prefix / "Cellar").is_dir():
        return []
    return [prefix] if any((prefix / name).is_dir() for name in ("lib", "libexec", "pkg")) else []


def real(path: Path) -> Path:
    """Unlike Path.resolve, this never raises on a loop of links."""
    return Path(os.path.realpath(path))


def within(path: Path, folder: Path) -> bool:
    return real(path).is_relative_to(real(folder))


def holds_home(path: Path) -> bool:
    return within(Path.home(), path)


def links_to(path: Path) -> list[Path]:
    """Every symbolic link that the kernel follows on its way to `path`."""
    links: list[Path] = []
    here, ahead = Path("/"), list(path.absolute().parts)
    while ahead and len(links) < _MAX_LINKS:
        part = ahead.pop(0)
        step = here.parent if part == ".." else here / part
        if os.path.islink(step):  # noqa: PTH114 (Path.is_symlink raises where permission is denied)
            links.append(step)
            ahead[:0] = step.readlink().parts
        else:
            here = step
    return links
