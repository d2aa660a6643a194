"""Reads a SAM template: its functions, their events, and the files behind their handlers."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from codeteam.stacks.project import Project
from codeteam.stacks.sam.events import Event, Json

NAMES = ("template.yaml", "template.yml")
TYPESCRIPT = (".ts", ".mts", ".cts", ".tsx")
NODE_SUFFIXES = (*TYPESCRIPT, ".js", ".mjs", ".cjs")
_COMPILED = re.compile(r"(?:^|(?<=/))(?:dist|build|out|lib)/")


class _Loader(yaml.SafeLoader):
    """Reads `!Ref Table` as {"Ref": "Table"}, and keeps no more of the longer forms than their names."""


_Loader.add_multi_constructor(  # type: ignore[no-untyped-call,unused-ignore]
    "!", lambda _, tag, node: {tag: node.value if isinstance(node.value, str) else None}
)


@dataclass(frozen=True)
class Function:
    name: str
    template: str
    folder: str  # CodeUri, from the project's root
    handler: str
    runtime: str
    events: tuple[Event, ...]
    environment: dict[str, str]
    esbuild: Json | None  # its BuildProperties, where esbuild builds it
    project: Project

    @property
    def module(self) -> str:
        return self.handler.rpartition(".")[0]

    @property
    def export(self) -> str:
        return self.handler.rpartition(".")[2]

    @property
    def is_python(self) -> bool:
        return self.runtime.startswith("python")

    @property
    def is_callable(self) -> bool:
        return self.runtime.startswith(("nodejs", "python"))

    @property
    def entry_points(self) -> list[str]:
        listed = (self.esbuild or {}).get("EntryPoints")
        return [str(path) for path in listed] if isinstance(listed, list) else []

    @property
    def source(self) -> str | None:
        """The file that holds the handler."""
        if self.is_python:
            candidates = [self.module.replace(".", "/") + ".py"]
        elif self.entry_points:  # a bundle is named after its entry point, whatever folder that was in
            named = [it for it in self.entry_points if PurePosixPath(it).stem == posixpath.basename(self.module)]
            named.sort(key=lambda path: not posixpath.splitext(path)[0].endswith(self.module))
            candidates = [path + suffix for path in named for suffix in ("", *NODE_SUFFIXES)]
        else:
            candidates = [self.module + suffix for suffix in NODE_SUFFIXES]
        paths = [posixpath.normpath(posixpath.join(self.folder, it)) for it in candidates]
        # The handler may name what a build makes, and not the source itself.
        paths += [_COMPILED.sub(root, it, 1) for it in paths if it.endswith(TYPESCRIPT) for root in ("src/", "")]
        return next(filter(self.project.expected.__contains__, paths), None)

    @property
    def needs_esbuild(self) -> bool:
        """Its handler is TypeScript that nothing compiles."""
        stem, suffix = posixpath.splitext(self.source or "")
        is_direct = stem == posixpath.normpath(posixpath.join(self.folder, self.module))
        return suffix in TYPESCRIPT and self.esbuild is None and is_direct

    @property
    def built(self) -> str:
        """The file that Node loads."""
        source = self.source or ""
        if self.esbuild is None:
            return source if source.endswith("js") else posixpath.join(self.folder, f"{self.module}.js")
        name = re.sub(r"\W", "_", self.name) + (".mjs" if self.esbuild.get("Format") == "esm" else ".cjs")
        return posixpath.join(posixpath.dirname(source), ".aws-sam", name)


def table(owner: Json, key: str) -> Json:
    return value if isinstance(value := owner.get(key), dict) else {}


def load(source: str) -> Any:
    return yaml.load(source, _Loader)


def templates(project: Project) -> dict[str, str]:
    return {
        path: text
        for path, text in project.texts.items()
        if posixpath.basename(path) in NAMES and (project.spec.kind == "sam" or "AWS::Serverless" in text)
    }


def functions(project: Project) -> Iterator[Function]:
    """Those whose code is in the project."""
    for path, text in templates(project).items():
        try:
            document = load(text)
        except (yaml.YAMLError, ValueError):
            continue
        document = document if isinstance(document, dict) else {}
        shared, resources = table(table(document, "Globals"), "Function"), table(document, "Resources")
        for name in resources:
            resource = table(resources, name)
            own = table(resource, "Properties")
            properties = shared | own
            folder, metadata = properties.get("CodeUri", "."), table(resource, "Metadata")
            is_here = isinstance(folder, str) and "://" not in folder and "InlineCode" not in properties
            if resource.get("Type") != "AWS::Serverless::Function" or not is_here or "Handler" not in properties:
                continue
            variables = table(table(shared, "Environment"), "Variables") | table(table(own, "Environment"), "Variables")
            yield Function(
                name=str(name),
                template=path,
                folder=posixpath.normpath(posixpath.join(posixpath.dirname(path), folder)),
                handler=str(properties["Handler"]),
                runtime=str(_value(document, properties.get("Runtime", ""))),
                events=tuple(_event(table(table(own, "Events"), key)) for key in table(own, "Events")),
                environment={str(key): str(_value(document, value)) for key, value in variables.items()},
                esbuild=table(metadata, "BuildProperties") if metadata.get("BuildMethod") == "esbuild" else None,
                project=project,
            )


def _value(document: Json, value: object) -> object:
    """A reference stands for its parameter's default, or else for a made-up name."""
    if not isinstance(value, dict):
        return value
    return table(table(document, "Parameters"), str(value.get("Ref"))).get("Default", "sample")


def _event(event: Json) -> Event:
    properties = table(event, "Properties")
    return Event(str(event.get("Type")), str(properties.get("Method", "any")).upper(), str(properties.get("Path", "")))
