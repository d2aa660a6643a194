"""The architect: asks for a plan, and holds it to the description."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from codeteam.check import is_test
from codeteam.errors import SetupError
from codeteam.plan import Plan, PlannedFile
from codeteam.run import Run
from codeteam.spec import Spec, find_named
from codeteam.spec.functions import functions_of
from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.stacks.files import find_entry, implied_files, in_writing_order, sources
from codeteam.stacks.sam.skeleton import brief_handlers
from codeteam.team import proposals, schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning
from codeteam.team.replies.plans import check_paths, read_plan

_EXPORT = re.compile(r"(?:(?:def|func|function|class|const) )?([^\W\d]\w*(?:\([^()\n]*\))?)")
_TOKENS_PER_FILE = 110
_TEST_NAMES = {"python": "test_{}.py", "javascript": "{}.test.js", "typescript": "{}.test.ts", "go": "{}_test.go"}
_TEST_NAMES |= {"java": "{}Test.java", "ruby": "test_{}.rb", "php": "test_{}.php", "lua": "test_{}.lua"}
_TEST_NAMES |= {"perl": "test_{}.pl", "shell": "test_{}.sh", "c": "test_{}.c", "cpp": "test_{}.cpp"}


class Architect(Assignment[Plan]):
    role = "architect"

    def __init__(self, run: Run, earlier: Plan | None = None, comment: str = "") -> None:
        super().__init__(run, "the plan")
        self._earlier = earlier
        self._comment = comment
        self._refused = Plan()

    def prompt(self) -> Prompt:
        spec, is_small = self.run.spec, self.run.model(self.role).is_small
        spec = replace(spec, files=(*spec.files, *implied_files(spec)))
        # A comment may ask for anything, so it lifts the limits that the description set.
        extra = 30 if self._comment else _room_for_files(spec, is_small)
        named = [] if self._comment else [path for path in spec.files if language_of(path)]
        asks_dependencies = len(named) + extra > 2
        fields = _fields(spec, named, extra, asks_dependencies, purpose_length=100 if is_small else 200)
        if example_input := None if self.complaints else proposals.input_field(spec, is_small):
            fields["examples"] = proposals.schema_for(example_input)
        text = render(
            "plan",
            description=spec.text,
            language=LANGUAGES[spec.language].title if spec.language and not named else "",
            asks_dependencies=asks_dependencies,
            other_files=bool(named and extra),
            example_input=example_input,
            earlier=self._earlier,
            comment=self._comment,
            complaint=self.complaints[-1] if self.complaints else "",
        )
        return Prompt(
            text,
            schema=schemas.record(fields),
            temperature=0.7 if self.complaints or self._earlier else 0.2,
            max_tokens=max(self.run.settings.max_output_tokens, _TOKENS_PER_FILE * (len(named) + extra)),
        )

    def read(self, text: str, prompt: Prompt) -> Plan:
        spec = self.run.spec
        plan = read_plan(text)
        if spec.language and not any(_is_in_language(path, spec.language) for path in plan.paths):
            raise Complaint(f"the project must be written in {LANGUAGES[spec.language].title}")
        self._refused = plan
        if missing := [name for name in spec.files if language_of(name) and not find_named(name, plan.paths)]:
            raise Complaint(f"it leaves out {', '.join(missing)}, which the description names")
        entries = (json_object(without_reasoning(text)) or {}).get("examples")
        plan.examples += proposals.examples_from(entries, find_entry(spec, plan.paths))
        return complete_plan(plan, spec)

    def fallback(self) -> Plan:
        """The files that the description names are a plan of sorts."""
        if not self._refused.paths and not sources(self.run.spec.files):
            raise SetupError(
                f"{self.run.model(self.role).name} gave no usable plan: {self.complaints[-1]}. "
                "Choose another --architect-model, or start anew and name the files in the description."
            )
        self.run.note("The architect's plan was completed from the files that the description names", warning=True)
        try:
            return complete_plan(self._refused, self.run.spec)
        except Complaint as complaint:
            raise SetupError(f"The description's files cannot be planned: {complaint}.") from None


def complete_plan(plan: Plan, spec: Spec) -> Plan:
    """Adds what the description calls for and the architect left out, and puts the files in writing order."""
    files = [file for file in plan.files if file.action != "delete"]
    files += [PlannedFile(path=name) for name in spec.files if not find_named(name, plan.paths)]
    files = _in_their_places(files, spec)
    paths = [file.path for file in files]
    code = sources(paths)
    entry = find_entry(spec, paths)
    if spec.wants_tests and code and not any(map(is_test, paths)):
        subject = PurePosixPath(entry or code[0])
        if name := _TEST_NAMES.get(language_of(subject.name) or ""):
            path = str(subject.with_name(name.format(subject.stem)))
            files.append(PlannedFile(path=path, purpose="The tests that the description asks for"))
    if spec.sam and not any(re.search(r"template\.ya?ml$", path) for path in paths):
        files.append(PlannedFile(path="template.yaml", purpose="The SAM template"))
    check_paths([file.path for file in files])
    files = in_writing_order([_tidied(file, paths, spec) for file in files], entry)
    if brief_handlers(spec, files):
        entry = None  # Lambda calls each of them
    used = {name for file in files if file.path in code for name in file.depends_on}
    for file in files:
        if file.path == entry:
            file.depends_on += [path for path in code if path != entry and path not in used]
        elif is_test(file.path) and not file.depends_on:
            file.depends_on = code[:]
    return Plan(files=in_writing_order(files, entry), examples=[] if spec.examples else plan.examples)


def _in_their_places(files: list[PlannedFile], spec: Spec) -> list[PlannedFile]:
    """Where the toolchain will look for them."""
    places = {file.path: file.path for file in files}
    if spec.language == "rust" and "rustc" not in spec.text:
        loose = [it for it in places if re.fullmatch(r"(?!build\.)[\w-]+\.rs", it) and f"src/{it}" not in places]
        places |= {it: f"src/{it}" for it in loose}
    implied = implied_files(spec)
    for name in implied:
        if not find_named(name, list(places.values())):
            free = [
                it for it in places if places[it] not in implied and not any(find_named(n, [it]) for n in spec.files)
            ]
            entry = find_entry(spec, free)
            if entry and language_of(entry) == spec.language and not entry.endswith(("lib.rs", ".h", ".hpp")):
                places[entry] = name
            else:
                files, places[name] = [*files, PlannedFile(path=name)], name
    return [
        file.model_copy(
            update={"path": places[file.path], "depends_on": [places.get(it, it) for it in file.depends_on]}
        )
        for file in files
    ]


def _tidied(file: PlannedFile, paths: list[str], spec: Spec) -> PlannedFile:
    """The description's own names come first, and take the place of as many that the architect made up."""
    asked = _by_name(functions_of(spec.text, file.path, paths))
    planned = _by_name(file.exports)
    others = [name for name in planned if name not in asked][len(asked.keys() - planned.keys()) :]
    exports = asked | {name: planned[name] for name in others}
    depends_on = dict.fromkeys(path for name in file.depends_on if (path := find_named(name, paths)))
    return file.model_copy(update={"exports": list(exports.values()), "depends_on": list(depends_on)})


def _by_name(exports: list[str]) -> dict[str, str]:
    matches = (_EXPORT.match(export) for export in exports if not language_of(export))
    return {match[1].partition("(")[0]: match[1] for match in matches if match}


def _is_in_language(path: str, language: str) -> bool:
    return language_of(path) == language or (language == "javascript" and path.endswith(".html"))


def _room_for_files(spec: Spec, is_small_model: bool) -> int:
    """How many files the architect may add to those that are named. A small model uses all the room it gets."""
    named = len(sources(spec.files))
    size = 1 + len(spec.text) // 400 + len(spec.endpoints) // 2
    if is_small_model:
        return 0 if named else size
    return 0 if named > 1 and size <= 2 else 4 * size if named else 8 + 4 * size


def _fields(
    spec: Spec, named: list[str], extra: int, asks_dependencies: bool, purpose_length: int
) -> dict[str, schemas.Schema]:
    entry = find_entry(spec, named)

    def fields(path: str | None) -> dict[str, schemas.Schema]:
        described = {"purpose": schemas.text(purpose_length)}
        if path is None or (path != entry and not is_test(path)):
            described["exports"] = schemas.array(schemas.text(80), 8)
        if asks_dependencies:
            others = [name for name in sources(named) if name != path]
            described["depends_on"] = schemas.array(
                schemas.text(80) if extra or not others else schemas.one_of(others), 8
            )
        return described

    free = schemas.record({"path": schemas.text(80)} | fields(None))
    if not named:
        return {"files": schemas.array(free, min(extra, 60), least=1)}
    files = {"files": schemas.record({path: schemas.record(fields(path)) for path in named})}
    return files | ({"other_files": schemas.array(free, min(extra, 60))} if extra else {})
