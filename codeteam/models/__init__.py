"""Getting a working server, with the models that a run needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from codeteam.errors import SetupError
from codeteam.models import openai_compatible
from codeteam.models.address import DEFAULT_ADDRESS, given_address, is_local, normalise_address
from codeteam.models.chat import Model
from codeteam.models.downloads import obtain
from codeteam.models.managed import managed_server
from codeteam.models.ollama import Ollama
from codeteam.models.openai_compatible import OpenAICompatible
from codeteam.models.probe import with_habits
from codeteam.models.server import Server
from codeteam.settings import ROLES, Settings
from codeteam.tools import Toolbox, ToolMissing

__all__ = ["Model", "Server", "connect", "find_server", "warnings_about"]


@contextmanager
def connect(settings: Settings, toolbox: Toolbox, notify: Callable[[str], None]) -> Iterator[Server]:
    with find_server(settings, toolbox, notify) as server:
        for name in dict.fromkeys(map(settings.model_for, ROLES)):
            server.models[name] = (
                server.model(name) or obtain(server, name, toolbox.consent, notify)
                if isinstance(server, Ollama)
                else server.model(name)
            )
        for warning in warnings_about(server, settings):
            notify(f"Warning: {warning}")
        _probe_models(server, settings)
        yield server


@contextmanager
def find_server(
    settings: Settings, toolbox: Toolbox, notify: Callable[[str], None]
) -> Iterator[Ollama | OpenAICompatible]:
    """The one that was named, else the Ollama that is running, else one of our own that ends with the block."""
    if settings.api_base:
        ollama = Ollama(normalise_address(settings.api_base, is_ollama=False))
        # Through OpenAI's protocol, Ollama would cut long prompts and tell nobody.
        yield ollama if ollama.answers() else OpenAICompatible(ollama.base_url)
        return
    address = given_address(settings.ollama_base)
    if (ollama := Ollama(address or DEFAULT_ADDRESS)).answers():
        yield ollama
    elif address:
        remedy = "Start it there with `ollama serve`, or correct --ollama-base or OLLAMA_HOST."
        raise SetupError(f"Ollama does not answer at {address}. {_another_server([address]) or remedy}")
    else:
        other = _another_server([f"http://localhost:{port}" for port in openai_compatible.USUAL_PORTS])
        if other:
            notify(f"Ollama is not running. {other}")
        try:
            program = toolbox.require("ollama")
        except ToolMissing as error:
            raise (SetupError(f"{error} {other}") if other else error) from None
        notify("Starting Ollama for this run")
        with managed_server(program) as ollama:
            yield ollama


def warnings_about(server: Server, settings: Settings) -> Iterator[str]:
    if not is_local(server.base_url):
        yield f"{server.base_url} is another machine, so your description and code leave this one"
    if isinstance(server, Ollama) and server.is_too_old:
        yield f"Ollama {server.version} cuts a long prompt without telling. Upgrade it"
    for model in dict.fromkeys(server.models.values()):
        if model.remote:
            yield f"{model.name} runs in Ollama's cloud, so your description and code leave this machine"
        if isinstance(server, OpenAICompatible) and not model.max_context:
            yield (
                f"the server does not tell the window of {model.name}, so {settings.num_ctx} tokens are assumed. "
                "If it is smaller, say so with CODETEAM_NUM_CTX"
            )


def _probe_models(server: Server, settings: Settings) -> None:
    """The first to work is probed last, so that it is still loaded. A reviewer's answer is never begun for it."""
    probed = {}
    for model in dict.fromkeys(server.models[settings.model_for(role)] for role in ("coder", "architect", "tester")):
        window = min(settings.num_ctx, model.max_context or settings.num_ctx)
        probed[model] = with_habits(server, model, window, settings.time_limit)
    server.models = {
        name: probed.get(model, model) for asked, model in server.models.items() for name in (asked, model.name)
    }


def _another_server(addresses: list[str]) -> str:
    found = next(filter(openai_compatible.answers_at, addresses), None)
    return f"Another kind of model server answers: to use it, pass --api-base {found}" if found else ""
