"""A plan: the files of a project, or of a change to one, in the order in which they are written."""

from typing import Literal

from pydantic import BaseModel


class PlannedFile(BaseModel):
    path: str
    purpose: str = ""
    depends_on: list[str] = []  # the paths that it imports
    action: Literal["create", "modify", "delete"] = "create"
    parts: dict[str, str] = {}  # of a long file that is modified: what to do in each, by its label


class Plan(BaseModel):
    files: list[PlannedFile] = []

    @property
    def paths(self) -> list[str]:
        """The files that must exist in the end."""
        return [file.path for file in self.files if file.action != "delete"]

    def file(self, path: str) -> PlannedFile:
        return next((file for file in self.files if file.path == path), PlannedFile(path=path))
