"""CrewAI, loaded so that it reports to nobody and keeps its files out of the user's home."""

import importlib
import logging
import os
import warnings
from contextlib import nullcontext
from unittest.mock import patch

from codeteam.backends.litellm import use_litellm
from codeteam.errors import SetupError
from codeteam.models.clients import importing_quickly
from codeteam.run import Run

_SWITCHES = {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
    "PYTHON_DOTENV_DISABLED": "1",
}
_INHERITED = ("CREWAI_", "OTEL_")


def load_crewai(run: Run) -> None:
    """Comes before any other import of CrewAI, which reads its settings as it loads. Models are reached by LiteLLM."""
    run.show_activity("loading CrewAI")
    use_litellm(run.server)
    home = run.journal.folder / "crewai"
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    os.environ.update(_SWITCHES, CREWAI_STORAGE_DIR=str(home))
    # Else it loads a file of the working directory, and adds what it finds to each prompt.
    os.environ["CREWAI_TRAINED_AGENTS_FILE"] = str(home / "untrained.json")
    # It warns that callbacks cannot be checkpointed, and these crews keep no checkpoints.
    warnings.filterwarnings("ignore", message=".*checkpoint", category=UserWarning)
    # It would log each crew that we stop. Its real failures are raised as well.
    logging.getLogger("crewai").setLevel(logging.CRITICAL)
    # No setting moves the key and the folders that it makes for a login to its cloud.
    with patch.dict(os.environ, HOME=str(home)):
        _import_crewai()
        from crewai.events.listeners.tracing.trace_listener import TraceCollectionListener
        from crewai.utilities import task_output_storage_handler
        from crewai_core.lock_store import set_lock_backend

        TraceCollectionListener()
    vars(task_output_storage_handler)["KickoffTaskOutputsSQLiteStorage"] = _NoReplays
    # It stores nothing, so it needs no lock: one would be left in /tmp, or taken at REDIS_URL.
    set_lock_backend(lambda name, timeout: nullcontext())


@importing_quickly()
def _import_crewai() -> None:
    try:
        importlib.import_module("crewai")
    except ImportError as error:
        raise SetupError(
            f"CrewAI cannot be loaded on this machine ({error}). "
            "Use team-building-langgraph.py or team-building-aider.py, which take the same options."
        ) from None


class _NoReplays:
    """For the database behind `crewai replay`, which every crew would empty and fill. The journal has each call."""

    def add(self, *_: object, **__: object) -> None:
        pass

    def delete_all(self) -> None:
        pass

    def load(self) -> list[object]:
        return []
