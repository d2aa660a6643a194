"""A new version of a file, tried beside the earlier versions of the others. A check is cheaper than a model call."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.search.checking import check, mend, written_paths
from codeteam.stacks.files import sources
from codeteam.store.journal import Checked, Event, Planned
from codeteam.store.workspace import Snapshot

_MOST_FILES = 3
_SECONDS = 4.0  # for all the checks of one new version


def best_recombination(run: Run, plan: Plan, path: str, report: Report) -> Report:
    """Leaves on disk whichever checks best: the new version of `path` as it is, or beside earlier files."""
    journal, workspace = run.journal, run.workspace
    events = list(takewhile(lambda event: not isinstance(event, Planned), reversed(journal.events)))[::-1]
    kept, known = workspace.snapshot(journal.store), len(journal.events)
    for files in recombinations(plan, path, kept, events):
        run.note(f"Trying {path} with earlier versions of the other files")
        for other in sources(plan.paths):
            if files[other] != workspace.state(other):
                run.write(other, (journal.store / files[other].digest).read_bytes().decode(errors="replace"))
        mend(run, plan, scaffold=True)
        if (tried := check(run, plan)).rank > report.rank:
            kept, report = workspace.snapshot(journal.store), tried
        if not report.errors:
            break
    workspace.restore(kept, journal.store, written_paths(journal.events[known:]))
    return report


def recombinations(plan: Plan, path: str, files: Snapshot, events: Sequence[Event]) -> Iterator[Snapshot]:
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
