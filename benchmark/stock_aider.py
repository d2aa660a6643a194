"""The baseline: Aider with its prompts, its replies and its files untouched. It builds in --architect mode."""

import os

from codeteam.backends.aider.process import ANCHOR, ARCHITECT_FLAGS, CODER, open_stage
from codeteam.backends.aider.program import require_aider
from codeteam.backends.aider.relay import Question
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.sandbox import Sandbox
from codeteam.store.workspace import Workspace
from codeteam.team.assignment import Prompt, Reply, next_seed
from codeteam.team.calls import Conversation, ask
from codeteam.team.team import Team

from .contender import FILES_VARIABLE


class StockRequest(Conversation):
    ends_loops = False


def work(team: Team) -> None:
    run = team.run
    if run.settings.no_sandbox:
        raise SetupError("Stock Aider writes wherever a model tells it to, so it runs only in the sandbox.")
    sandbox, output = Sandbox.open(run.toolbox), Workspace(run.output, foreign=run.journal.started.change)
    with open_stage(run, require_aider(run), sandbox) as stage:
        flags = [*ARCHITECT_FLAGS, "--editor-edit-format=editor-whole"]
        if output.foreign:  # as its users work: in its default mode, with the files that matter added to the chat
            for path in output.files():
                stage.project.write(path, output.read_bytes(path))
            files = stage.chat_files(os.environ[FILES_VARIABLE].split(os.pathsep))
            flags = [f"--model={CODER}", *(f"--file={it}" for it in files)]
        try:
            with stage.start(flags, run.journal.started.description, in_project=True) as aider:
                while question := aider.next_question():
                    reply = ask(run, _request(run, question))
                    question.answer.put(Reply(reply.text, "stop" if reply.done_reason == "stop" else "length"))
        finally:  # at the time limit too, what it has written is scored
            for path in set(stage.project.files()) - {ANCHOR}:
                output.write(path, stage.project.read_bytes(path))


def _request(run: Run, question: Question) -> StockRequest:
    """Aider's own options, within the window and the output cap that every contender has."""
    settings, role = run.settings, question.role
    thinks = run.model(role).thinks
    cap = settings.max_output_tokens + thinks * settings.thinking_tokens
    options = question.body["options"] | {"num_ctx": run.window(role), "num_predict": cap, "seed": next_seed(run)}
    messages = question.messages
    prompt = Prompt("\n".join(message["content"] for message in messages))
    return StockRequest(role, "the project", run.model(role).name, prompt, options, thinks, messages)


def claim_nothing(team: Team) -> Report:
    return Report(problems=[Problem(check="run", severity="unverified", message="Stock Aider runs nothing")])


if __name__ == "__main__":
    launch(Pipeline("stock-aider", "Aider as it comes.", "generated-project-stock", work, deliver=claim_nothing))
