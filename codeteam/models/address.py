"""One full URL from the many ways of writing a server's address."""

import os
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from codeteam.errors import SetupError

DEFAULT_ADDRESS = "http://localhost:11434"


def given_address(setting: str | None) -> str | None:
    """The address that the user gave, if any."""
    text = (setting or os.environ.get("OLLAMA_HOST", "")).strip().strip("\"'").strip()
    return normalise_address(text) if text else None


def is_local(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def normalise_address(text: str, *, is_ollama: bool = True) -> str:
    """Without the path of any endpoint."""
    has_scheme = "://" in text
    try:
        parts = urlsplit(text if has_scheme else f"http://{text}")
        port = parts.port or (11434 if is_ollama and not has_scheme else None)
        if parts.scheme not in ("http", "https") or parts.username or not re.fullmatch(r"[!-~]+", text):
            raise ValueError
    except ValueError:
        example = DEFAULT_ADDRESS if is_ollama else "http://localhost:1234/v1"
        shown = re.sub(r"[^/]*@", "...@", text)  # it may hold a password
        raise SetupError(f"{shown!r} is not an address for a model server. Write it like {example}.") from None
    # A server is told to listen on every interface with the same variable.
    host = "127.0.0.1" if parts.hostname in (None, "0.0.0.0", "::") else str(parts.hostname)
    path = re.sub(r"/(?:v1(?:/chat/completions|/models)?|api)$", "", parts.path.rstrip("/"))
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}{path}"
