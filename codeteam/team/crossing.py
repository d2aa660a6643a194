"""A new version of a file, tried beside the earlier versions of the others. A check is cheaper than a model call."""

from collections.abc import Iterator, Sequence

from codeteam.plan import Plan
from codeteam.stacks.files import sources
from codeteam.store.journal import Checked, Event
from codeteam.store.workspace import Snapshot

_MOST_FILES = 3
_SECONDS = 4.0  # for all the checks of one new version


def crossings(plan: Plan, path: str, files: Snapshot, events: Sequence[Event]) -> Iterator[Snapshot]:
    """`events` are those under this plan. The states that checked best come first."""
    others = [other for other in sources(plan.paths) if other != path]
    checks = [event for event in events if isinstance(event, Checked)]
    if not 0 < len(others) < _MOST_FILES or path not in files or path not in sources([path]):
        return
    seen = {tuple(it.files.get(other) for other in others) for it in checks if it.files.get(path) == files[path]}
    budget = _SECONDS
    for earlier in sorted(checks, key=lambda check: check.report.rank, reverse=True):
        versions = tuple(earlier.files.get(other) for other in others)
        if all(versions) and versions not in seen and (budget := budget - checks[-1].seconds) > 0:
            seen.add(versions)
            yield earlier.files | {path: files[path]}
