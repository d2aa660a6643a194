"""Keeps text whole on its way through CrewAI, in both directions.

In a prompt, CrewAI deletes `{tools}` and may download what an address names. It cuts a reply at `Final Answer:`, takes
`Action:` for the call of a tool, and asks again after an empty one. A mark inside each of these hides it.
"""

import re
import secrets

_MARK = secrets.token_hex(8)
_TRIGGERS = re.compile(r"\A|\Z|\{|:(?=//)|Final(?= Answer)|Act(?=ion)|Observ(?=ation)")


def shielded(text: str) -> str:
    return _TRIGGERS.sub(rf"\g<0>{_MARK}", text)


def restored(text: str) -> str:
    return text.replace(_MARK, "")
