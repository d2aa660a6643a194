"""The tester, asked what a person types and presses at a page."""

from typing import Any

from codeteam.run import Run
from codeteam.spec.clauses import split_name, unaccented
from codeteam.spec.form import Visit, tame
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning

_MOST_FIELDS, _MOST_BUTTONS = 8, 3
_OF_A_CHECKBOX = ("true", "false", "checked", "unchecked", "ticked", "unticked")


class PageTester(Assignment[dict[str, Any]]):
    role = "tester"
    tries = 2

    def __init__(self, run: Run, question: Visit) -> None:
        super().__init__(run, question.subject[:60])
        self._sentence = question.sentence

    def prompt(self) -> Prompt:
        text = render("page", description=self.run.spec.text, sentence=self._sentence)
        if self.may_prefill and not self.complaints:
            return Prompt(text, '{"fields": [{"label": "', ("\n\n",), temperature=0, max_tokens=200)
        field = schemas.record({"label": schemas.text(40), "value": schemas.text(60)})
        form = {"fields": schemas.array(field, _MOST_FIELDS), "button": schemas.text(40)}
        form |= {} if self._sentence else {"title": schemas.text(40)}
        return Prompt(text, schema=schemas.record(form), temperature=0, max_tokens=250)

    def read(self, text: str, prompt: Prompt) -> dict[str, Any]:
        answer = json_object(prompt.prefill + text) or json_object(without_reasoning(text)) or {}
        if isinstance(fields := answer.get("fields"), list):
            fields = {str(it.get("label")): it.get("value") for it in fields if isinstance(it, dict)}
        if not isinstance(fields, dict):
            raise Complaint("it is not the form that was asked for")
        prose, pressed = unaccented(self.run.spec.prose).lower(), answer.get("button")
        buttons = [it.strip() for it in (pressed if isinstance(pressed, list) else [pressed]) if isinstance(it, str)]
        typed = {
            tame(name).replace("_", " "): tame(str(value)) if str(value).strip() else ""
            for name, value in fields.items()
            if isinstance(value, str | int | float) and str(value).lower() not in _OF_A_CHECKBOX and name not in buttons
        }
        if any(not any(word in prose for word in split_name(name)) for name in typed) and not self.complaints:
            raise Complaint("its fields are not those of the description")
        named = [tame(it) for it in buttons if it and unaccented(it).lower() in prose]
        title = tame(str(answer["title"])) if answer.get("title") else ""
        return {"fields": dict(list(typed.items())[:_MOST_FIELDS]), "buttons": named[:_MOST_BUTTONS], "title": title}

    def fallback(self) -> dict[str, Any]:
        return {}
