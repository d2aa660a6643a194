"""A small model as the architect of a change. Its own plans touch all that it is shown, so it only picks a place."""

import json
import re

from codeteam.plan import NEW_CODE, Plan, PlannedFile
from codeteam.run import Run
from codeteam.team import excerpts, schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render

_LIKELIEST, _MOST = 10, 22


class PartChooser(Assignment[Plan]):
    role = "architect"
    tries = 2

    def __init__(self, run: Run, earlier: Plan | None) -> None:
        super().__init__(run, "the plan")
        ranking = excerpts.likeliest(run)
        # The request may be in other words than the code, but is seldom far from the best match.
        near = [it for it in ranking[_LIKELIEST:] if it.path == ranking[0].path and it.part.is_function]
        tried = {(file.path, label) for file in earlier.files for label in file.parts} if earlier else set()
        self._ranking = [it for it in [*ranking[:_LIKELIEST], *near][:_MOST] if (it.path, it.part.label) not in tried]
        self._ranking = self._ranking or ranking
        self._parts = {f"{it.part.label[:60]} in {it.path}": it for it in self._ranking}

    def prompt(self) -> Prompt:
        most = 2 if self.run.spec.change.kind == "feature" else 1
        summaries = {name: _summary(it.code) for name, it in self._parts.items()}
        text = render("choose_parts", description=self.run.spec.prose, parts=summaries, most=most)
        schema = schemas.record({"parts": schemas.array(schemas.one_of(list(self._parts)), most, least=1)})
        return Prompt(text, stop=("]\n",), schema=schema, temperature=0)

    def read(self, text: str, prompt: Prompt) -> Plan:
        if not (chosen := [it for name, it in self._parts.items() if json.dumps(name, ensure_ascii=False) in text]):
            raise Complaint("it names none of the parts")
        return self._plan(chosen)

    def fallback(self) -> Plan:
        return self._plan(self._ranking[:1])

    def _plan(self, chosen: list[excerpts.Excerpt]) -> Plan:
        files: dict[str, PlannedFile] = {}
        places = [(it.path, it.part.label) for it in chosen]
        if self._is_new_route():  # which goes beside the likest route, and replaces none
            places = [(it.path, it.part.label) for it in chosen if not excerpts.is_route(it.code)]
            places.append((next((it for it in self._ranking if excerpts.is_route(it.code)), chosen[0]).path, NEW_CODE))
        for path, label in places:
            files.setdefault(path, PlannedFile(path=path, action="modify")).parts[label] = ""
        return Plan(files=list(files.values()))

    def _is_new_route(self) -> bool:
        code = "\n".join(excerpts.original_texts(self.run).values())
        ends = [it.path.rpartition("/")[2] for it in self.run.spec.endpoints if not it.path.endswith("}")]
        return self.run.spec.change.kind == "feature" and any(f"/{end}" not in code for end in ends)


def _summary(code: str) -> str:
    """The first line of its docstring, or of its comment."""
    found = re.search(
        r'(?:"""|/\*\*|^\s*// |^\s*# )\s*(\w[^\n]*?)(?:"""| \*/|$)', "\n".join(code.split("\n")[:3]), re.M
    )
    return found[1][:100] if found else ""
