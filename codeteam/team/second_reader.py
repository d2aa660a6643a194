"""A second reading of a rule. A skeleton and its scenarios come from one reading, so a mistake would pass both."""

from codeteam.run import Run
from codeteam.spec.claims import Claim
from codeteam.team.assignment import Assignment, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import without_reasoning


class SecondReader(Assignment[bool]):
    """Whether it disputes the claim. A reply that cannot be read disputes nothing."""

    role = "tester"
    tries = 1

    def __init__(self, run: Run, claim: Claim) -> None:
        super().__init__(run, f"the limit of {claim.name}")
        self._claim = claim

    def prompt(self) -> Prompt:
        text = render("claim", claim=self._claim)
        if self.may_prefill:
            return Prompt(text, "```python\ndef is_accepted(value):\n    return", ("\n",), temperature=0, max_tokens=60)
        return Prompt(text, temperature=0, max_tokens=150)

    def read(self, text: str, prompt: Prompt) -> bool:
        return self._claim.is_disputed_by(without_reasoning(text).rpartition("return ")[2].partition("\n")[0])

    def fallback(self) -> bool:
        return False
