"""What the policy is told of the world outside its state: the disk, the clock and the limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from codeteam.plan import Unit


@dataclass(frozen=True)
class Situation:
    fingerprint: str = ""  # of the project on disk
    files: Sequence[str] = ()
    undrafted: Sequence[str] = ()
    open_units: Sequence[Unit] = ()
    scaffolded: Sequence[str] = ()  # manifests, which a program writes
    overlooked: Sequence[str] = ()  # files that a change names, though its plan may not
    outdated_tests: Sequence[str] = ()  # the user's, which may expect what a change does away with
    seconds_left: float = math.inf
    max_iterations: int = 20
    parallel: int = 1
    asks_user: bool = False
    may_start_again: bool = True
    is_cheap_to_plan: bool = False  # true of a change, whose likeliest fault is an edit in the wrong place
    mends_little: bool = False  # true of a coder so small that a fresh sample does more than a repair
    most_reviews: int = 2  # the last one's verdict changes nothing
    reviews_failures: bool = False
