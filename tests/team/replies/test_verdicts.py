import pytest

from codeteam.team.assignment import Complaint
from codeteam.team.replies.verdicts import read_verdict


@pytest.mark.parametrize(
    ("reply", "approved"),
    [
        ("APPROVED", True),
        ("**Verdict:** approved.", True),
        ('```json\n{"verdict": "approved"}\n```', True),
        ("<think>NEEDS_REVISION?</think>It is fine, so APPROVED", True),
        ("APPROVED\nNothing here is a case of NEEDS_REVISION.", True),
        ("NEEDS_REVISION\nIt will be APPROVED once a.py is fixed.", False),
        ("Veredicto: NEEDS REVISION", False),
        ("This is NOT APPROVED", False),
        ("NEEDS\\_REVISION", False),
    ],
)
def test_the_verdict_is_read(reply, approved):
    assert read_verdict(reply).approved is approved


def test_the_notes_name_the_file_and_the_fix():
    assert read_verdict('{"verdict": "NEEDS_REVISION", "file": "a.py", "fix": "round it"}').notes == "a.py: round it"
    assert read_verdict("NEEDS_REVISION: round it in a.py.").notes == "round it in a.py"


@pytest.mark.parametrize("reply", ["", "Looks nice.", '{"verdict": 3}', "UNAPPROVED"])
def test_no_verdict_is_a_complaint(reply):
    with pytest.raises(Complaint, match="no verdict"):
        read_verdict(reply)
