"""Getting a missing model: pulled by Ollama, or for SmolLM2 imported from its publisher's weights."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from codeteam.errors import SetupError
from codeteam.models.client import Client, Model
from codeteam.settings import TINY_MODEL, data_home
from codeteam.tools import Consent


class _Weights(NamedTuple):
    repository: str
    quantization: str


_IMPORTED = {
    TINY_MODEL: _Weights("HuggingFaceTB/SmolLM2-1.7B-Instruct", "q4_K_M"),
    "smollm2-codeteam:135m": _Weights("HuggingFaceTB/SmolLM2-135M-Instruct", "q8_0"),
}
# Ollama tells a model's size only once the pull has begun, and consent comes before that.
_DOWNLOAD_GB = {
    TINY_MODEL: 3.4,
    "smollm2-codeteam:135m": 0.3,
    "qwen2.5-coder:7b": 4.7,
    "qwen3:8b": 5.2,
    "qwen3:14b": 9.3,
}
_WEIGHT_FILES = [
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]
# ChatML, with a final assistant turn left open so that a started answer is continued.
_TEMPLATE = (
    "{{ range $index, $message := .Messages }}{{ $last := eq 1 (len (slice $.Messages $index)) }}"
    "<|im_start|>{{ .Role }}\n{{ .Content }}"
    '{{ if not $last }}<|im_end|>\n{{ else if ne .Role "assistant" }}<|im_end|>\n<|im_start|>assistant\n{{ end }}'
    "{{ end }}"
)


def remedy_for_missing(name: str) -> str:
    return "pass --yes to download it" if name in _IMPORTED else f"run `ollama pull {name}`, or pass --yes"


def obtain(client: Client, name: str, consent: Consent, notify: Callable[[str], None]) -> Model:
    size = f"about {_DOWNLOAD_GB[name]} GB" if name in _DOWNLOAD_GB else "its size is shown as it starts"
    if not consent(f"The model {name} is not installed. Download it ({size})?"):
        raise SetupError(f"The model {name} is not installed ({size}): {remedy_for_missing(name)}.")
    notify(f"Downloading {name} ({size})")
    if name in _IMPORTED:
        _import(client, name, notify)
    else:
        _pull(client, name, notify)
    if model := client.model(name):
        return model
    raise SetupError(f"Ollama does not know {name} even after the download. Look for its name in `ollama list`.")


def _pull(client: Client, name: str, notify: Callable[[str], None]) -> None:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn())
    layers: dict[str, tuple[int, int]] = {}
    tenths = -1
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
            task = progress.add_task(name, total=None)
            for update in client.progress("/api/pull", {"model": name}):
                if update.get("total"):
                    layers[update.get("digest", "")] = (update.get("completed", 0), update["total"])
                    done, total = map(sum, zip(*layers.values(), strict=True))
                    progress.update(task, completed=done, total=total)
                    if not console.is_terminal and tenths < (tenths := max(tenths, 10 * done // total)):
                        notify(f"{name}: {10 * tenths}% of {total / 1e9:.1f} GB")
    except (httpx.HTTPError, ValueError) as error:
        raise SetupError(
            f"Could not pull {name}: {error}. Check the name, the network and the free disk space, then run "
            f"`ollama pull {name}`, which continues where it stopped. `--profile tiny` uses huggingface.co instead."
        ) from None


def _import(client: Client, name: str, notify: Callable[[str], None]) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    weights = _IMPORTED[name]
    folder = data_home() / "downloads" / weights.repository
    try:
        files = [Path(hf_hub_download(weights.repository, file, local_dir=folder)) for file in _WEIGHT_FILES]
        notify(f"Importing {name} into Ollama, which takes a few minutes, once")
        digests = {file.name: _upload(client, file) for file in files}
        request = {"model": name, "files": digests, "quantize": weights.quantization, "template": _TEMPLATE}
        for _ in client.progress("/api/create", request | {"parameters": {"stop": ["<|im_end|>"]}}):
            pass
    except (httpx.HTTPError, OSError, RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"Could not get {name} from huggingface.co: {cause}. Check the network and the free disk space "
            "(the import needs four times the download's size), then try again."
        ) from None
    shutil.rmtree(folder)


def _upload(client: Client, file: Path) -> str:
    with file.open("rb") as content:
        digest = f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
    client.upload(file, digest)
    return digest
