"""CrewAI, loaded so that it reports to nobody and keeps its files out of the user's home."""

import os
import warnings
from contextlib import nullcontext
from unittest.mock import patch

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
    """Comes before any other import of CrewAI, which reads its settings as it loads."""
    run.show_activity("loading CrewAI")
    home = str(run.journal.folder / "crewai")
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    os.environ.update(_SWITCHES, CREWAI_STORAGE_DIR=home)
    # It warns that callbacks cannot be checkpointed, and these crews keep no checkpoints.
    warnings.filterwarnings("ignore", message=".*checkpoint", category=UserWarning)
    # No setting moves the key and the folders that it makes for a login to its cloud.
    with patch.dict(os.environ, HOME=home):
        from crewai.events.listeners.tracing.trace_listener import TraceCollectionListener
        from crewai_core.lock_store import set_lock_backend

        TraceCollectionListener()
    # Its store is this run's alone, so it needs no lock: one would be left in /tmp, or taken at REDIS_URL.
    set_lock_backend(lambda name, timeout: nullcontext())
