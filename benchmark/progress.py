"""How far a sweep has come, and how long the rest will take."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Self

from rich.text import Text

from codeteam.cli.terminal import plain

from .results import Result, Trial


@dataclass(frozen=True)
class Forecast:
    current: float  # seconds, for the run under way
    later: float
    is_measured: bool  # else it is the sum of the time limits

    @classmethod
    def of(cls, waiting: Sequence[Trial], finished: Sequence[Result]) -> Self:
        paces = [_pace(trial, finished) for trial in waiting]
        current, *later = (pace or trial.setup.time_limit for pace, trial in zip(paces, waiting, strict=True))
        return cls(current, sum(later), any(paces))

    def after(self, elapsed: float) -> str:
        hours, minutes = divmod(math.ceil((max(1, self.current - elapsed) + self.later) / 60), 60)
        return f"{'about' if self.is_measured else 'up to'} {f'{hours} h ' if hours else ''}{minutes} min left"


def _pace(trial: Trial, finished: Sequence[Result]) -> float:
    """The mean seconds of this contender's runs under the same conditions, else of anyone's, else 0."""
    alike = [run for run in finished if (run.suite, run.setup) == (trial.suite, trial.setup) and not run.error]
    own = [run for run in alike if run.contender == trial.contender]
    return mean(run.usage.seconds for run in own or alike) if alike else 0


@dataclass(frozen=True)
class Progress:
    """The line for the run under way. Rich draws it afresh at each refresh, so its clocks move."""

    label: str
    forecast: Forecast
    began: float = field(default_factory=time.monotonic)

    def __rich__(self) -> Text:
        elapsed = time.monotonic() - self.began
        return plain(f"{self.label}: {elapsed:.0f} s; {self.forecast.after(elapsed)}")
