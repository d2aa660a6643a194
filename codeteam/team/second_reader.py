"""A second reading of a rule. A skeleton and its scenarios come from one reading, so a mistake would pass both."""

from codeteam.run import Run
from codeteam.spec.claims import Claim
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import without_reasoning


class SecondReader(Assignment[bool]):
    """Whether it disputes the claim. A reply that is none of the choices disputes nothing."""

    role = "tester"
    tries = 1

    def __init__(self, run: Run, claim: Claim) -> None:
        super().__init__(run, f"the limit of {claim.field}")
        self._claim = claim
        self._values = [str(value) for value in sorted([claim.allowed, claim.refused])]

    def prompt(self) -> Prompt:
        text = render("claim", claim=self._claim, values=self._values)
        return Prompt(text, schema=schemas.one_of([*self._values, "neither", "both"]), temperature=0, max_tokens=20)

    def read(self, text: str, prompt: Prompt) -> bool:
        return without_reasoning(text).strip().strip('"') in (str(self._claim.allowed), "neither", "both")

    def fallback(self) -> bool:
        return False
