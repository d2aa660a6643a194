"""Keeps a real run's replies for the tests to play again: `uv run python -m tests.record_replay RUN_ID NAME`."""

import json
import sys
from contextlib import closing
from pathlib import Path

from codeteam.store.events import Called, Finished
from codeteam.store.journal import Journal
from tests.scripted_ollama import ScriptedOllama

REPLAYS = Path(__file__).parent / "replays"


def replay_of(journal):
    replies = {}
    with closing(ScriptedOllama()) as ollama:
        for call in (it for it in journal.all(Called) if it.done_reason != "time"):
            last = call.messages[-1]
            text = f"{last['content']}{call.reply}\n```" if last["role"] == "assistant" else call.reply
            subject = ollama.subject_of({"messages": call.messages})
            replies.setdefault(subject, []).append({"text": text, "done_reason": call.done_reason})
    finished = journal.last(Finished)
    return {
        "model": journal.last(Called).model,
        "description": journal.started.description,
        "status": finished.status,
        "files": finished.files,
        "replies": replies,
    }


if __name__ == "__main__":
    run_id, name = sys.argv[1:]
    text = json.dumps(replay_of(Journal.open(run_id)), indent=1, ensure_ascii=False)
    (REPLAYS / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")
