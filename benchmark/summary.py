"""The figures of a report, from results alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from codeteam.errors import SetupError
from codeteam.settings import ROLES

from .results import RESULTS_FILE, Result, load

DEFAULT_CONTENDERS = ("langgraph", "crewai", "aider", "stock-aider")
CONTENDERS = (*DEFAULT_CONTENDERS, "one-go")
DEFECTS = ("stubs", "unwired modules", "import mismatches", "moved endpoints")
COMPARED = ("Contender", "Files", "Hidden checks", "Works", "Status", "Time", "Tokens read", "Tokens written")
TIME_PARTS = ("Model reading", "Model writing", "Checks", "Own overhead")


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Rate":
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def share(self) -> float:
        return self.hits / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, which stays sound for few runs and at 0% and 100%."""
        z = 1.96
        centre = self.hits + z * z / 2
        spread = z * math.sqrt(self.hits * (1 - self.share) + z * z / 4)
        return max(0, (centre - spread) / (self.total + z * z)), min(1, (centre + spread) / (self.total + z * z))

    def __str__(self) -> str:
        return f"{self.hits}/{self.total} ({self.share:.0%})" if self.total else "–"


@dataclass(frozen=True)
class Standing:
    """One contender's runs. Those that ended in a harness error count in no figure."""

    name: str
    runs: list[Result]
    errors: int

    def rate(self, stage: str = "final", *, untuned_only: bool = False) -> Rate:
        runs = [run for run in self.runs if run.hidden and (run.untuned or not untuned_only)]
        return Rate.of(run.hidden[stage].works for run in runs)

    def mean(self, values: Iterable[float]) -> float:
        return sum(values) / max(1, len(self.runs))

    @property
    def split(self) -> list[float]:
        return [self.mean(run.usage.split[part] for run in self.runs) for part in range(len(TIME_PARTS))]

    @property
    def files(self) -> Rate:
        manifests = [run.manifest for run in self.runs]
        return Rate(sum(it.generated for it in manifests), sum(len(it.expected) for it in manifests))

    def row(self) -> list[str]:
        """The contender's row of the comparison, under `COMPARED`."""
        verdicts = [run.hidden["final"] for run in self.runs if run.hidden]
        checks = Rate(sum(it.passed for it in verdicts), sum(it.total for it in verdicts))
        statuses = Counter([run.status for run in self.runs] + ["harness error"] * self.errors)
        costs = [
            f"{self.mean(run.usage.seconds for run in self.runs):,.0f} s",
            f"{self.mean(run.usage.prompt_tokens for run in self.runs):,.0f}",
            f"{self.mean(run.usage.output_tokens for run in self.runs):,.0f}",
        ]
        return [
            self.name,
            *(f"{it.hits}/{it.total}" if it.total else "–" for it in (self.files, checks, self.rate())),
            ", ".join(f"{count} {name}" if statuses.total() > 1 else name for name, count in statuses.most_common()),
            *(cost if self.runs else "–" for cost in costs),
        ]

    def figures(self) -> dict[str, dict[str, str]]:
        """The contender's column of the table, by heading."""
        used = [run.usage for run in self.runs]
        rate, total = self.rate(), sum(usage.seconds for usage in used)
        cached, read = sum(usage.cached_tokens for usage in used), sum(usage.prompt_tokens for usage in used)
        without_model = sum(sum(usage.split[2:]) for usage in used)
        memory = max((usage.peak_memory_mb for usage in used), default=0)
        ratios = [
            run.usage.seconds / run.usage.least_seconds for run in self.runs if run.works and run.usage.least_seconds
        ]
        return {
            "Hidden checks": {
                "Projects that work": str(rate),
                "95% interval": "{:.0%} to {:.0%}".format(*rate.interval) if rate.total else "–",
                "Untuned cases alone": str(self.rate(untuned_only=True)),
                "At first draft": str(self.rate("draft")),
                "After mechanical mends": str(self.rate("mended")),
                "Wrongly verified": str(Rate.of(run.wrongly_verified for run in self.runs if run.hidden)),
                "Harness errors": str(self.errors),
            },
            "Files and defects": {
                "Expected files written": str(self.files),
                "Extra files": str(sum(len(run.manifest.extra) for run in self.runs)),
                **{kind.capitalize(): str(sum(run.defects.get(kind, 0) for run in self.runs)) for kind in DEFECTS},
            },
            "Mean of a run": {
                "Wall time": f"{self.mean([total]):.0f} s",
                **{
                    name: f"{part:.0f} s ({part / (sum(self.split) or 1):.0%})"
                    for name, part in zip(TIME_PARTS, self.split, strict=True)
                },
                **{
                    f"Model time as {role}": f"{self.mean(usage.role_seconds.get(role, 0) for usage in used):.0f} s"
                    for role in ROLES
                },
                "Model calls": f"{self.mean(usage.calls for usage in used):.1f}",
                "Tokens read": f"{self.mean(usage.prompt_tokens for usage in used):,.0f}",
                "Tokens written": f"{self.mean(usage.output_tokens for usage in used):,.0f}",
            },
            "All runs": {
                "Total wall time": f"{total:,.0f} s",
                "Time over one writing": f"{median(ratios):.1f}x" if ratios else "–",
                "Prompt tokens spared by cache": f"{cached / read:.0%}" if cached and read else "–",
                "Checks and own work": f"{without_model / total:.0%}" if total else "–",
                "Peak memory": f"{memory:.0f} MB" if memory else "–",
            },
        }


@dataclass(frozen=True)
class Section:
    """Runs that may be compared: one suite on one machine, with the same models and limits."""

    results: list[Result]

    @property
    def title(self) -> str:
        first = self.results[0]
        return f"Suite {first.suite}, with {' and '.join(first.setup.digests)}"

    @property
    def conditions(self) -> str:
        first = self.results[0]
        setup = first.setup
        limits = f"at most {setup.time_limit:g} s and {setup.max_iterations} repairs a run"
        server = [f"{setup.server}, {setup.parallel} at once"] * (setup.server != "Ollama" or setup.parallel > 1)
        others = [f"{name} = {value}".lower() for name, value in (setup.model_extra or {}).items()]
        return "; ".join([str(first.machine), limits, *server, *others])

    @property
    def provenance(self) -> str:
        setup = self.results[0].setup
        models = [
            f"{role} {name} ({setup.digests[name][:12]})".removesuffix(" ()") for role, name in setup.models.items()
        ]
        versions = sorted({f"{name} {number}" for run in self.results for name, number in run.versions.items()})
        dates = sorted(run.date for run in self.results)
        period = " to ".join(dict.fromkeys([dates[0], dates[-1]]))
        return f"{', '.join(models)}; a window of {setup.num_ctx} tokens; {', '.join(versions)}; {period}"

    @property
    def standings(self) -> list[Standing]:
        present = {run.contender for run in self.results}
        standings = []
        for name in [*(name for name in CONTENDERS if name in present), *sorted(present.difference(CONTENDERS))]:
            runs = [run for run in self.results if run.contender == name]
            scored = [run for run in runs if not run.error]
            standings.append(Standing(name, scored, len(runs) - len(scored)))
        return standings

    @property
    def caption(self) -> str:
        """What the comparison's rows are made of."""
        cases = list(dict.fromkeys(run.case for run in self.results))
        subject = ", ".join(cases) if len(cases) <= 4 else f"{len(cases)} cases"
        is_pooled = len(self.results) > len(self.standings)
        return f"On {subject}.{' Time and tokens are the mean of a run.' * is_pooled}"

    @property
    def is_uneven(self) -> bool:
        return len({frozenset(run.case for run in standing.runs) for standing in self.standings}) > 1

    @property
    def table(self) -> dict[str, dict[str, list[str]]]:
        """Heading, then row, then a cell for each contender. A row that applies to nobody is left out."""
        columns = [(standing, standing.figures()) for standing in self.standings]
        table: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for heading, rows in columns[0][1].items():
            for row in rows:
                cells = [
                    figures[heading][row] if standing.runs or row == "Harness errors" else "–"
                    for standing, figures in columns
                ]
                if set(cells) != {"–"}:
                    table[heading][row] = cells
        return table

    @property
    def grids(self) -> dict[str, dict[str, list[list[Result]]]]:
        """Heading, then case, then each contender's runs of it."""
        names = [standing.name for standing in self.standings]
        grids: dict[str, dict[str, list[list[Result]]]] = defaultdict(dict)
        for run in sorted(self.results, key=lambda run: run.untuned):
            cells = grids["Untuned cases" if run.untuned else "Cases"].setdefault(run.case, [[] for _ in names])
            cells[names.index(run.contender)].append(run)
        return grids


def outcome(run: Result) -> str:
    if run.error:
        return "harness error"
    if not run.hidden:
        return "no checks"
    return "works" if run.works else "wrongly verified" if run.wrongly_verified else "fails"


def read_sections(folders: Sequence[Path]) -> list[Section]:
    groups: dict[tuple[object, ...], dict[tuple[object, ...], Result]] = defaultdict(dict)
    for folder in folders:
        if not (results := load(folder)):
            raise SetupError(f"There are no results in {folder / RESULTS_FILE}. `codeteam-bench run` writes them.")
        for run in results:
            # A run that was made again, after a harness error or a change to its case, replaces the earlier one.
            group = groups[run.suite, run.machine, run.setup.model_dump_json()]
            group[folder.resolve(), run.case, run.contender, run.seed] = run
    return [Section(list(group.values())) for group in groups.values()]
