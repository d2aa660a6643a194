"""One full URL from the many ways of writing Ollama's address, which its clients each read differently."""

import os
import re
from urllib.parse import urlsplit

from codeteam.errors import SetupError

DEFAULT_ADDRESS = "http://localhost:11434"


def given_address(setting: str | None) -> str | None:
    """The address that the user gave, if any."""
    text = (setting or os.environ.get("OLLAMA_HOST", "")).strip().strip("\"'").strip()
    return normalise_address(text) if text else None


def normalise_address(text: str) -> str:
    has_scheme = "://" in text
    try:
        parts = urlsplit(text if has_scheme else f"http://{text}")
        port = parts.port or (None if has_scheme else 11434)
        if parts.scheme not in ("http", "https") or parts.username or not re.fullmatch(r"[!-~]+", text):
            raise ValueError
    except ValueError:
        raise SetupError(f"{text!r} is not an address for Ollama. Write it like {DEFAULT_ADDRESS}.") from None
    # A server is told to listen on every interface with the same variable.
    host = "127.0.0.1" if parts.hostname in (None, "0.0.0.0", "::") else str(parts.hostname)
    path = re.sub(r"/(?:v1|api)$", "", parts.path.rstrip("/"))
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}{path}"
