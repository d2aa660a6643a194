"""The command line that the three scripts share."""

import sys
from typing import Annotated, Any

import typer

from codeteam.cli import options
from codeteam.cli.conversation import converse
from codeteam.cli.job import Job, Pipeline
from codeteam.cli.session import print_result
from codeteam.cli.terminal import guarded
from codeteam.report import EXIT_CODES, Problem
from codeteam.store.events import Finished

__all__ = ["Pipeline", "launch"]


def launch(pipeline: Pipeline) -> None:
    app = options.new_app(pipeline.summary)
    jobs: list[Job] = []  # stays empty where the options are refused

    @app.command(help=pipeline.summary)
    def build(
        description: Annotated[
            str | None, typer.Argument(help="What to build. With neither this nor -f, it is asked for.")
        ] = None,
        file: options.DescriptionFile = None,
        output: Annotated[
            str | None,
            typer.Option("-o", "--output", metavar="DIR", help=f"Where it goes: {pipeline.default_output} by default."),
        ] = None,
        change: Annotated[
            bool, typer.Option("--change", help="The description is a change to the project in DIR.")
        ] = False,
        resume: Annotated[str | None, typer.Option("--resume", metavar="ID", help="Continue a thread.")] = None,
        human_in_loop: Annotated[
            bool | None,
            typer.Option("--human-in-loop/--no-human-in-loop", help="Pause after the plan and before each review."),
        ] = None,
        as_json: options.Json = False,
        strict: options.Strict = None,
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
        seed: options.Seed = None,
        yes: options.Yes = None,
        no_sandbox: options.NoSandbox = None,
        version: options.Version = False,
    ) -> None:
        flags: dict[str, Any] = {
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
            "strict": strict,
            "yes": yes,
            "no_sandbox": no_sandbox,
            "human_in_loop": human_in_loop,
        }
        jobs.append(Job(pipeline, flags, description, file, output, change, resume, as_json))
        sys.exit(converse(jobs[0]))

    command = typer.main.get_command(app)
    if not pipeline.has_threads:
        command.params = [param for param in command.params if param.name not in ("resume", "human_in_loop")]
    try:
        guarded(command)
    except SystemExit as ending:
        if ending.code == EXIT_CODES["error"] and not jobs and "--json" in sys.argv:
            problem = Problem(check="setup", message="The options cannot be used. The message on stderr says why.")
            print_result(Finished(status="error", problems=[problem]))
        raise
