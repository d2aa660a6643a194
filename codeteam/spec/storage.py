"""Where an application keeps its records."""

import re
from collections.abc import Sequence

from codeteam.spec.application import Application
from codeteam.spec.clauses import Clause
from codeteam.spec.text import affirms

_DATA_FILE = r"(?<![\w/.-])(?!package|tsconfig)([\w-]+\.(?:{}))\b"
_KEEPS = r"kept|keeps?|stor\w+\b(?!\.\w)|sav\w+|persist\w*|lives?|guard\w+|almacen\w+"
_LASTS = r"persist\w*|restarts?|reboots?|reinici\w+|between runs|next time|entre ejecuciones|de una vez para otra"
_MAY_BE_LOST = re.compile(
    r"(?:\bnot|n't|\bno|\bnor|\bni) (?:(?:have|need|has|to|hace|falta|que|necesita|tienen?|be) ){0,3}"
    r"(?:surviv|persist|last|kept|sobreviv|conserv)"
    r"|^(?:(?!\b(?:not|never|no|nothing|nada|without|sin|if|si)\b|n't).)*"
    r"\b(?:lost|lose|losing|resets?|cleared|wiped|gone|empty|pierden?|perder|borran?|vac[ií][oa]s?)\b",
    re.I,
)


def read_storage(application: Application, clauses: Sequence[Clause]) -> None:
    lasting = [it.text for it in clauses if affirms(it.text, _LASTS) and not _MAY_BE_LOST.search(it.text)]
    text = " ".join(clause.text for clause in clauses)
    kept = [
        it.text for it in clauses if affirms(it.text, _KEEPS) and re.search(r"\.json\b|JSON file|\w+ JSON", it.text)
    ]
    if re.search(r"in.memory sqlite|sqlite3? (?:in|en) memor|:memory:", text, re.I):
        return
    if quote := next((clause.text for clause in clauses if affirms(clause.text, "(?:better-)?sqlite3?")), ""):
        application.storage, suffixes, default = "sqlite", "db|sqlite3?", "data.db"
    elif affirms(text, "(?:in|en)[- ]memor(?:y|ia)"):
        return
    elif quote := next(iter(kept + lasting), ""):
        application.storage, suffixes, default = "json", "json", "data.json"
    else:
        return
    named = re.search(_DATA_FILE.format(suffixes), f"{quote} {text}")
    application.storage_file = named[1] if named else default
    application.storage_quote = " ".join(it.text for it in clauses if it.text in (quote, *lasting))
