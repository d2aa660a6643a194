"""`codeteam-bench run`, `report`, `judge` and `mutants`."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from codeteam.cli import options
from codeteam.cli.terminal import consent, guarded, notify, say, set_activity, stdout
from codeteam.errors import SetupError
from codeteam.models import connect
from codeteam.settings import load_settings
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

from . import hidden
from .case import SUITES, references, select
from .mutants import score, summary
from .report import print_tables, write_report
from .results import HarnessError
from .rig import Rig
from .runner import Sweep
from .summary import CONTENDERS, DEFAULT_CONTENDERS, read_sections

app = options.new_app("Compare the pipelines and your models, by running the projects that they write.")


def _several(name: str, text: str) -> object:
    return typer.Option(name, metavar="NAME", help=f"{text} May be repeated.")


@app.command()
def run(
    suites: Annotated[
        list[str] | None, _several("--suite", f"{', '.join(SUITES)} or a TOML file; small by default.")
    ] = None,
    names: Annotated[list[str] | None, _several("--case", "Only this case.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N cases.")] = None,
    pipelines: Annotated[list[str] | None, _several("--pipeline", f"{', '.join(CONTENDERS)} or all.")] = None,
    repeat: Annotated[int, typer.Option(min=1, metavar="N", help="Runs of each case, each with the next seed.")] = 1,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="DIR", help="For the results.")] = Path("bench-results"),
    profile: options.Profile = None,
    model: options.Model = None,
    architect_model: options.ArchitectModel = None,
    tester_model: options.TesterModel = None,
    coder_model: options.CoderModel = None,
    reviewer_model: options.ReviewerModel = None,
    ollama_base: options.OllamaBase = None,
    api_base: options.ApiBase = None,
    parallel: options.Parallel = None,
    max_iterations: options.MaxIterations = None,
    time_limit: options.TimeLimit = None,
    seed: options.Seed = 1,
    yes: options.Yes = None,
    no_sandbox: options.NoSandbox = None,
) -> None:
    """Run every contender on every case, and write the report. The same command continues an interrupted sweep."""
    cases = select(suites or [], names or [], limit)
    contenders = _contenders(pipelines or [])
    settings = load_settings(
        {
            "profile": profile,
            "model": model,
            "architect_model": architect_model,
            "tester_model": tester_model,
            "coder_model": coder_model,
            "reviewer_model": reviewer_model,
            "ollama_base": ollama_base,
            "api_base": api_base,
            "parallel": parallel,
            "max_iterations": max_iterations,
            "time_limit": time_limit,
            "seed": seed,
            "yes": yes,
            "no_sandbox": no_sandbox,
        }
    )
    toolbox = Toolbox(consent(settings.yes), notify)
    rig = Rig(toolbox, settings.no_sandbox)
    # Any question about a toolchain comes now, and not an hour into the sweep.
    for case in cases:
        rig.tools(case)
    with connect(settings, toolbox, notify) as server:
        out.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(out / ".lock", timeout=0):
                Sweep(out, cases, contenders, repeat, time_limit, settings, server, rig).run()
        except Timeout:
            raise SetupError(f"Another sweep is writing to {out}. Wait for it, or choose another --out.") from None
        except KeyboardInterrupt:
            say("Interrupted. The finished runs are kept, and the same command continues.", "yellow")
            raise
    report([out])


@app.command()
def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders that hold a results.jsonl.")],
    out: Annotated[Path | None, typer.Option("-o", "--out", metavar="DIR", help="Else the first folder.")] = None,
) -> None:
    """Write report.html, report.md and pass-rate.svg from the results of one or more sweeps."""
    sections = read_sections(folders)
    target = out or folders[0]
    write_report(sections, target)
    print_tables(sections, stdout)
    say(f"The report is in {target / 'report.html'}")


@app.command()
def judge(
    name: Annotated[str, typer.Argument(metavar="CASE", help="The case whose checks are run.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project. It is left as it is.")],
    suites: Annotated[list[str] | None, _several("--suite", "The TOML file of a case of your own.")] = None,
    yes: options.Yes = None,
    no_sandbox: options.NoSandbox = None,
) -> None:
    """Run one case's hidden checks on a copy of a project. Exits 1 if any fails."""
    case = select(suites or [], [name])[0]
    if not folder.is_dir():
        raise SetupError(f"There is no folder {folder}.")
    if not case.checks:
        raise SetupError(f"The case {name!r} has no checks.")
    settings = load_settings({"yes": yes, "no_sandbox": no_sandbox})
    rig = Rig(Toolbox(consent(settings.yes), notify), settings.no_sandbox)
    with tempfile.TemporaryDirectory(prefix="codeteam-bench-") as store:
        try:
            verdict = hidden.judge(case, Workspace(folder).snapshot(Path(store)), Path(store), rig)
        except HarnessError as error:
            raise SetupError(str(error)) from None
    # The failures of an untuned case would give its checks away.
    for failure in [] if case.untuned else verdict.failures:
        say(f"{failure}\n", "yellow")
    print(f"{verdict.passed} of {verdict.total} checks passed")
    raise typer.Exit(0 if verdict.works else 1)


@app.command()
def mutants(
    suites: Annotated[list[str] | None, _several("--suite", "apps (default), small or classic.")] = None,
    names: Annotated[list[str] | None, _several("--case", "Only this case.")] = None,
    count: Annotated[int, typer.Option("--mutants", min=1, metavar="N", help="Faults for each case.")] = 6,
    model: Annotated[str | None, typer.Option("--model", metavar="NAME", help="The tester. Else none is used.")] = None,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="DIR", help="For mutants.jsonl.")] = Path("bench-results"),
    ollama_base: options.OllamaBase = None,
    api_base: options.ApiBase = None,
    seed: options.Seed = 1,
    yes: options.Yes = None,
    no_sandbox: options.NoSandbox = None,
) -> None:
    """Plant faults in sound projects, and count those that `codeteam check` catches."""
    cases = select(suites or ([] if names else ["apps"]), names or [])
    if lacking := [case.name for case in cases if "files" not in references().get(case.name, {}) or not case.checks]:
        raise SetupError(f"The case {lacking[0]!r} has no reference project to plant faults in.")
    settings = load_settings(
        {
            "model": model,
            "ollama_base": ollama_base,
            "api_base": api_base,
            "seed": seed,
            "yes": yes,
            "no_sandbox": no_sandbox,
        }
    )
    rig = Rig(Toolbox(consent(settings.yes), notify), settings.no_sandbox)
    out.mkdir(parents=True, exist_ok=True)
    scores = []
    for case in cases:
        try:
            scores.append(result := score(case, count, settings, bool(model), rig))
        except HarnessError as error:
            raise SetupError(str(error)) from None
        finally:
            set_activity(None)
        with (out / "mutants.jsonl").open("a", encoding="utf-8") as file:
            file.write(f"{result.model_dump_json()}\n")
        say(f"{case.name}: {result.caught} of {len(result.mutants)} caught; the sound one is {result.sound}", to=stdout)
        for missed in (it for it in result.mutants if it.fault and it.status != "failed"):
            say(f"  missed {missed.fault}", "dim", stdout)
    for line in summary(scores):
        say(line, "bold", stdout)


def _contenders(names: list[str]) -> list[str]:
    names = [name.replace("crewia", "crewai") for name in names]  # as the script spells it
    if unknown := [name for name in names if name not in (*CONTENDERS, "all")]:
        raise SetupError(f"There is no pipeline {unknown[0]!r}. Choose from: {', '.join(CONTENDERS)}, all.")
    if names and "all" not in names:
        return list(dict.fromkeys(names))
    wanted = CONTENDERS if names else DEFAULT_CONTENDERS
    return [name for name in wanted if name != "crewai" or find_spec(name)]  # Intel Macs have none


def main() -> None:
    guarded(app)


if __name__ == "__main__":
    main()
