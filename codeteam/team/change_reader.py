"""The tester's reading of a request for a change."""

from typing import get_args

from pydantic import ValidationError

from codeteam.run import Run
from codeteam.spec.change import ChangeReading, Kind
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning


class ChangeReader(Assignment[ChangeReading]):
    role = "tester"
    tries = 2

    def __init__(self, run: Run) -> None:
        super().__init__(run, "the request")

    def prompt(self) -> Prompt:
        text = render("request", description=self.run.spec.text)
        if self.may_prefill and not self.complaints:
            return Prompt(text, '{"kind": "', ("\n\n",), temperature=0, max_tokens=120)
        fields = {"kind": schemas.one_of(list(get_args(Kind))), "summary": schemas.text(200)}
        return Prompt(text, schema=schemas.record(fields), temperature=0, max_tokens=200)

    def read(self, text: str, prompt: Prompt) -> ChangeReading:
        try:
            return ChangeReading.model_validate(
                json_object(prompt.prefill + text) or json_object(without_reasoning(text))
            )
        except ValidationError:
            raise Complaint("it is not the form that was asked for") from None

    def fallback(self) -> ChangeReading:
        return ChangeReading()
