"""The packages that a project's imports and scripts need."""

import re

from codeteam.stacks.node.catalogue import VERSIONS, is_development_only, types_of
from codeteam.stacks.node.layout import Layout, is_configuration
from codeteam.stacks.node.modules import Module
from codeteam.stacks.project import is_test

_PROGRAMS = {"tsc": "typescript"} | {
    name: name for name in ("tsx", "ts-node", "ts-node-dev", "nodemon", "esbuild", "jest", "vitest", "mocha")
}
_VIEW_ENGINE = re.compile(r"""['"]view engine['"], *['"](\w+)""")


def imported_packages(layout: Layout, module: Module) -> dict[str, int]:
    """Each with the line of its import."""
    found = {item.package: item.line for item in layout.wanted_packages(module) if item.package and not item.optional}
    for match in _VIEW_ENGINE.finditer(module.source):
        found[match[1]] = module.source.count("\n", 0, match.start()) + 1
    if module.is_typescript and "aws-lambda" in found:  # only its types are meant; the package is an unrelated tool
        found["@types/aws-lambda"] = found.pop("aws-lambda")
    return found


def programs_in(command: str) -> list[str]:
    """The packages behind the programs that a script calls."""
    words = re.findall(r"(?:^|(?<=[\s&;|'\"])|(?<=node_modules/))([\w-]+)(?=[\s/]|$)", command)
    return [_PROGRAMS[word] for word in words if word in _PROGRAMS]


def needed_packages(layout: Layout, modules: list[Module]) -> dict[str, bool]:
    """Each with whether the program needs it when it runs, or only its developers do."""
    needed: dict[str, bool] = {}
    for module in modules:
        is_program = not is_test(module.path) and not is_configuration(module.path)
        for name in imported_packages(layout, module):
            needed[name] = needed.get(name, False) or (is_program and not is_development_only(name))
            if module.is_typescript and types_of(name) in VERSIONS and not _brings_types(layout, name):
                needed[types_of(name)] = False
    return needed


def _brings_types(layout: Layout, name: str) -> bool:
    """Later releases of these do, and their @types packages are then empty."""
    major = re.search(r"\d+", layout.packages.get(name, ""))
    return bool(major and int(major[0]) >= {"uuid": 11, "bcryptjs": 3, "node-fetch": 3, "inquirer": 10}.get(name, 1000))
