"""A plan: the files of a project, or of a change to one, in the order in which they are written."""

from typing import Literal

from pydantic import BaseModel

from codeteam.scenario import Example

NEW_CODE = "(new code)"
"""In place of a part's label."""


class PlannedFile(BaseModel):
    path: str
    purpose: str = ""
    exports: list[str] = []  # names, or signatures such as "total(rows)"
    depends_on: list[str] = []  # paths
    action: Literal["create", "modify", "delete"] = "create"
    parts: dict[str, str] = {}  # of a long file that is modified: what to do in each, by its label


class Unit(BaseModel):
    """A function that the skeleton leaves to the model."""

    name: str
    path: str
    operation: str  # the name of the one that it serves
    signature: str  # its first line
    context: str = ""  # the types that it has to agree with
    is_in_doubt: bool = False  # no second sample gave the same answers as the one that was kept


class ProposedTest(BaseModel):
    """The tester's, of a change."""

    path: str
    content: str  # the whole file


class Plan(BaseModel):
    files: list[PlannedFile] = []
    has_skeleton: bool = False
    units: list[Unit] = []
    page: list[str] = []  # the files of a page's skeleton that the model writes
    boilerplate: list[str] = []  # and those that a program has written
    # The architect's own usage examples. They may be wrong, so they never fail a project.
    examples: list[Example] = []
    test: ProposedTest | None = None  # nor does this
    # Examples and endpoints of earlier descriptions that a change does away with.
    overrides: list[str] = []

    @property
    def paths(self) -> list[str]:
        """The files that must exist in the end."""
        return [file.path for file in self.files if file.action != "delete"]

    def file(self, path: str) -> PlannedFile:
        return next((file for file in self.files if file.path == path), PlannedFile(path=path))
