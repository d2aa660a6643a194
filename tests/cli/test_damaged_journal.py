"""Whatever is lost of a journal, `show` and `undo` tell the truth and lose no file."""

import json
from pathlib import Path

import pytest

from codeteam.store.events import Finished, Noted, Saved, Started
from codeteam.store.journal import Journal, runs_folder
from codeteam.store.workspace import Workspace
from tests.in_process import assert_refused, write_files
from tests.scripts import ROOT

BEFORE = {"maths.py": "A = 1\n", "notes.md": "Mine\n"}
AFTER = BEFORE | {"maths.py": "A = 2\n", "new.py": "B = 1\n"}


def applied_change(folder):
    """Gives the journal's file."""
    journal = Journal(runs_folder() / "a")
    journal.record(Started(run_id="a", pipeline="aider", description="", output=str(folder), directory="", change=True))
    for label, files in (("before", BEFORE), ("best", AFTER), ("after", AFTER)):
        journal.record(Noted(text=label))
        journal.record(Saved(label=label, files=Workspace(write_files(folder, files)).snapshot(journal.store)))
    journal.record(Finished(status="verified"))
    return journal.folder / "journal.jsonl"


@pytest.mark.parametrize("has_undo_record", [True, False])
def test_any_line_garbled_and_any_end_cut_off(command, tmp_path, has_undo_record):
    file = applied_change(tmp_path)
    record = file.with_name("undo.json")
    lines, kept = file.read_text().split("\n"), record.read_text()
    garbled = [[*lines[:at], line[9:], *lines[at + 1 :]] for at, line in enumerate(lines)]
    cut = [[*lines[:at], line[:9]] for at, line in enumerate(lines)]
    codes = set()
    for damaged in [lines, [], *garbled, *cut]:
        file.write_text("\n".join(damaged))
        record.write_text(kept if has_undo_record else kept[:-9])
        write_files(tmp_path, AFTER)
        shown, undone = command("show", "a"), command("undo", "a")
        assert shown.code in (0, 2) and "not applied" not in shown.stdout
        assert Workspace(tmp_path).texts() == (AFTER if undone.code else BEFORE)
        assert_refused(command("undo", "a"), "damaged" if undone.code else "already been undone")
        codes.add(undone.code)
    assert codes == ({0} if has_undo_record else {0, 2})


def test_version_1_of_the_undo_record_opens_and_a_later_one_is_refused(command, tmp_path):
    file = applied_change(tmp_path)
    file.unlink()
    record = json.loads((ROOT / "tests/fixtures/undo-1/undo.json").read_text())
    record["events"][0]["output"] = str(tmp_path)
    for path in AFTER:
        (tmp_path / path).chmod(0o644)
    file.with_name("undo.json").write_text(json.dumps(record | {"version": 2}))
    assert_refused(command("undo", "a"), "later release")
    file.with_name("undo.json").write_text(json.dumps(record))
    assert command("undo", "a").code == 0 and Workspace(tmp_path).texts() == BEFORE


def test_half_a_journal_alone_still_leads_to_the_earlier_contents(command, tmp_path):
    file = applied_change(tmp_path)
    file.with_name("undo.json").unlink()
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    message = command("undo", "a").stderr
    assert "new.py: new" in message and "notes.md" not in message
    assert Path(message.partition("maths.py: it was as ")[2].splitlines()[0]).read_text() == BEFORE["maths.py"]
