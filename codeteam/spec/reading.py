"""What the tester makes of a description. Sentences and examples are given by their numbers, from 1."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from codeteam.spec.routes import Route, find_routes

Kind = Literal["", "api", "page", "command", "watcher", "library", "sam"]
Work = Literal["create", "list", "read", "change", "delete", "sign up", "log in", "other"]


class Operation(BaseModel, frozen=True):
    """A route, a command, a function or a control. The coder and the tester agree on names through these."""

    name: str  # such as "POST /notes"
    does: Work = "other"
    example: JsonValue = None  # a request's body, a command line or a call
    status: int | None = None  # when it succeeds
    needs_token: bool = False

    @property
    def route(self) -> Route | None:
        return next(iter(find_routes(self.name)), None)


class Reading(BaseModel):
    human_language: str = ""  # the description's. A small model keeps to it only when it is named
    summary: str = ""  # one sentence, in that language
    kind: Kind = ""  # empty where no model has read the description
    language: str | None = None  # a key of languages.LANGUAGES
    has_other_language: bool = False  # one that we cannot check, so ours is not to take its place
    framework: str = ""
    storage: str = ""  # "memory", "file", "sqlite" or "browser"
    files: tuple[str, ...] = ()
    packages: dict[str, str] = {}  # that the description names, each with a version or ""
    forbids_packages: bool = False
    wants_tests: bool = False
    start: str = ""  # the command that the description gives
    port: int | None = None
    variables: dict[str, str] = {}  # that must be set, with values for the check
    services: tuple[str, ...] = ()  # outside things that the project needs and a check cannot give it
    # Any other sentence states a behaviour.
    set_up: tuple[int, ...] = ()
    asides: tuple[int, ...] = ()
    # What stands under an example's command, where it is not exactly the output.
    outputs: dict[int, Literal["exact", "with a label", "illustration"]] = {}
    assumptions: tuple[str, ...] = ()
    interface: tuple[Operation, ...] = ()
