"""For `codeteam check --model`: the tester reads a description, once for each text and model."""

import hashlib
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from codeteam.check import Checker
from codeteam.cli.terminal import notify, set_activity
from codeteam.errors import SetupError, TimeUp
from codeteam.models import connect
from codeteam.run import Run
from codeteam.search.worker import Worker
from codeteam.settings import Settings, data_home
from codeteam.spec import Spec
from codeteam.spec.form import Question
from codeteam.spec.reading import questions, with_answers
from codeteam.store.journal import Called, Journal
from codeteam.store.workspace import Workspace
from codeteam.team.tester import tester_for
from codeteam.tools import Toolbox


def read_with_model(spec: Spec, settings: Settings, toolbox: Toolbox) -> tuple[Spec, int]:
    """With the tokens that the model wrote. Its answers are kept, unless one was of no use."""
    if not (asked := questions(spec, is_foreign=True)):
        return with_answers(spec, {}, is_foreign=True), 0
    key = ascii([settings.model_for("tester"), spec.text, asked, *filter(None, [settings.api_base])])
    file = data_home() / "readings" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(file.read_text(encoding="ascii"))
        return with_answers(spec, kept["answers"], is_foreign=True), kept["tokens"]
    answers, tokens = _ask(spec, asked, settings, toolbox)
    read = with_answers(spec, answers, is_foreign=True)
    if not (read.application or read.page_uses):
        notify("Warning: the model's reading of the description was of no use, so only a program has read it")
    else:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        file.write_text(json.dumps({"answers": answers, "tokens": tokens}), encoding="ascii")
    return read, tokens


def _ask(spec: Spec, asked: list[Question], settings: Settings, toolbox: Toolbox) -> tuple[dict[str, Any], int]:
    with (
        tempfile.TemporaryDirectory(prefix="codeteam-") as folder,
        connect(settings, toolbox, notify) as server,
        Checker(spec, toolbox) as checker,
    ):
        settings = server.with_its_models(settings)
        journal, deadline = Journal(Path(folder)), time.monotonic() + settings.time_limit
        run = Run(settings, spec, Workspace(Path(folder)), journal, checker, server, toolbox, deadline, set_activity)
        try:
            answers = {question.subject: Worker(run).complete(tester_for(run, question)) for question in asked}
        except TimeUp:
            raise SetupError(f"The model did not read the description within {settings.time_limit:g} s.") from None
        return answers, sum(call.output_tokens for call in journal.all(Called))
