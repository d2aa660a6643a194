"""Where an application keeps its records."""

import re
from collections.abc import Sequence

from codeteam.spec.application import Application
from codeteam.spec.clauses import Clause
from codeteam.spec.text import affirms

_DATA_FILE = r"(?<![\w/.-])(?!package|tsconfig)([\w-]+\.(?:{}))\b"
_KEEPS = r"kept|keeps?|stor\w+\b(?!\.\w)|sav\w+|persist\w*|lives?|guard\w+|almacen\w+"
_LASTS = r"persist\w*|restarts?|reboots?|reinici\w+|between runs|entre ejecuciones"


def read_storage(application: Application, clauses: Sequence[Clause]) -> None:
    text = " ".join(clause.text for clause in clauses)
    kept = [
        it.text for it in clauses if affirms(it.text, _KEEPS) and re.search(r"\.json\b|JSON file|\w+ JSON", it.text)
    ]
    if quote := next((clause.text for clause in clauses if affirms(clause.text, "sqlite3?")), ""):
        application.storage, suffixes, default = "sqlite", "db|sqlite3?", "data.db"
    elif affirms(text, "(?:in|en)[- ]memor(?:y|ia)"):
        return
    elif quote := next(iter(kept + [clause.text for clause in clauses if affirms(clause.text, _LASTS)]), ""):
        application.storage, suffixes, default = "json", "json", "data.json"
    else:
        return
    named = re.search(_DATA_FILE.format(suffixes), f"{quote} {text}")
    application.storage_file = named[1] if named else default
    application.storage_quote = " ".join(it.text for it in clauses if it.text == quote or affirms(it.text, _LASTS))
