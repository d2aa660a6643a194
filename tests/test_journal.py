from concurrent.futures import ThreadPoolExecutor

import pytest

from codeteam.errors import SetupError
from codeteam.store.events import Noted, Started
from codeteam.store.journal import Journal, all_runs, runs_folder


def begun(run_id, output="/out"):
    journal = Journal(runs_folder() / run_id)
    journal.record(Started(run_id=run_id, pipeline="langgraph", description="año\u2028", output=output, directory="/"))
    return journal


def test_a_kill_at_any_byte_loses_only_the_event_being_written():
    journal = begun("a")
    file = journal.folder / "journal.jsonl"
    start = file.stat().st_size
    journal.record(Noted(text="torn\n"))
    whole = file.read_bytes()
    for length in range(start, len(whole)):
        file.write_bytes(whole[:length])
        Journal.open("a").record(Noted(text="next"))
        reopened = Journal.open("a")
        assert reopened.started == journal.started
        assert [note.text for note in reopened.all(Noted)] == ["next"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"version": 999}', "later release"),
        ('{"kind": "wrote"}', "damaged"),
        ("[1]", "damaged"),
        ('{"version": "two"}', "damaged"),
        ("", "damaged"),
        ('{"kind": "sta\n{"kind": "undone"}', "damaged"),
    ],
)
def test_a_run_that_cannot_be_read_says_why_and_hides_no_other(line, message, tmp_path):
    (begun("bad").folder / "journal.jsonl").write_text(line)
    begun("good", str(tmp_path))
    begun("later")
    with pytest.raises(SetupError, match=message):
        Journal.open("bad")
    assert [journal.started.run_id for journal in all_runs()] == ["good", "later"]
    assert [journal.started.run_id for journal in all_runs(tmp_path)] == ["good"]


@pytest.mark.parametrize("run_id", ["", "b", "../runs/a"])
def test_an_unknown_id(run_id):
    begun("a")
    with pytest.raises(SetupError, match="There is no run"):
        Journal.open(run_id)


def test_threads_record_in_one_order_on_disk_in_memory_and_for_the_listener():
    heard = []
    journal = Journal(runs_folder() / "a", heard.append)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(journal.record, (Noted(text=f"{number} " * 3000) for number in range(200))))
    assert len(heard) == 200 and heard == journal.events == Journal(journal.folder).events


def test_prompts_are_for_their_owner_alone():
    assert begun("a").folder.stat().st_mode & 0o077 == 0
