"""Mends what has only one answer in a template and its handlers."""

import posixpath
import re

from codeteam.stacks.node.mends.exports import add_export
from codeteam.stacks.node.modules import analyse
from codeteam.stacks.node.package import Package, stem
from codeteam.stacks.node.syntax import SUFFIXES
from codeteam.stacks.project import Mending
from codeteam.stacks.sam.template import Function, functions, templates

_TRANSFORM = "Transform: AWS::Serverless-2016-10-31\n\n"


def mend(mending: Mending) -> None:
    for path, text in templates(mending.project).items():
        if "AWS::Serverless::" in text and not re.search(r"^\W?Transform\b", text, re.M):
            transformed = re.sub(r"^(?=(?:Globals|Resources):)", _TRANSFORM, text, count=1, flags=re.M)
            mending.write(path, transformed, "Added the Transform that makes it a SAM template")
    package = Package(mending.project)
    for function in [it for it in functions(mending.project) if it.is_callable]:
        if not (source := function.source):
            _mend_path(mending, package, function)
        elif source in mending.project.sources(*SUFFIXES):
            module, name = analyse(source, mending.project.texts[source]), function.export
            if name in module.declared and name not in module.exports and not module.exports_more:
                add_export(mending, package, source, name, name, f"which {function.template} names")


def _mend_path(mending: Mending, package: Package, function: Function) -> None:
    """A handler or an entry point that has the right name and the wrong folder."""
    name = re.split(r"[./]", function.module)[-1]
    suffixes = (".py",) if function.is_python else SUFFIXES
    meant = [path for path in package.expected if any(posixpath.basename(path) == name + end for end in suffixes)]
    text = mending.project.texts[function.template]
    if len(meant) != 1 or (path := posixpath.relpath(f"/{meant[0]}", f"/{function.folder}")).startswith("../"):
        return
    if function.entry_points:
        wrong, right = function.entry_points[0], path
        if len(function.entry_points) > 1 or posixpath.basename(stem(wrong)) != name:
            return
    else:
        wrong, right = function.handler, f"{posixpath.splitext(path)[0]}.{function.export}"
    corrected, count = re.subn(rf"(?<![\w./-]){re.escape(wrong)}(?![\w./-])", lambda _: right, text)
    if count == 1:
        mending.write(function.template, corrected, f"Corrected {wrong} to {right}")
