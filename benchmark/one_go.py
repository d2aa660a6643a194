"""The plainest baseline: the model is asked once for the whole project, and nothing is run or repaired."""

from codeteam.cli.launch import Pipeline, launch
from codeteam.report import Problem, Report
from codeteam.team.assignment import Prompt, next_seed
from codeteam.team.calls import Conversation, ask
from codeteam.team.team import Team

from .listing import missing_manifests, read_listing

_INSTRUCTION = (
    "Write the whole project, complete and ready to run. For each file, give its path on a line of its own, "
    "and then its content in a fenced code block. Give no explanations."
)


def work(team: Team) -> None:
    run = team.run
    prompt = Prompt(f"{run.spec.text.strip()}\n\n{_INSTRUCTION}")
    options = {
        "num_ctx": run.window("coder"),
        "num_predict": run.settings.max_output_tokens,
        "temperature": 0.2,
        "repeat_penalty": 1.0,
        "seed": next_seed(run),
    }
    messages = [{"role": "user", "content": prompt.text}]  # without the team's system prompt
    reply = ask(run, Conversation("coder", "the project", run.model("coder").name, prompt, options, False, messages))
    files = read_listing(reply.text)
    for path, content in (files | missing_manifests(files)).items():
        run.workspace.write(path, content)


def claim_nothing(team: Team) -> Report:
    return Report(problems=[Problem(check="run", severity="unverified", message="Nothing was run")])


if __name__ == "__main__":
    launch(Pipeline("one-go", "One reply, as it is.", "generated-project-one-go", work, deliver=claim_nothing))
