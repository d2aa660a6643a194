"""A plan: the files of a project, or of a change to one, in the order in which they are written."""

from typing import Literal

from pydantic import BaseModel

from codeteam.scenario import Example


class PlannedFile(BaseModel):
    path: str
    purpose: str = ""
    exports: list[str] = []  # names, or signatures such as "total(rows)"
    depends_on: list[str] = []  # paths
    action: Literal["create", "modify", "delete"] = "create"


class Plan(BaseModel):
    files: list[PlannedFile] = []
    # The architect's own usage examples. They may be wrong, so they never fail a project.
    examples: list[Example] = []
    # Examples and endpoints of earlier descriptions that a change does away with.
    overrides: list[str] = []

    @property
    def paths(self) -> list[str]:
        """The files that must exist in the end."""
        return [file.path for file in self.files if file.action != "delete"]

    def file(self, path: str) -> PlannedFile:
        return next((file for file in self.files if file.path == path), PlannedFile(path=path))
