"""Getting a working Ollama, with the models that a run needs."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from codeteam.errors import SetupError
from codeteam.models.address import DEFAULT_ADDRESS, given_address
from codeteam.models.client import Client, Model
from codeteam.models.downloads import obtain
from codeteam.models.managed import managed_server
from codeteam.settings import ROLES, Settings
from codeteam.tools import Toolbox

__all__ = ["Model", "Server", "connect"]


@dataclass(frozen=True)
class Server:
    base_url: str
    version: str
    models: dict[str, Model]  # by the name in the settings


@contextmanager
def connect(settings: Settings, toolbox: Toolbox, notify: Callable[[str], None]) -> Iterator[Server]:
    """The Ollama that is running, else one of our own that ends with the block."""
    address = given_address(settings.ollama_base)
    with ExitStack() as stack:
        client = Client(address or DEFAULT_ADDRESS)
        version = client.version()
        if version is None and address:
            raise SetupError(
                f"Ollama does not answer at {address}. Start it there with `ollama serve`, "
                "or correct --ollama-base or OLLAMA_HOST."
            )
        if version is None:
            program = toolbox.require("ollama")
            notify("Starting Ollama for this run")
            client = stack.enter_context(managed_server(program))
            version = client.version()
        names = dict.fromkeys(settings.model_for(role) for role in ROLES)
        models = {name: client.model(name) or obtain(client, name, toolbox.consent, notify) for name in names}
        for model in models.values():
            if model.remote:
                notify(f"Warning: {model.name} runs in Ollama's cloud, so your description and code leave this machine")
        yield Server(client.base_url, version or "", models)
