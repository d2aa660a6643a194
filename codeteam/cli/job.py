"""What a script is, and what its user asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from codeteam.report import Report
from codeteam.team.team import Team


@dataclass(frozen=True)
class Pipeline:
    name: str
    summary: str
    default_output: str
    work: Callable[[Team], None]
    has_threads: bool = False
    deliver: Callable[[Team], Report] = lambda team: team.deliver()


@dataclass(frozen=True)
class Job:
    pipeline: Pipeline
    flags: dict[str, Any]  # settings by name, None where not given
    description: str | None = None
    file: str | None = None
    output: str | None = None
    change: bool = False
    resume: str | None = None
    as_json: bool = False
    is_follow_up: bool = False  # in a conversation
