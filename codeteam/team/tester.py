"""The tester: answers short questions about the description, mostly with examples."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl

from codeteam.run import Run
from codeteam.spec.form import Call, Choice, Form, Question, Use, Visit, fields_of
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.page_tester import PageTester
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning

_MOST_TOKENS = 450
_ANY_OBJECT = {"type": "object"}


def tester_for(run: Run, question: Question) -> Assignment[dict[str, Any]]:
    """Its result is empty where no reply could be used. The run then goes on with what a program could read."""
    if isinstance(question, Visit):
        return PageTester(run, question)
    return FormTester(run, question) if isinstance(question, Form) else LineTester(run, question)


class LineTester(Assignment[dict[str, Any]]):
    """For an answer of one line, which a model gives best as it would write it anyway."""

    role = "tester"
    tries = 1

    def __init__(self, run: Run, question: Call | Use | Choice) -> None:
        super().__init__(run, question.subject)
        self._question = question

    def prompt(self) -> Prompt:
        question = self._question
        text = render(type(question).__name__.lower(), description=self.run.spec.text, question=question)
        if not self.may_prefill:
            return Prompt(text, temperature=0, max_tokens=150)
        match question:
            case Call(route):
                method, path = re.sub(r"\{\w+\}", "1", route).split()
                opening, stop = f"```bash\ncurl -X {method} 'localhost{path}", ("\n\n", "```")
            case Use(command, start):
                opening, stop = f"```bash\n{start} {command}", ("\n", "```")
            case Choice(_, routes):
                opening, stop = routes[-1][0].split()[0], ("\n", ". ")
        return Prompt(text, opening, stop, temperature=0, max_tokens=100)

    def read(self, text: str, prompt: Prompt) -> dict[str, Any]:
        text = without_reasoning(text)
        match self._question:
            case Call(route) if route.startswith("GET"):
                query = re.search(r"\?([^\s'\"]+)", text)
                return {"query": dict(parse_qsl(query[1]))} if query else {}
            case Call():
                return {"sent": json_object(text) or {}}
            case Use(command):
                typed = re.search(
                    rf"(?<![\w-]){re.escape(command)}\b[^\n`#]*(?=[\n`#]|$)", _in_code(prompt.prefill + text)
                )
                return {"uses": [typed[0].strip() if typed else command]}
            case Choice(_, routes):
                named = {path.rstrip(".").rpartition("/")[2] for path in re.findall(r"/[^\s,`*]+", text)}
                return {"routes": [name for name, _ in routes if name.rpartition("/")[2] in named]}

    def fallback(self) -> dict[str, Any]:
        return {}


class FormTester(Assignment[dict[str, Any]]):
    role = "tester"
    tries = 3

    def __init__(self, run: Run, question: Form) -> None:
        super().__init__(run, question.subject)
        self._question = question
        self._partial: dict[str, Any] = {}

    def prompt(self) -> Prompt:
        question = self._question
        text = render("form", description=self.run.spec.text, question=question)
        # Under a schema a model indents its answer, which doubles the tokens. So that is the second try.
        if self.may_prefill and (self._partial or not self.complaints):
            part = next(part for part in question.parts if part not in self._partial)
            opening = json.dumps(self._partial, ensure_ascii=False)[:-1] + ", " * bool(self._partial)
            opening += f'"{part}": ' + ('["' if part in ("input", "uses") else '{"')
            opening += f'{question.names[0]}":' if part == "sent" and question.names else ""
            return Prompt(text, prefill=opening, stop=("\n\n",), temperature=0, max_tokens=_MOST_TOKENS)
        named = schemas.record(dict.fromkeys(question.names, schemas.text(40)))
        shapes = {"query": named, "options": named, "input": schemas.array(schemas.text(100), 6, least=4)}
        shapes |= {"sent": schemas.record({name: {} for name in question.names})} if question.names else {}
        shapes["uses"] = schemas.array(schemas.text(100), 8, least=1)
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


def _in_code(reply: str) -> str:
    return reply.partition("`")[2] or reply
