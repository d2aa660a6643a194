"""The tester: gives examples of what the description speaks of, one short form a question."""

from typing import Any

from codeteam.run import Run
from codeteam.spec.form import Question
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning

_ANY_OBJECT = {"type": "object"}


class Tester(Assignment[dict[str, Any]]):
    """The result is empty where no reply could be used. The run then goes on with what a program could read."""

    role = "tester"
    tries = 2

    def __init__(self, run: Run, question: Question) -> None:
        super().__init__(run, question.subject)
        self._question = question

    def prompt(self) -> Prompt:
        question = self._question
        named = schemas.record(dict.fromkeys(question.names, schemas.text(40)))
        command = schemas.record({"subcommand": schemas.text(30), "arguments": _ANY_OBJECT})
        shapes = {
            "query": named,
            "options": named,
            "commands": schemas.array(command, 8, least=1),
            "input": schemas.array(schemas.text(100), 7, least=5),
        }
        return Prompt(
            render("form", description=self.run.spec.text, question=question),
            schema=schemas.record({part: shapes.get(part, _ANY_OBJECT) for part in question.parts}),
            temperature=0.6 if self.complaints else 0,
            max_tokens=450,
        )

    def read(self, text: str, prompt: Prompt) -> dict[str, Any]:
        answer = json_object(without_reasoning(text))
        if not answer or self._question.parts[0] not in answer:
            raise Complaint("it is not the form that was asked for")
        return answer

    def fallback(self) -> dict[str, Any]:
        return {}
