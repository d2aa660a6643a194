"""Settings: flags, then CODETEAM_* variables, then codeteam.toml, then the profile's defaults."""

import os
import random
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from codeteam.errors import SetupError

Role = Literal["architect", "tester", "coder", "reviewer"]
ROLES: tuple[Role, ...] = get_args(Role)
SETTINGS_FILE = "codeteam.toml"
KEY_VARIABLE = "CODETEAM_API_KEY"  # no setting, since settings are stored with each run
TINY_MODEL = "smollm2-codeteam:1.7b"
_ON_LOOPBACK = re.compile(r"(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/.*)?")
_WITHOUT_FLAG = {"num_ctx", "max_output_tokens", "thinking_tokens"}
_RETIRED = {"native"}  # a run that an earlier release began has stored them
_FROM_PROFILE = {*(f"{role}_model" for role in ROLES), "num_ctx", "max_output_tokens", "time_limit"}


@dataclass(frozen=True)
class Profile:
    architect: str
    coder: str
    memory_gb: int
    num_ctx: int = 16384
    max_output_tokens: int = 4096
    time_limit: int = 1800


PROFILES = {
    "tiny": Profile(TINY_MODEL, TINY_MODEL, memory_gb=4, num_ctx=4096, max_output_tokens=900, time_limit=900),
    "small": Profile("qwen2.5-coder:7b", "qwen2.5-coder:7b", memory_gb=8, num_ctx=8192),
    "default": Profile("qwen3:8b", "qwen2.5-coder:7b", memory_gb=16),
    "qwen3.5": Profile("qwen3.5:9b", "qwen3.5:9b", memory_gb=16),
    "large": Profile("qwen3:14b", "qwen2.5-coder:7b", memory_gb=24),
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    profile: str
    architect_model: str = Field(min_length=1)
    tester_model: str | None = Field(default=None, min_length=1)  # None follows the architect's
    coder_model: str = Field(min_length=1)
    reviewer_model: str = Field(min_length=1)
    num_ctx: int = Field(ge=1024)
    max_output_tokens: int = Field(ge=64)
    time_limit: float = Field(gt=0)
    thinking_tokens: int = Field(default=2048, ge=0)
    max_iterations: int = Field(default=20, ge=0)
    seed: int = Field(default_factory=lambda: random.randrange(1_000_000), ge=0, lt=2**31)
    ollama_base: str | None = None
    api_base: str | None = None
    parallel: int | None = Field(default=None, ge=1, le=64)  # None leaves it to the server
    human_in_loop: bool = False
    strict: bool = False
    yes: bool = False
    no_sandbox: bool = False

    def model_for(self, role: Role) -> str:
        own = {"tester": self.tester_model, "coder": self.coder_model, "reviewer": self.reviewer_model}
        return own.get(role) or self.architect_model


def data_home() -> Path:
    """Where runs and private tools are kept."""
    return Path(os.environ.get("CODETEAM_HOME") or platformdirs.user_data_dir("codeteam")).absolute()


def load_settings(flags: Mapping[str, Any], saved: Mapping[str, Any] | None = None) -> Settings:
    """Flags that are None were not given. `saved` is a resumed run's, which only flags override, where they exist."""
    standing = _layer(_from_file(), SETTINGS_FILE) | _layer(_from_environment(), "the CODETEAM_* variables")
    kept = {
        name: value
        for name, value in (saved or {}).items()
        if name not in _RETIRED
        and not (name in _WITHOUT_FLAG and name in standing)
        and not (flags.get("profile") and name in _FROM_PROFILE)
    }
    layers = [
        standing,
        kept,
        _layer({name: value for name, value in flags.items() if value is not None}, "the options"),
    ]
    chosen = {name: value for layer in layers for name, value in layer.items()}
    name = str(chosen.setdefault("profile", "default"))
    if name not in PROFILES:
        raise SetupError(f"There is no profile {name!r}. Choose one of: {', '.join(PROFILES)}.")
    profile = PROFILES[name]
    defaults = {
        "architect_model": profile.architect,
        "coder_model": profile.coder,
        "reviewer_model": profile.coder,
        "num_ctx": profile.num_ctx,
        "max_output_tokens": profile.max_output_tokens,
        "time_limit": profile.time_limit,
    }
    try:
        return Settings.model_validate(defaults | chosen)
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"The setting {first['loc'][0]} cannot be {first['input']!r}: {first['msg']}.") from None


def _layer(values: dict[str, Any], source: str) -> dict[str, Any]:
    known = {"model", *Settings.model_fields}
    if unknown := sorted(values.keys() - known):
        raise SetupError(f"Unknown setting {unknown[0]!r} in {source}. The settings are: {', '.join(sorted(known))}.")
    if values.get("ollama_base") and values.get("api_base"):
        raise SetupError(f"Both ollama_base and api_base are in {source}. Give one server.")
    if values.get("ollama_base"):
        values["api_base"] = None  # of an earlier layer
    # Expanded per layer, so that --model beats a coder_model from the file.
    every_role = values.pop("model", None)
    return values if every_role is None else {f"{role}_model": every_role for role in ROLES} | values


def _from_environment() -> dict[str, Any]:
    return {
        name.removeprefix("CODETEAM_").lower(): value
        for name, value in os.environ.items()
        if name.startswith("CODETEAM_") and name not in ("CODETEAM_HOME", KEY_VARIABLE) and value
    }


def _from_file() -> dict[str, Any]:
    try:
        values = tomllib.loads(Path(SETTINGS_FILE).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {SETTINGS_FILE}: {error}. Mend it or remove it.") from None
    # The file may have come with someone else's project.
    if consent := next((name for name in ("yes", "no_sandbox") if values.get(name)), None):
        raise SetupError(f"{consent} cannot be set in {SETTINGS_FILE}. Use its flag, or CODETEAM_{consent.upper()}=1.")
    if os.environ.get(KEY_VARIABLE) and not _ON_LOOPBACK.fullmatch(str(values.get("api_base") or "localhost")):
        raise SetupError(
            f"Your key is not sent to another machine that {SETTINGS_FILE} names. "
            "Move api_base from there to --api-base or CODETEAM_API_BASE."
        )
    return values
