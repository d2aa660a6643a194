"""LangGraph, loaded so that it reports to nobody."""

import os


def switch_off_tracing() -> None:
    """Before LangGraph is imported: an inherited variable would send every step's state to LangSmith."""
    for name in [name for name in os.environ if name.startswith(("LANGCHAIN_", "LANGSMITH_"))]:
        del os.environ[name]
    os.environ["LANGSMITH_TRACING_V2"] = "false"
