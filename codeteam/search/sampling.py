"""When a unit has been sampled enough, and which sample stays."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from codeteam.plan import Unit
from codeteam.search.state import Sample

MOST_SAMPLES = 10
_MOST_SOUND_SAMPLES = 5  # where they keep disagreeing, as samples that make random codes always will
_SAMPLES_TO_DISMISS_A_DOUBT = 4
_CHECK_SECONDS = 30


def is_settled(samples: Sequence[Sample], later_units: int = 0, seconds_left: float = math.inf) -> bool:
    """No scenario knows all that a unit must do, so a sample needs a second one that gives the same answers."""
    sound = [it for it in samples if it.runs and not it.errors]
    # A doubt that four samples share is more likely ours than theirs.
    fewest = min(len(it.doubts) for it in sound) if len(sound) >= _SAMPLES_TO_DISMISS_A_DOUBT else 0
    votes = Counter(it.behaviour for it in sound if len(it.doubts) == fewest)
    if max(votes.values(), default=0) > 1:
        return True
    if len(samples) >= MOST_SAMPLES or votes.total() >= _MOST_SOUND_SAMPLES or sum(not it.code for it in samples) > 1:
        return True
    # There has to be time for one more, and for two of each unit after it.
    each = max((it.seconds for it in samples[-2:]), default=0)
    is_late = seconds_left < each * (1.3 + 2 * later_units) + _CHECK_SECONDS
    # One that does not even build would fail every unit after it.
    return is_late and bool(sound or (later_units and any(it.runs for it in samples)))


def next_round(units: Sequence[Unit], samples: Mapping[str, Sequence[Sample]], slots: int, each: int) -> list[Unit]:
    """A unit for each slot. Later units get `each` samples ahead, and the first gets the slots that are left.

    First samples go before second ones, whose prompts the server will then have read already.
    """
    first = units[0]
    taken = {unit.name: len(samples.get(unit.name, [])) + (unit == first) for unit in units}
    owed = [unit for turn in range(each) for unit in units if turn >= taken[unit.name]]
    return [first, *owed, *[first] * (slots if each > 1 else 0)][:slots]


def best_sample(samples: Sequence[Sample]) -> Sample | None:
    """The earliest among equals, since it was sampled at the lowest temperature."""
    votes = Counter(it.behaviour for it in samples if it.runs and not it.errors)
    usable = (it for it in samples if it.code)
    return max(usable, key=lambda it: (it.runs, -len(it.errors), -len(it.doubts), votes[it.behaviour]), default=None)


def is_in_doubt(samples: Sequence[Sample]) -> bool:
    """Whether others were tried, and none bears out the sample that stays."""
    best = best_sample(samples)
    agreeing = sum(it.runs and not it.errors and it.behaviour == best.behaviour for it in samples) if best else 0
    return bool(best and best.doubts) or (len(samples) > 1 and agreeing < 2)


def to_repair(samples: Mapping[str, Sequence[Sample]], unit: str) -> Sample | None:
    """A faulty sample is shown to the model once, for as long as this run's repairs succeed more often than not."""
    repairs = [not it.errors for versions in samples.values() for it in versions if it.is_repair and it.is_tried]
    last = next(reversed(samples.get(unit, [])), None)
    if not last or not last.errors or last.is_repair or last.whole_file:
        return None
    return last if repairs.count(False) <= repairs.count(True) else None
