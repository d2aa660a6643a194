"""Options that several commands share. None means "not given", so that a setting can apply."""

from importlib import metadata
from typing import Annotated

import typer

from codeteam.settings import PROFILES

_MODELS, _LIMITS, _SETUP = "Models", "Limits", "Set-up"


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"Local Code Team {metadata.version('local-code-team')}")
        raise typer.Exit


def _model(name: str, text: str) -> object:
    return typer.Option(name, metavar="NAME", help=text, rich_help_panel=_MODELS)


Version = Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")]
DescriptionFile = Annotated[
    str | None, typer.Option("-f", "--file", metavar="FILE", help="Read the description from FILE; - is stdin.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON on stdout.")]
Strict = Annotated[
    bool | None,
    typer.Option("--strict/--no-strict", help="A requirement that was not tried makes the result unverified."),
]
Profile = Annotated[
    str | None,
    typer.Option(
        "--profile",
        metavar="NAME",
        help=f"A set of models and limits: {', '.join(PROFILES)}.",
        autocompletion=lambda: list(PROFILES),
        rich_help_panel=_MODELS,
    ),
]
Model = Annotated[str | None, _model("--model", "The model for every role.")]
ArchitectModel = Annotated[str | None, _model("--architect-model", "The model that plans.")]
TesterModel = Annotated[
    str | None, _model("--tester-model", "The model that reads the description. The architect's by default.")
]
CoderModel = Annotated[str | None, _model("--coder-model", "The model that writes.")]
ReviewerModel = Annotated[str | None, _model("--reviewer-model", "The model that reviews.")]
OllamaBase = Annotated[
    str | None,
    typer.Option(
        "--ollama-base",
        metavar="URL",
        help="Ollama's address. Else OLLAMA_HOST, else http://localhost:11434.",
        rich_help_panel=_MODELS,
    ),
]
ApiBase = Annotated[
    str | None,
    typer.Option(
        "--api-base",
        metavar="URL",
        help="An OpenAI-compatible server in place of Ollama: LM Studio, llama-server, vLLM or MLX.",
        rich_help_panel=_MODELS,
    ),
]
Parallel = Annotated[
    int | None,
    typer.Option(
        "--parallel",
        metavar="N",
        help="Model calls at once. By default what the server says that it takes, else 1.",
        rich_help_panel=_MODELS,
    ),
]
MaxIterations = Annotated[
    int | None,
    typer.Option(
        "--max-iterations", metavar="N", help="Repair rounds: 20 by default, 0 for one pass.", rich_help_panel=_LIMITS
    ),
]
TimeLimit = Annotated[
    float | None,
    typer.Option(
        "--time-limit", metavar="SECONDS", help="Then stop and deliver the best state.", rich_help_panel=_LIMITS
    ),
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="Repeat a run.", rich_help_panel=_LIMITS)]
Yes = Annotated[
    bool | None, typer.Option("--yes", "-y", help="Consent to installing tools and models.", rich_help_panel=_SETUP)
]
NoSandbox = Annotated[
    bool | None,
    typer.Option("--no-sandbox", help="Run generated code unconfined, where no sandbox works.", rich_help_panel=_SETUP),
]
