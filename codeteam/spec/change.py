"""What the tester makes of a request for a change."""

import re
from typing import Literal

from pydantic import BaseModel

Kind = Literal["feature", "rule", "bug", "refactor", "docs", "config"]
ALTERS = re.compile(
    r"\b(?:instead|rather|no longer|now|change|replace|remove|drop|rename|switch|make it|should (?:print|be)"
    r"|en (?:vez|lugar)|ya no|ahora|cambi|reemplaz|sustitu|elimin|quit|renombr|haz que)",
    re.I,
)
FIXES = re.compile(r"\b(?:(?:fix|mend|repair)(?:es|s|ing)?\b|failing|broken|arregl|corrig|correg|repar|falla)", re.I)


class ChangeReading(BaseModel):
    kind: Kind = "feature"
    summary: str = ""  # in English, to search the code with

    @property
    def keeps_behaviour(self) -> bool:
        return self.kind in ("refactor", "docs", "config")
