"""Getting a missing model: pulled by Ollama, or for SmolLM2 from its publisher where that fails."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from codeteam.errors import SetupError
from codeteam.models.chat import Model
from codeteam.models.clients import ollama_client
from codeteam.models.http import direct_transport
from codeteam.models.ollama import Ollama
from codeteam.settings import TINY_MODEL, data_home
from codeteam.tools import Consent

if TYPE_CHECKING:
    import ollama


class _Sources(NamedTuple):
    """In the order in which they are tried."""

    library: str  # its name in Ollama's
    gguf: tuple[str, str] | None  # the publisher's repository and file
    weights: str  # the repository of its safetensors


_SMOLLM2 = {
    TINY_MODEL: _Sources(
        "smollm2:1.7b-instruct-q4_K_M",
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf"),
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    ),
    "smollm2-codeteam:135m": _Sources("smollm2:135m-instruct-q8_0", None, "HuggingFaceTB/SmolLM2-135M-Instruct"),
}
# Ollama tells a model's size only once the pull has begun, and consent comes before that.
_DOWNLOAD_GB = {
    TINY_MODEL: "1.1 to 3.4",
    "smollm2-codeteam:135m": "0.3",
    "qwen2.5-coder:7b": "4.7",
    "qwen3:8b": "5.2",
    "qwen3:14b": "9.3",
}
# ChatML, with a final assistant turn left open so that a started answer is continued.
_TEMPLATE = (
    "{{ range $index, $message := .Messages }}{{ $last := eq 1 (len (slice $.Messages $index)) }}"
    "<|im_start|>{{ .Role }}\n{{ .Content }}"
    '{{ if not $last }}<|im_end|>\n{{ else if ne .Role "assistant" }}<|im_end|>\n<|im_start|>assistant\n{{ end }}'
    "{{ end }}"
)


def remedy_for_missing(name: str) -> str:
    return "pass --yes to download it" if name in _SMOLLM2 else f"run `ollama pull {name}`, or pass --yes"


def obtain(client: Ollama, name: str, consent: Consent, notify: Callable[[str], None]) -> Model:
    size = f"about {_DOWNLOAD_GB[name]} GB" if name in _DOWNLOAD_GB else "its size is shown as it starts"
    if not consent(f"The model {name} is not installed. Download it ({size})?"):
        raise SetupError(f"The model {name} is not installed ({size}): {remedy_for_missing(name)}.")
    notify(f"Downloading {name} ({size})")
    if name in _SMOLLM2:
        _install_smollm2(client, name, notify)
    else:
        _pull(client, name, notify)
    if model := client.model(name):
        return model
    raise SetupError(f"Ollama does not know {name} even after the download. Look for its name in `ollama list`.")


@contextmanager
def _library(server: Ollama) -> Iterator["ollama.Client"]:
    """Its refusals are raised as `httpx.HTTPError`."""
    with ollama_client(server.base_url, direct_transport(server.base_url)) as library:
        from ollama import ResponseError

        try:
            yield library
        except ResponseError as error:
            raise httpx.HTTPError(error.error[:300]) from None


def _until_success(updates: Iterable["ollama.ProgressResponse"]) -> Iterator["ollama.ProgressResponse"]:
    status = None
    for update in updates:
        status = update.status
        yield update
    if status != "success":
        raise httpx.HTTPError("it stopped before the end")


def _pull(client: Ollama, name: str, notify: Callable[[str], None]) -> None:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn())
    layers: dict[str, tuple[int, int]] = {}
    tenths = -1
    try:
        with (
            _library(client) as library,
            Progress(*columns, console=console, disable=not console.is_terminal) as progress,
        ):
            task = progress.add_task(name, total=None)
            for update in _until_success(library.pull(name, stream=True)):
                if update.total:
                    layers[update.digest or ""] = (update.completed or 0, update.total)
                    done, total = map(sum, zip(*layers.values(), strict=True))
                    progress.update(task, completed=done, total=total)
                    if not console.is_terminal and tenths < (tenths := max(tenths, 10 * done // total)):
                        notify(f"{name}: {10 * tenths}% of {total / 1e9:.1f} GB")
    except (httpx.HTTPError, ValueError) as error:
        raise SetupError(
            f"Could not pull {name}: {error}. Check the name, the network and the free disk space, then run "
            f"`ollama pull {name}`, which continues where it stopped. `--profile tiny` can use huggingface.co instead."
        ) from None


def _install_smollm2(client: Ollama, name: str, notify: Callable[[str], None]) -> None:
    """Whatever its source, it gets our name and our template."""
    sources = _SMOLLM2[name]
    folder = data_home() / "downloads" / sources.weights
    request: dict[str, Any] = {"model": name, "template": _TEMPLATE, "parameters": {"stop": ["<|im_end|>"]}}
    try:
        try:
            _pull(client, sources.library, notify)
            request["from_"] = sources.library
        except SetupError:
            notify(f"Ollama could not pull {sources.library}, so it comes from huggingface.co")
            file = _fetch_gguf(sources, folder, notify)
            with _library(client) as library:
                request["files"] = {file.name: library.create_blob(file)}
        with _library(client) as library:
            list(_until_success(library.create(**request, stream=True)))
    except (httpx.HTTPError, OSError, RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"Could not install {name}: {cause}. Check the network and the free disk space "
            "(it may need twice the download's size), then try again."
        ) from None
    shutil.rmtree(folder, ignore_errors=True)


def _fetch_gguf(sources: _Sources, folder: Path, notify: Callable[[str], None]) -> Path:
    """Always a GGUF: recent releases of Ollama no longer make one from safetensors."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    if sources.gguf:
        with suppress(httpx.HTTPError, OSError):  # a mirror may hold only the original weights
            return Path(hf_hub_download(*sources.gguf, local_dir=folder))
    from codeteam.models.convert import write_gguf

    names = ("config.json", "tokenizer.json", "model.safetensors")
    files = [Path(hf_hub_download(sources.weights, name, local_dir=folder)) for name in names]
    notify("Converting the weights for Ollama, once")
    write_gguf(target := folder / "model.gguf", *files)
    return target
