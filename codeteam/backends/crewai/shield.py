"""Keeps text whole on its way through CrewAI, which deletes `{tools}` and may download what an address names."""

import re
import secrets

_MARK = secrets.token_hex(8)


def shielded(text: str) -> str:
    return re.sub(r"\{|:(?=//)", rf"\g<0>{_MARK}", text)


def restored(text: str) -> str:
    return text.replace(_MARK, "")
