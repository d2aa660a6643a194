"""results.jsonl: one line for each run, holding everything that a report needs."""

import json
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Self

import psutil
from pydantic import BaseModel, Field, ValidationError, model_validator

from codeteam.errors import SetupError
from codeteam.models import Server
from codeteam.settings import ROLES, Settings

FORMAT_VERSION = 1
RESULTS_FILE = "results.jsonl"
# Known roots only: "/users/1" in a failure is an endpoint, and must stay.
_MACHINE_PATH = re.compile(
    r"(?<![\w.~-])/(?:Users|home|root|tmp|private|var|opt|usr|nix|snap|Library|Applications|Volumes|mnt)/[^\s'\"():,]*"
)
# In a URL, or as the network errors of Go and Node give it.
_REMOTE_ADDRESS = re.compile(
    r"(?:\bhttps?://|(?:(?<=lookup )|(?<=dial tcp )|(?<=ENOTFOUND )|(?<=EAI_AGAIN ))(?=[\w-]+\.\w))"
    r"(?!(?:localhost|127\.0\.0\.1)\b)[^\s/'\"]+(?: on \S+:53\b)?"
)


class HarnessError(Exception):
    """A run could not be made or judged, through no fault of the contender."""


class Machine(BaseModel, frozen=True):
    system: str
    processor: str
    cores: int
    memory_gb: int

    @classmethod
    def here(cls) -> Self:
        if sys.platform == "darwin":
            name = subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True)
        else:
            found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
            name = found[1] if found else platform.machine()
        return cls(
            system=f"{platform.system()} {platform.machine()}",
            processor=name.strip(),
            cores=psutil.cpu_count() or 1,
            memory_gb=round(psutil.virtual_memory().total / 2**30),
        )

    def __str__(self) -> str:
        return f"{self.processor}, {self.cores} cores, {self.memory_gb} GB, {self.system}"


class Setup(BaseModel, extra="allow"):
    """The models and limits that every contender is given. Another release's settings keep its runs apart."""

    models: dict[str, str]  # by role
    digests: dict[str, str]  # by model
    time_limit: float
    max_iterations: int
    num_ctx: int
    max_output_tokens: int
    thinking_tokens: int
    server: str = "Ollama"
    parallel: int = 1

    @model_validator(mode="before")
    @classmethod
    def _without_unset(cls, fields: Any) -> Any:
        return {name: it for name, it in fields.items() if it is not None} if isinstance(fields, dict) else fields

    @classmethod
    def of(cls, settings: Settings, server: Server) -> Self:
        models: dict[str, str] = {role: settings.model_for(role) for role in ROLES}
        used = {name: server.models[name].digest for name in models.values()}
        limits = settings.model_dump(include=set(cls.model_fields))
        return cls.model_validate(limits | {"models": models, "digests": used, "server": server.name})


class Trial(BaseModel):
    """What makes two runs the same, so that a continued sweep may skip one."""

    suite: str
    case: str
    case_digest: str
    contender: str
    repeat: int
    seed: int
    setup: Setup

    @property
    def key(self) -> str:
        return self.model_dump_json(include=set(Trial.model_fields))


class Manifest(BaseModel):
    expected: list[str] = []
    missing: list[str] = []
    extra: list[str] = []

    @property
    def generated(self) -> int:
        return len(self.expected) - len(self.missing)


class Verdict(BaseModel):
    passed: int
    total: int
    failures: list[str] = []

    @property
    def works(self) -> bool:
        return self.passed == self.total


class Usage(BaseModel):
    seconds: float = 0
    read_seconds: float = 0
    write_seconds: float = 0
    check_seconds: float = 0
    least_seconds: float = 0  # that the model would need to write the delivered code once
    role_seconds: dict[str, float] = {}
    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0  # those of the prompt tokens that the server did not have to read again
    output_tokens: int = 0
    peak_memory_mb: float = 0

    @property
    def split(self) -> tuple[float, float, float, float]:
        """Model reading, model writing, checks, and the rest, which is the contender's own overhead."""
        known = (self.read_seconds, self.write_seconds, self.check_seconds)
        return (*known, max(0, self.seconds - sum(known)))


class Result(Trial):
    version: int = FORMAT_VERSION
    date: str
    machine: Machine
    versions: dict[str, str]
    untuned: bool = False
    folder: str = ""  # of the run's project, log and journal, relative to the results
    run_id: str = ""
    status: str = ""  # the contender's own claim, or "crashed" or "killed"
    error: str = ""  # a fault of the harness or the set-up, which is not a wrong answer
    manifest: Manifest = Field(default_factory=Manifest)
    usage: Usage = Field(default_factory=Usage)
    hidden: dict[str, Verdict] = {}  # by stage: draft, mended, final; empty for a case with no checks
    defects: dict[str, int] = {}
    problems: list[str] = []  # what the checker finds in the delivered project

    @property
    def works(self) -> bool:
        return "final" in self.hidden and self.hidden["final"].works

    @property
    def wrongly_verified(self) -> bool:
        return self.status == "verified" and bool(self.hidden) and not self.works


def append(folder: Path, result: Result) -> None:
    with (folder / RESULTS_FILE).open("ab+") as file:
        file.seek(max(0, file.tell() - 1))
        # A line torn by a kill must not swallow this one.
        opening = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{opening}{json.dumps(result.model_dump())}\n".encode())


def load(folder: Path) -> list[Result]:
    file = folder / RESULTS_FILE
    results = []
    for number, line in enumerate(file.read_bytes().splitlines() if file.is_file() else [], 1):
        try:
            fields = json.loads(line)
        except ValueError:
            continue  # torn by a kill
        if isinstance(fields, dict) and isinstance(version := fields.get("version"), int) and version > FORMAT_VERSION:
            raise SetupError(f"{file} was written by a later release. Upgrade to open it.")
        try:
            results.append(Result.model_validate(fields))
        except ValidationError:
            raise SetupError(f"Line {number} of {file} is not a result. Remove that line.") from None
    return results


def scrub(text: str, *folders: Path) -> str:
    """Results get shared, so they name no folder of this machine and no host of its network."""
    own = [*folders, Path.cwd(), Path(__file__).parents[1], Path(sys.prefix), Path(tempfile.gettempdir()), Path.home()]
    names = {str(path) for folder in own for path in (folder.absolute(), folder.resolve())} - {"/"}
    local = re.compile(rf"(?<![\w.~-])(?:{'|'.join(map(re.escape, names))})(?![\w-])[^\s'\"():,]*")
    for pattern in (local, _MACHINE_PATH):
        text = pattern.sub(lambda match: "…/" + _last_part(match[0]), text)
    return _REMOTE_ADDRESS.sub("…", text)


def _last_part(path: str) -> str:
    """A file's name helps the reader; a folder's may be the user's."""
    return Path(path).name if Path(path).suffix and Path(path).parent.name not in ("home", "Users") else ""
