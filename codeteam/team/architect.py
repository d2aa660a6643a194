"""The architect: asks for a plan, and holds it to the description."""

import re
from contextlib import suppress
from itertools import product
from pathlib import PurePosixPath

from codeteam.check import is_test
from codeteam.errors import SetupError
from codeteam.plan import Plan, PlannedFile
from codeteam.report import Report
from codeteam.run import Run
from codeteam.spec import Spec, find_named
from codeteam.spec.languages import LANGUAGES, language_of, simple_commands
from codeteam.stacks.files import find_entry, java_class, sources
from codeteam.stacks.starter import starter_texts
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import render
from codeteam.team.replies.plans import check_paths, read_plan

_MOST_FILES = 40
_TEST_NAMES = {"python": "test_{}.py", "javascript": "{}.test.js", "typescript": "{}.test.ts", "go": "{}_test.go"}
_TEST_NAMES |= {"java": "{}Test.java", "ruby": "test_{}.rb", "php": "test_{}.php", "lua": "test_{}.lua"}
_TEST_NAMES |= {"perl": "test_{}.pl", "shell": "test_{}.sh", "c": "test_{}.c", "cpp": "test_{}.cpp"}


class Architect(Assignment[Plan]):
    role = "architect"
    may_think = True

    def __init__(self, run: Run, earlier: Plan | None = None, comment: str = "") -> None:
        super().__init__(run, "the plan")
        self._earlier = earlier
        self._comment = comment
        self._refused = Plan()
        named = [] if comment else _named_files(run.spec)
        self._named = [it for it in named if language_of(it) or it.endswith((".html", ".css"))]
        if len(self._named) == 1 >= len(run.spec.mentioned_files) and run.spec.kind != "page":
            self.tries = 0  # the description has planned it
        self._usual = {} if comment or self._named else _usual_files(run.spec)

    def prompt(self) -> Prompt:
        spec = self.run.spec
        usual = Plan(files=[PlannedFile(path=it) for it in self._usual])
        named = self._named or (complete_plan(usual, spec).paths if usual.files else [])
        stack = f"{LANGUAGES[spec.language].title if spec.language else ''} {spec.framework}".strip()
        values = {"earlier": self._earlier, "comment": self._comment, "complaint": self.complaint}
        text = render("plan", spec=spec, stack=stack, named=named, is_ours=not self._named, **values)
        described = {"purpose": schemas.text(200), "imports": schemas.array(schemas.text(80), 12)}
        free = schemas.array(schemas.record({"path": schemas.text(80)} | described), _MOST_FILES, least=int(not named))
        fields = {"files": schemas.record(dict.fromkeys(named, schemas.record(described))), "other_files": free}
        temperature = 0.7 if self.complaints or self._earlier else 0
        return Prompt(text, schema=schemas.record(fields if named else {"files": free}), temperature=temperature)

    def read(self, text: str, prompt: Prompt) -> Plan:
        spec, plan = self.run.spec, read_plan(text)
        if spec.language and spec.kind != "page" and spec.language not in map(language_of, plan.paths):
            raise Complaint(f"the project must be written in {LANGUAGES[spec.language].title}")
        self._refused = plan
        if missing := [name for name in self._named if not find_named(name, plan.paths)]:
            raise Complaint(f"it leaves out {', '.join(missing)}, which the description names")
        # A small model's purposes leave routes out and bring databases in, and the coder then follows them.
        files = [it.model_copy(update={"purpose": self._usual.get(it.path) or it.purpose}) for it in plan.files]
        return complete_plan(Plan(files=files), spec)

    def fallback(self) -> Plan:
        """The files that the description names are a plan of sorts."""
        if not self._refused.paths and not self._named:
            raise SetupError(
                f"{self.run.model(self.role).name} gave no usable plan: {self.complaint}. "
                "Choose another --architect-model, or start anew and name the files in the description."
            )
        if self.complaints:
            self.run.note("The architect's plan was completed from the files that the description names", warning=True)
        try:
            return complete_plan(self._refused, self.run.spec)
        except Complaint as complaint:
            raise SetupError(f"The description's files cannot be planned: {complaint}.") from None


def complete_plan(plan: Plan, spec: Spec) -> Plan:
    """Adds what the description calls for and the architect left out, and puts the files in writing order."""
    files = [file for file in plan.files if file.action != "delete"]
    files += [PlannedFile(path=name) for name in _named_files(spec) if not find_named(name, plan.paths)]
    paths = [file.path for file in files]
    code, entry = sources(paths), find_entry(spec, paths)
    if spec.wants_tests and code and not any(map(is_test, paths)):
        subject = PurePosixPath(entry or code[0])
        if name := _TEST_NAMES.get(language_of(subject.name) or ""):
            files.append(PlannedFile(path=str(subject.with_name(name.format(subject.stem))), purpose="Its tests"))
    if spec.kind == "sam" and not any(re.search(r"template\.ya?ml$", path) for path in paths):
        files.append(PlannedFile(path="template.yaml", purpose="The SAM template"))
    check_paths([file.path for file in files])
    return Plan(files=_in_writing_order(files, code, None if spec.kind in ("sam", "library") else entry))


def with_missing_files(plan: Plan, report: Report) -> Plan:
    """A small model that has imported a file keeps that import through any repair, so the file is written."""
    files = {file.path: file for file in plan.files}
    for problem in report.errors:
        path, importer = problem.missing_file, problem.file
        if path and path not in files and importer in sources(plan.paths):
            with suppress(Complaint):
                check_paths([*files, path])
                files[path] = PlannedFile(path=path, purpose=f"What {importer} imports from it", depends_on=[importer])
    return Plan(files=list(files.values()))


def _usual_files(spec: Spec) -> dict[str, str]:
    """With any purpose that is sure. Left alone, small models spread a few lines over files that then disagree."""
    if spec.kind == "sam" and spec.language:
        return {f"src/handler{LANGUAGES[spec.language].suffixes[0]}": ""}
    starter = sources(list(starter_texts(spec)))
    if spec.kind != "api" or not (entry := find_entry(spec, starter)):
        return {}
    # Where the starter keeps its records in a file of their own, each kind of record gets one.
    records = [it.route.last_word for it in spec.interface if it.route and it.does in ("create", "list")]
    files = {}
    for part, name in product(set(starter) - {entry}, filter(None, records)):
        routes = ", ".join(str(it) for it in spec.routes if it.last_word == name)
        files[str(PurePosixPath(part).with_stem(name))] = f"The {name}, with all of {routes}"
    return files | {entry: "Mounts those routes, adds any others, and starts the server" * bool(files)}


def _named_files(spec: Spec) -> list[str]:
    """With those that the examples' commands, or cargo, will look for."""
    shown = [words for example in spec.examples for words in simple_commands(example.command)]
    implied = [f"{name.replace('.', '/')}.java" for name in map(java_class, shown) if name and spec.language == "java"]
    if spec.language == "rust" and not sources(spec.files):
        implied = ["src/lib.rs" if spec.kind == "library" else "src/main.rs"]
    return [*spec.files, *(it for it in dict.fromkeys(implied) if not find_named(it, spec.files))]


def _in_writing_order(files: list[PlannedFile], code: list[str], entry: str | None) -> list[PlannedFile]:
    """Each after what it depends on. A script is written to fit its page, and tests and build files to fit the code."""
    by_path = {file.path: file for file in files}
    pages = [path for path in by_path if path.endswith(".html")]
    ordered: dict[str, PlannedFile] = {}

    def needs(path: str) -> list[str]:
        if path in pages or path.endswith(".css"):
            return [it for it in pages if it != path] * (path not in pages)
        if path == entry or path not in code:
            return [it for it in [*pages, *code] if it != path]
        names = (re.sub(r"\.\w+$", "", name.lstrip("./")) for name in by_path[path].depends_on)
        stems = {re.sub(r"\.\w+$", "", it): it for it in code if it != entry}
        return [stems[it] for name in names if (it := find_named(name, list(stems)))] + pages * path.endswith(".js")

    def visit(path: str, open_paths: tuple[str, ...]) -> None:
        wanted = [it for it in dict.fromkeys(needs(path)) if it not in (*open_paths, path)]
        for other in wanted:
            if other not in ordered:
                visit(other, (*open_paths, path))
        ordered[path] = by_path[path].model_copy(update={"depends_on": wanted})

    for path in sorted(by_path, key=lambda path: (path not in [*pages, *code], path == entry)):
        if path not in ordered:
            visit(path, ())
    return list(ordered.values())
