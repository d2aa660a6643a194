"""Reads a SAM template: its functions, their events, and the files behind their handlers."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from codeteam.stacks.node.layout import Json, Layout, stem, table
from codeteam.stacks.project import Project

NAMES = ("template.yaml", "template.yml")


class _Loader(yaml.SafeLoader):
    """Reads `!Ref Table` as {"Ref": "Table"}, and keeps no more of the longer forms than their names."""


_Loader.add_multi_constructor(  # type: ignore[no-untyped-call,unused-ignore]
    "!", lambda _, tag, node: {tag: node.value if isinstance(node.value, str) else None}
)


@dataclass(frozen=True)
class Event:
    kind: str  # Api, HttpApi, SQS, Schedule and so on
    method: str = ""
    path: str = ""

    @property
    def is_http(self) -> bool:
        return self.kind in ("Api", "HttpApi")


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
    def is_node(self) -> bool:
        return self.runtime.startswith("nodejs")

    @property
    def entry_points(self) -> list[str]:
        listed = (self.esbuild or {}).get("EntryPoints")
        return [str(path) for path in listed] if isinstance(listed, list) else []

    def source(self, layout: Layout) -> str | None:
        """The file that holds the handler."""
        if self.is_python:
            path = posixpath.normpath(posixpath.join(self.folder, self.module.replace(".", "/") + ".py"))
            return path if path in layout.expected else None
        if self.entry_points:  # a bundle is named after its entry point, whatever folder that was in
            named = [p for p in self.entry_points if posixpath.basename(stem(p)) == posixpath.basename(self.module)]
            named.sort(key=lambda path: not stem(path).endswith(self.module))
            return layout.find(posixpath.join(self.folder, named[0])) if named else None
        return layout.source_of(posixpath.join(self.folder, self.module))


def load(source: str) -> Any:
    return yaml.load(source, _Loader)


def templates(project: Project) -> dict[str, str]:
    return {
        path: text
        for path, text in project.texts.items()
        if posixpath.basename(path) in NAMES and (project.spec.sam or "AWS::Serverless" in text)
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
            )


def line_of(text: str, *needles: str) -> int | None:
    """The line of the last needle, each being sought after the one before."""
    position = 0
    for needle in needles:
        if (position := text.find(needle, position)) < 0:
            return None
    return text.count("\n", 0, position) + 1


def _value(document: Json, value: object) -> object:
    """A reference stands for its parameter's default, or else for a made-up name."""
    if not isinstance(value, dict):
        return value
    return table(table(document, "Parameters"), str(value.get("Ref"))).get("Default", "sample")


def _event(event: Json) -> Event:
    properties = table(event, "Properties")
    return Event(str(event.get("Type")), str(properties.get("Method", "any")).upper(), str(properties.get("Path", "")))
