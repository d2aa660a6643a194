"""As much of a run as `ask` needs."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from codeteam.backends.langchain import use_langchain
from codeteam.backends.litellm import use_litellm
from codeteam.errors import TimeUp
from codeteam.models import connect
from codeteam.settings import load_settings
from codeteam.store.journal import Journal
from codeteam.team.assignment import Prompt, Request
from codeteam.team.calls import ask
from codeteam.tools import Toolbox

CLIENTS = {"plain": lambda server: None, "LangChain": use_langchain, "LiteLLM": use_litellm}


@dataclass
class BareRun:
    settings: object
    server: object
    journal: Journal
    deadline: float
    notes: list = field(default_factory=list)

    @property
    def parallel(self):
        return self.settings.parallel or self.server.slots

    def model(self, role):
        return self.server.models[self.settings.model_for(role)]

    def window(self, role):
        return min(self.settings.num_ctx, self.model(role).max_context or self.settings.num_ctx)

    def seconds_left(self):
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise TimeUp
        return seconds

    def note(self, text):
        self.notes.append(text)

    def show_activity(self, text):
        pass


@contextmanager
def connected(folder, client, said=None, seconds=60, **flags):
    settings = load_settings(flags)
    with connect(settings, Toolbox(lambda question: False), ([] if said is None else said).append) as server:
        CLIENTS[client](server)
        yield BareRun(server.with_its_models(settings), server, Journal(folder), time.monotonic() + seconds)


def request(run, role="coder", text="Plan it", think=False, **fields):
    prompt = Prompt(text, **fields)
    options = {"num_ctx": run.window(role), "num_predict": prompt.max_tokens or 4096, "temperature": 0.2, "seed": 7}
    options |= {"stop": list(prompt.stop)} if prompt.stop else {}
    return Request(role, "the plan", run.model(role).name, prompt, options, think)


def reply(run, *arguments, **fields):
    return ask(run, request(run, *arguments, **fields))


def answering(server, *replies):
    """Whatever it is asked."""
    server.subject_of = lambda request: "anything"
    server.script["anything"] = list(replies)
