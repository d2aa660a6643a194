"""The tester: gives examples of what the description speaks of, one short form a question."""

import json
from typing import Any

from codeteam.run import Run
from codeteam.spec.form import Question, fields_of
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning

_MOST_TOKENS = 450
_ANY_OBJECT = {"type": "object"}


class Tester(Assignment[dict[str, Any]]):
    """The result is empty where no reply could be used. The run then goes on with what a program could read."""

    role = "tester"
    tries = 3

    def __init__(self, run: Run, question: Question) -> None:
        super().__init__(run, question.subject)
        self._question = question
        self._partial: dict[str, Any] = {}

    def prompt(self) -> Prompt:
        question, model = self._question, self.run.model(self.role)
        text = render("form", description=self.run.spec.text, question=question)
        # Under a schema a model indents its answer, which doubles the tokens. So that is the second try.
        if model.continues and not model.thinks and (self._partial or not self.complaints):
            part = next(part for part in question.parts if part not in self._partial)
            opening = json.dumps(self._partial, ensure_ascii=False)[:-1] + ", " * bool(self._partial)
            opening += f'"{part}": ' + ('["' if part in ("input", "uses") else '{"')
            opening += f'{question.names[0]}":' if part == "sent" and question.names else ""
            return Prompt(text, prefill=opening, stop=("\n\n",), temperature=0, max_tokens=_MOST_TOKENS)
        named = schemas.record(dict.fromkeys(question.names, schemas.text(40)))
        shapes = {"query": named, "options": named, "input": schemas.array(schemas.text(100), 6, least=4)}
        shapes |= {"sent": schemas.record({name: {} for name in question.names})} if question.names else {}
        shapes["uses"] = schemas.array(schemas.text(100), 8, least=max(1, len(question.commands)))
        schema = schemas.record({part: shapes.get(part, _ANY_OBJECT) for part in question.parts})
        return Prompt(text, schema=schema, temperature=0.3 * max(0, len(self.complaints) - 1), max_tokens=_MOST_TOKENS)

    def read(self, text: str, prompt: Prompt) -> dict[str, Any]:
        for attempt in (prompt.prefill + text, without_reasoning(text)):
            answer = json_object(attempt) or {}
            sent = answer.get("sent")
            if isinstance(sent, dict) and len(fields_of(sent, self.run.spec.text)) < len(sent.keys() - {"id"}) / 2:
                raise Complaint("its fields are not those of the description")
            if answer.keys() >= set(self._question.parts):
                return answer
            if self._question.parts[0] in answer:  # the next try goes on from here
                self._partial = {part: answer[part] for part in self._question.parts if part in answer}
                raise Complaint("it leaves out a part of the form")
        raise Complaint("it is not the form that was asked for")

    def fallback(self) -> dict[str, Any]:
        return self._partial
