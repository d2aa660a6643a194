"""A sweep: every contender on every case, one at a time, each result stored as soon as it is known."""

import hashlib
import platform
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from codeteam.cli.terminal import console, say
from codeteam.errors import SetupError
from codeteam.models import Server
from codeteam.report import Problem
from codeteam.settings import Settings
from codeteam.store.events import Called, Finished
from codeteam.store.journal import Journal
from codeteam.store.workspace import Workspace

from . import contender, scorer
from .case import Case
from .progress import Forecast, Progress
from .results import HarnessError, Machine, Result, Setup, Trial, append, load, scrub
from .rig import Rig
from .summary import outcome


@dataclass(frozen=True)
class Sweep:
    folder: Path
    cases: Sequence[Case]
    contenders: Sequence[str]
    repeats: int
    time_limit: float | None  # None leaves it to each case
    settings: Settings
    server: Server
    rig: Rig

    def run(self) -> None:
        finished = load(self.folder)
        done = {result.key for result in finished if not result.error}
        planned = list(self._plan())
        waiting = [(case, trial, settings) for case, trial, settings in planned if trial.key not in done]
        if skipped := len(planned) - len(waiting):
            say(f"{skipped} of {len(planned)} runs are already in {self.folder}.")
        for index, (case, trial, settings) in enumerate(waiting):
            label = f"[{skipped + index + 1}/{len(planned)}] {case.name}, {trial.contender}"
            forecast = Forecast.of([trial for _, trial, _ in waiting[index:]], finished)
            if not console.is_terminal:
                say(f"{label}: started; {forecast.after(0)}")
            with console.status(Progress(label, forecast), refresh_per_second=1):
                result = self._attempt(case, trial, settings)
            append(self.folder, result)
            finished.append(result)
            say(f"{label}: {_describe(result)}", "green" if result.works else "yellow" if result.error else "")

    def _plan(self) -> Iterator[tuple[Case, Trial, Settings]]:
        """Case by case, so that a sweep cut short still compares like with like."""
        server = self.server
        shared = {"ollama_base": None, "api_base": None} | {server.setting: server.base_url}
        shared_settings = server.with_its_models(self.settings).model_copy(update=shared)
        parallel = self.settings.parallel or server.slots
        for repeat in range(1, self.repeats + 1):
            for case in self.cases:
                seed = self.settings.seed + repeat - 1
                limit = self.time_limit or case.time_limit
                settings = shared_settings.model_copy(update={"seed": seed, "time_limit": limit, "parallel": parallel})
                for name in self.contenders:
                    trial = Trial(
                        suite=case.suite,
                        case=case.name,
                        case_digest=case.digest,
                        contender=name,
                        repeat=repeat,
                        seed=seed,
                        setup=Setup.of(settings, server),
                    )
                    yield case, trial, settings

    def _attempt(self, case: Case, trial: Trial, settings: Settings) -> Result:
        tag = hashlib.sha256(trial.key.encode()).hexdigest()[:6]
        result = Result(
            **dict(trial),
            date=date.today().isoformat(),
            machine=Machine.here(),
            versions={
                "local-code-team": metadata.version("local-code-team"),
                **{name: metadata.version(name) for name in ("langgraph", "crewai") if find_spec(name)},
                self.server.name.lower(): self.server.version,
                "python": platform.python_version(),
            },
            untuned=case.untuned,
            folder=f"{'untuned' if case.untuned else 'runs'}/{case.name}/{trial.contender}-{tag}",
        )
        try:
            self._run_and_score(case, settings, result)
        except (HarnessError, SetupError, OSError) as error:
            result.error = scrub(str(error), self.folder)
        return result

    def _run_and_score(self, case: Case, settings: Settings, result: Result) -> None:
        folder = self.folder.absolute() / result.folder
        if folder.exists():  # from an attempt that was interrupted
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        for path, content in case.start.items():
            Workspace(folder / "project").write(path, content)
        home = contender.make_home(self.folder.absolute())
        earlier = set(home.glob("runs/*/journal.jsonl"))
        code, seconds = contender.start(result.contender, case, settings, folder, home)
        new = set(home.glob("runs/*/journal.jsonl")) - earlier
        if code == 2 or not new:
            log = (folder / contender.LOG_FILE).read_text(encoding="utf-8", errors="replace").strip()
            raise HarnessError(log.rpartition("\n")[2] or f"It left no journal, and its exit code was {code}.")

        # From here on, a crash or an overrun is the contender's own fault, and what it left is judged.
        journal = Journal(new.pop().parent)
        finished = journal.last(Finished)
        project = Workspace(folder / "project")
        result.run_id = journal.folder.name
        result.status = "killed" if code is None else finished.status if finished else "crashed"
        result.usage = scorer.measure_usage(journal, seconds)
        result.usage.cached_tokens = sum(call.cached_tokens for call in journal.all(Called))
        if not case.project:
            result.usage.least_seconds = scorer.least_seconds(journal, project)
        result.manifest = scorer.diff_manifest(case.files, project.files())
        result.hidden = scorer.judge_stages(case, project, journal, self.rig)
        if not project.files() or case.project:
            return
        try:
            problems = scorer.find_problems(case.description, project, self.rig.toolbox, settings.no_sandbox)
        except Exception as error:  # a fault of the checker must cost neither this verdict nor the rest of the sweep
            say(f"Warning: the checker failed, so this run's defects are not counted: {error!r}", "yellow")
            problems = [Problem(check="checker", message=f"It failed, so no defects are counted: {error!r}")]
        result.defects = scorer.count_defects(problems)
        result.problems = [scrub(f"{problem.check}: {problem}", self.folder) for problem in problems[:20]]


def _describe(result: Result) -> str:
    if result.error:
        return f"harness error: {result.error}"
    files = f"{result.manifest.generated} of {len(result.manifest.expected)} files"
    return f"{outcome(result)} ({result.status}, {files}, {result.usage.calls} calls, {result.usage.seconds:.0f} s)"
