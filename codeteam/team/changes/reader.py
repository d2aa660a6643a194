"""The tester reads a request about a project that exists. A question is answered from the code."""

from typing import get_args

from codeteam.run import Run
from codeteam.spec import Reading, Spec
from codeteam.spec.reading import Kind
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.changes.outline import Outline, by_file
from codeteam.team.changes.progress import Progress, Wish
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, strings_in, without_reasoning

_KINDS = [kind for kind in get_args(Kind) if kind]
_MAP_TOKENS = 900
_ANSWER_TOKENS = 4000  # of code


class RequestReader(Assignment[tuple[Reading, Progress]]):
    role = "tester"
    tries = 2

    def __init__(self, run: Run, spec: Spec, outline: Outline) -> None:
        super().__init__(run, "the request")
        self._spec = spec
        self._outline = outline
        self._numbers = range(1, len(spec.sentences) + 1)

    def prompt(self) -> Prompt:
        listing = self._outline.listing(min(_MAP_TOKENS, self.room // 4))
        kinds = schemas.one_of(["new", "kept", "code", "neither"])
        fields = {
            "asks": schemas.one_of(get_args(Wish)),
            "kind": schemas.one_of(_KINDS),
            "look_at": schemas.array(schemas.text(80), 6),
            "sentences": schemas.record(dict.fromkeys(map(str, self._numbers), kinds)),
            "mentions_tests": schemas.BOOLEAN,
            "typography": schemas.BOOLEAN,
        }
        text = render("request", spec=self._spec, listing=listing, complaint=self.complaint)
        return Prompt(text, schema=schemas.record(fields), temperature=0.5 if self.complaints else 0)

    def read(self, text: str, prompt: Prompt) -> tuple[Reading, Progress]:
        fields = json_object(without_reasoning(text)) or {}
        if fields.get("asks") not in get_args(Wish) or fields.get("kind") not in _KINDS:
            raise Complaint('"asks" and "kind" must each have one of the values that were given')
        given = fields["sentences"] if isinstance(fields.get("sentences"), dict) else {}
        kinds = {it: "neither" if fields["asks"] == "question" else given.get(str(it), "new") for it in self._numbers}
        reading = Reading(
            kind=fields["kind"],
            wants_tests=fields.get("mentions_tests") is True,
            set_up=tuple(number for number, kind in kinds.items() if kind == "code"),
            asides=tuple(number for number, kind in kinds.items() if kind == "neither"),
            outputs=dict.fromkeys(range(1, len(self._spec.examples) + 1), "exact"),
        )
        return reading, Progress(
            wish=fields["asks"],
            new=tuple(self._spec.sentences[number - 1] for number, kind in kinds.items() if kind == "new"),
            leads=tuple(strings_in(fields.get("look_at"))),
            is_about_form=fields.get("typography") is True,
        )

    def fallback(self) -> tuple[Reading, Progress]:
        self.run.note("The tester's reading was of no use, so the request gets no scenarios", warning=True)
        return Reading(), Progress()


class Answerer(Assignment[str]):
    """The result is empty where no reply could be used."""

    role = "reviewer"
    tries = 2

    def __init__(self, run: Run, outline: Outline) -> None:
        super().__init__(run, "the question")
        self._outline = outline

    def prompt(self) -> Prompt:
        listing = self._outline.listing(min(_MAP_TOKENS, self.room // 4))
        code = by_file(self._outline.closest(min(_ANSWER_TOKENS, self.room // 3)))
        return Prompt(render("answer", spec=self.run.spec, listing=listing, code=code, complaint=self.complaint))

    def read(self, text: str, prompt: Prompt) -> str:
        if not (answer := without_reasoning(text).strip()):
            raise Complaint("it is empty")
        return answer

    def fallback(self) -> str:
        return ""
