"""Replies for a change."""

from tests.scripted_ollama import fenced


def request(*kinds, asks="change", kind="command", **fields):
    """The tester's reading, with the kind of each sentence."""
    return {"asks": asks, "kind": kind, "sentences": dict(enumerate(kinds, 1))} | fields


def places(*names, verb="change"):
    return {"edits": [{"place": name, "verb": verb, "what": "As asked."} for name in names]}


def edit(ollama, files):
    """Plans an edit to each of these files, and answers with its content, or with each of a list in turn."""
    ollama.script["plan"] = places(*files)
    for path, versions in files.items():
        versions = versions if isinstance(versions, list) else [versions]
        ollama.script[path] = [fenced(it) if isinstance(it, str) else it for it in versions]
