# mypy: disable-error-code="import-not-found, import-untyped"
"""Aider's scripting interface, run by Aider's own Python for a whole run. It imports nothing of ours.

It asks the relay for one order after another, and carries out each in a new chat. Its arguments are the relay's
port, the project's copy, and the name of the real model.
"""

import json
import sys
from contextlib import closing
from copy import copy
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import networkx
from aider import models
from aider.coders import Coder
from aider.io import InputOutput
from aider.repomap import RepoMap

_MAP_TOKENS = 1024


def main(port: str, root: str, real_name: str) -> None:
    def ask(path: str) -> str:
        with closing(HTTPConnection("127.0.0.1", int(port))) as relay:
            relay.request("POST", path, "{}")
            return str(json.load(relay.getresponse())["text"])

    model = _model()
    known = copy(model)
    known.apply_generic_model_settings(real_name.lower())
    io = InputOutput(pretty=False, yes=True, fancy_input=False, line_endings="lf")
    RepoMap.TAGS_CACHE_DIR = str(Path.home() / "tags")
    while True:
        order = json.loads(ask("/order"))
        coder = _coder(model, io, root, order, order["edit_format"] or known.edit_format)
        # As --test-cmd, with no shell. Whatever comes back goes to the model.
        coder.commands.cmd_test = lambda command: ask("/check")
        # Without `preproc`, a message that starts with "!" or "/" is text like any other.
        coder.run(with_message=order["message"], preproc=False)


def _model() -> Any:
    # Under its real name, LiteLLM might download its tokenizer. For one that is not listed, Aider downloads prices.
    name = "ollama_chat/coder"
    models.model_info_manager.local_model_metadata[name] = {"litellm_provider": "ollama_chat", "mode": "chat"}
    models.request_timeout = 86400
    model = models.Model(name)
    model.max_chat_history_tokens = 10**6  # so that it asks for no summary
    # These load LiteLLM, its tokenizer and what the map needs now, while the run is busy elsewhere.
    model.token_count("ready")
    networkx.pagerank(networkx.path_graph(2))
    return model


def _coder(model: Any, io: Any, root: str, order: dict[str, Any], edit_format: str) -> Any:
    coder = Coder.create(
        model,
        edit_format,
        io,
        fnames=[str(Path(root, path)) for path in order["chat"]],
        ignore_mentions=set(order["files"]) - set(order["editable"]),
        use_git=False,
        stream=False,  # streamed, a literal <think> in code would be deleted
        auto_lint=False,
        auto_test=True,
        suggest_shell_commands=False,
    )
    # Aider would learn these three from git.
    coder.root = root
    coder.get_all_relative_files = lambda: order["files"]
    coder.repo_map = RepoMap(_MAP_TOKENS, root, model, io, coder.gpt_prompts.repo_content_prefix)
    if any(path.endswith(".md") for path in order["chat"]):
        coder.fences = [("````", "````")]  # or a document is cut at its first block of code
    is_allowed, contents = coder.allowed_to_edit, coder.get_abs_fnames_content
    # Left alone, it follows a path out of its folder, and shows its files in an order that no seed repeats.
    coder.allowed_to_edit = lambda path: path in order["editable"] and is_allowed(path)
    coder.get_abs_fnames_content = lambda: sorted(contents())
    return coder


if __name__ == "__main__":
    main(*sys.argv[1:])
