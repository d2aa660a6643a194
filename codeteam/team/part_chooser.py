"""A small model as the architect of a change. Its own plans touch all that it is shown, so it only picks a place."""

import re
from itertools import islice
from textwrap import dedent

from codeteam.plan import NEW_CODE, Plan, PlannedFile
from codeteam.run import Run
from codeteam.spec.clauses import split_name
from codeteam.team import excerpts, schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import without_reasoning

_TOKENS = 640


class PartChooser(Assignment[Plan]):
    role = "architect"

    def __init__(self, run: Run, earlier: Plan | None) -> None:
        super().__init__(run, "the plan")
        tried = {(file.path, label) for file in earlier.files for label in file.parts} if earlier else set()
        self._ranking = excerpts.likeliest(run)
        # An error's class shares the words of a bug's report, and holds none of its logic.
        logic = [it for it in self._ranking if not re.match(r"class .*(?:Error|Exception)\b", it.code)]
        left = [it for it in logic if (it.path, it.part.label) not in tried] or self._ranking
        # Names alone mislead it, so it sees the code of a few.
        functions = [it for at, it in enumerate(left[:16]) if at < 2 or it.part.is_function]
        self._choices = excerpts.within(functions, _TOKENS) or left[:1]
        # It chooses little better than the search does, so it is asked only once, and not if the best match is named.
        name = split_name(left[0].part.statements[0].name)
        named = len(name) > 1 and " ".join(name) in " ".join(split_name(run.spec.prose))
        self.tries = 0 if earlier or named else 1

    def prompt(self) -> Prompt:
        parts = [(it.path, dedent(it.code)) for it in self._choices]
        text = render("choose_parts", description=self.run.spec.prose, parts=parts)
        if self.may_prefill:
            return Prompt(
                text, "The line that must change is in part", (".", ",", " (", "\n"), temperature=0, max_tokens=12
            )
        return Prompt(text, schema=schemas.record({"part": {"type": "integer"}}), temperature=0)

    def read(self, text: str, prompt: Prompt) -> Plan:
        number = re.search(r"\d{1,2}", without_reasoning(text))
        if not number or not 0 < int(number[0]) <= len(self._choices):
            raise Complaint("it names none of the parts")
        return self._plan(self._choices[int(number[0]) - 1])

    def fallback(self) -> Plan:
        return self._plan(self._choices[0])

    def _plan(self, chosen: excerpts.Excerpt) -> Plan:
        places = [(chosen.path, chosen.part.label)]
        if self._is_new_route():  # which goes beside the likest route, and replaces none
            beside = next((it for it in self._ranking if excerpts.is_route(it.code)), chosen)
            places = [*places * (not excerpts.is_route(chosen.code)), (beside.path, NEW_CODE)]
        elif (
            self.run.spec.change.kind == "feature"
        ):  # such as an option, which is declared in one place and used in another
            linked = (it for it in self._ranking[:3] if it is not chosen and (it.uses(chosen) or chosen.uses(it)))
            places += [(it.path, it.part.label) for it in islice(linked, 1)]
        files: dict[str, PlannedFile] = {}
        for path, label in places:
            files.setdefault(path, PlannedFile(path=path, action="modify")).parts[label] = ""
        return Plan(files=list(files.values()))

    def _is_new_route(self) -> bool:
        code = "\n".join(excerpts.original_texts(self.run).values())
        ends = [it.path.rpartition("/")[2] for it in self.run.spec.endpoints if not it.path.endswith("}")]
        return self.run.spec.change.kind == "feature" and any(f"/{end}" not in code for end in ends)
