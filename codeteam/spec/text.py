"""Reading a description as people save and type it."""

import re
import sys
import textwrap
import unicodedata
from pathlib import Path

from codeteam.errors import SetupError

MAX_BYTES = 256 * 1024

_PLAIN = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u2060\u00ad", "")
    | {"\u2011": "-", "\u2212": "-"}
)
# What was copied from a terminal: colours and cursor moves, titles and links, and a change of character set.
_ESCAPES = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b(?:[()][0-B]|[78=>])")
# All that steer a terminal or the direction of text, but for tabs and the ends of lines.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„«»", '"') | {"…": "..."})


def read_description(source: str) -> str:
    """The text of a file, or of stdin for `-`."""
    name = "standard input" if source == "-" else source
    try:
        with sys.stdin.buffer if source == "-" else Path(source).expanduser().open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        _refuse_oversize(len(data), name)
        return validated(data.decode("utf-8-sig"), name)
    except OSError as error:
        raise SetupError(f"Cannot read the description {name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"The description in {name} is not UTF-8 text. Save it as plain text, in UTF-8.") from None


def validated(text: str, name: str) -> str:
    _refuse_oversize(len(text.encode(errors="replace")), name)
    if re.search("[\0\ud800-\udfff]", text):
        raise SetupError(f"The description in {name} is not UTF-8 text. Save it as plain text, in UTF-8.")
    if text.lstrip().startswith("{\\rtf"):
        raise SetupError(f"The description in {name} is RTF. In TextEdit, choose Format > Make Plain Text and save.")
    if not normalise(text):
        raise SetupError(f"The description in {name} is empty. Say what to build.")
    return text


def normalise(text: str) -> str:
    """Every reader of a description gets this text, and so does every file that quotes it."""
    text = _CONTROLS.sub("", _ESCAPES.sub("", text)).translate(_PLAIN)
    lines = unicodedata.normalize("NFC", text).splitlines()
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def straighten(text: str) -> str:
    return text.translate(_STRAIGHT)


def _refuse_oversize(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise SetupError(f"The description in {name} is over the limit of {MAX_BYTES // 1024} KB. Shorten it.")
