"""Mends what has only one answer in a template and its handlers."""

import posixpath
import re
from pathlib import PurePosixPath
from textwrap import dedent, indent

from codeteam.stacks.project import Mending
from codeteam.stacks.sam.template import NODE_SUFFIXES, Function, functions, templates

_TRANSFORM = "Transform: AWS::Serverless-2016-10-31\n\n"
_NESTED_METADATA = re.compile(
    r"^(?P<before>(?P<margin> +)Properties:\n(?=(?P<inner>(?P=margin) +)\S)(?:(?P=inner).*\n)*?)"
    r"(?P<block>(?P=inner)Metadata:\n(?=(?P=inner) +Build)(?:(?P=inner) .*\n)+)"
    r"(?P<after>(?:\n*(?P=inner).*\n)*)",
    re.M,
)


def mend(mending: Mending) -> None:
    for path, text in templates(mending.project).items():
        if "AWS::Serverless::" in text and not re.search(r"^\W?Transform\b", text, re.M):
            transformed = re.sub(r"^(?=(?:Globals|Resources):)", _TRANSFORM, text, count=1, flags=re.M)
            mending.write(path, transformed, "Added the Transform that makes it a SAM template")
        _mend_metadata(mending, path)
    for function in [it for it in functions(mending.project) if it.is_callable]:
        if not (source := function.source):
            _mend_path(mending, function)
        elif source in mending.sources(*NODE_SUFFIXES):
            _mend_export(mending, source, function.export)


def _mend_metadata(mending: Mending, path: str) -> None:
    """How a function is built stands beside its properties, and not among them."""

    def moved(found: re.Match[str]) -> str:
        block = indent(dedent(found["block"]), found["margin"])
        return found["before"] + found["after"] + block

    text = mending.project.texts[path]
    if (mended := _NESTED_METADATA.sub(moved, text if text.endswith("\n") else f"{text}\n")).strip() != text.strip():
        mending.write(path, mended, "Moved Metadata out of Properties")


def _mend_export(mending: Mending, source: str, name: str) -> None:
    """A handler that is declared, in a file that exports nothing."""
    text = mending.project.texts[source]
    declared = re.search(rf"^(?:const|(?:async )?function) {re.escape(name)}\b", text, re.M)
    if declared and not re.search(r"\bexports?\b", text):
        if source.endswith(("ts", ".mjs")) or re.search(r"^import ", text, re.M):
            text = f"{text[: declared.start()]}export {text[declared.start() :]}"
        else:
            text = f"{text.rstrip()}\n\nexports.{name} = {name};\n"
        mending.write(source, text, f"Exported {name}, which the template names")


def _mend_path(mending: Mending, function: Function) -> None:
    """A handler or an entry point that has the right name and the wrong folder."""
    name = re.split(r"[./]", function.module)[-1]
    suffixes = (".py",) if function.is_python else NODE_SUFFIXES
    meant = [
        path for path in mending.project.expected if any(posixpath.basename(path) == name + end for end in suffixes)
    ]
    text = mending.project.texts[function.template]
    if len(meant) != 1 or (path := posixpath.relpath(f"/{meant[0]}", f"/{function.folder}")).startswith("../"):
        return
    if function.entry_points:
        wrong, right = function.entry_points[0], path
        if len(function.entry_points) > 1 or PurePosixPath(wrong).stem != name:
            return
    else:
        wrong, right = function.handler, f"{posixpath.splitext(path)[0]}.{function.export}"
    corrected, count = re.subn(rf"(?<![\w./-]){re.escape(wrong)}(?![\w./-])", lambda _: right, text)
    if count == 1:
        mending.write(function.template, corrected, f"Corrected {wrong} to {right}")
