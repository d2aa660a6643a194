"""A reviewer's verdict, from JSON or from prose."""

import re

from pydantic import BaseModel

from codeteam.team.assignment import Complaint
from codeteam.team.replies import json_object, without_reasoning

_VERDICT = re.compile(r"\b(NEEDS\\?[_ ]REVISION|(?i:not) APPROVED|APPROVED)\b")


class Verdict(BaseModel):
    approved: bool
    notes: str = ""


def read_verdict(reply: str) -> Verdict:
    """Raises Complaint. In prose, a verdict on a line of its own counts before one that is only mentioned."""
    text = without_reasoning(reply).strip()
    fields = json_object(text) or {}
    if word := _VERDICT.search(str(fields.get("verdict", "")).upper()):
        notes = ": ".join(str(value) for key, value in fields.items() if key != "verdict" and value)
        return Verdict(approved=word[1] == "APPROVED", notes=notes)
    opening = re.findall(rf"^\W*(?:\w+\W*:\W+)?{_VERDICT.pattern}", text, re.M | re.I)
    if not (words := opening or _VERDICT.findall(text)):
        raise Complaint("it gives no verdict; answer APPROVED or NEEDS_REVISION")
    return Verdict(approved=words[-1].upper() == "APPROVED", notes=_VERDICT.sub("", text).strip(" \n:.*-"))
