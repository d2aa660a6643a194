"""The tester reads the description into the spec. What it says the description names must really stand there."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, get_args

from codeteam.check.commands import is_build
from codeteam.errors import SetupError
from codeteam.run import Run
from codeteam.spec import Reading, Spec
from codeteam.spec.languages import LANGUAGES, language_of, main_language
from codeteam.spec.reading import Kind
from codeteam.spec.routes import find_routes
from codeteam.stacks.starter import frameworks, usual_framework
from codeteam.store.workspace import is_safe_path
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.interface_reader import InterfaceReader
from codeteam.team.prompting import render
from codeteam.team.replies import by_number, json_object, strings_in, without_reasoning
from codeteam.team.replies.plans import clean_path, is_file_name

NOTHING_ASKED = "The description asks for no program. Say what to build, as in the files in prompts/."
_KINDS = [kind for kind in get_args(Kind) if kind]
_OFFERED = ["api", "page", "command", "library", "sam", "nothing"]  # a watcher is a command that watches
_FEW_SENTENCES = 5
_STORAGES = ["memory", "file", "sqlite", "browser"]
_OUTPUTS = ["exact", "with a label", "illustration"]
# A name with one of these is what the program reads or writes, unless it is a manifest's.
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".log", ".db", ".sqlite", ".sqlite3", ".env")
_MANIFEST = re.compile(r"package\.json|[tj]sconfig[\w.]*\.json|requirements[\w-]*\.txt|CMakeLists\.txt")


def read_spec(run: Run, spec: Spec, complete: Callable[[Assignment[Any]], Any], *, is_new: bool) -> Reading:
    """With `is_new`, the project is yet to be written, so what the description leaves open is decided."""
    reading: Reading = complete(SpecReader(run, spec))
    # A command's examples show its interface better than a model could.
    is_shown = reading.kind == "command" and spec.examples
    if reading.kind and not is_shown:
        assumptions, interface = complete(InterfaceReader(run, spec.with_reading(reading), is_new=is_new))
        reading = reading.model_copy(update={"assumptions": assumptions, "interface": interface})
    return _with_a_stack(spec.with_reading(reading), reading) if is_new and reading.kind else reading


def _with_a_stack(spec: Spec, reading: Reading) -> Reading:
    if spec.has_other_language:
        return reading
    usual = {"sam": "typescript", "page": "python" if spec.wants_server else "javascript"}.get(spec.kind, "python")
    fitting = frameworks().get(spec.framework, [usual])
    language = spec.language or (usual if usual in fitting else fitting[0])
    is_open = spec.wants_server and spec.framework in ("", "net/http", "node", language)
    framework = usual_framework(language, spec.forbids_packages) if is_open else spec.framework
    return reading.model_copy(update={"language": language, "framework": framework})


def _left_out(spec: Spec) -> list[str]:
    """Names in the description that look like the files that were listed, and are no package's."""
    listed = [PurePosixPath(it) for it in spec.files]
    tools = {"node", spec.framework, *(it.removesuffix(".js") for it in spec.packages)}
    alike = (it for it in map(PurePosixPath, spec.mentioned_files) if it.suffix in {file.suffix for file in listed})
    return [it.name for it in alike if it.stem not in tools and all(it.name != file.name for file in listed)]


class SpecReader(Assignment[Reading]):
    role = "tester"
    tries = 2
    may_think = True

    def __init__(self, run: Run, spec: Spec) -> None:
        super().__init__(run, "the spec")
        self._spec = spec
        self._keys = [spec.key_of(number) for number in range(1, len(spec.sentences) + 1)]
        # Only these can be anything but exact.
        has_data = any(not it.output for it in spec.examples)
        self._examples = {
            number: it
            for number, it in enumerate(spec.examples, 1)
            if it.output and (has_data or it.perhaps is not None)
        }

    def prompt(self) -> Prompt:
        text = render("read", spec=self._spec, examples=self._examples, is_run=self._is_run(), complaint=self.complaint)
        return Prompt(text, schema=self._schema(), temperature=0.5 if self.complaints else 0)

    def read(self, text: str, prompt: Prompt) -> Reading:
        fields = json_object(without_reasoning(text)) or {}
        if fields.get("kind") == "nothing":
            raise SetupError(NOTHING_ASKED)
        if fields.get("kind") not in _KINDS:
            raise Complaint(f'"kind" must be one of {", ".join(_OFFERED)}')
        reading = Reading(**self._stack(fields), **self._requirements(fields))
        spec = self._spec.with_reading(reading)
        # Set-up passes untried, so a small model that calls everything set-up is asked once more.
        if len(spec.sentences) > _FEW_SENTENCES and not (spec.behaviours or spec.examples):
            self.doubt(reading, 'no sentence is a "behaviour", which any that gives an input, an answer or a rule is')
        if reading.files and (left_out := ", ".join(_left_out(spec))):  # the plan would go without it
            self.doubt(reading, f'"files" leaves out {left_out}; list each that is a file of this project')
        return reading

    def fallback(self) -> Reading:
        if self.doubted:
            return self.doubted
        self.run.note("The tester's reading was of no use, so only examples and routes are checked", warning=True)
        return Reading()

    def _schema(self) -> schemas.Schema:
        names = schemas.array(schemas.text(80), 40)
        # The first three mean the same to us. With only one, a small model calls rules and fields set-up or chat.
        kinds = schemas.one_of(["behaviour", "rule", "data", "set-up", "chat"])
        fields = {
            "human_language": schemas.text(20),
            "summary": schemas.text(200),
            "kind": schemas.one_of(["command", "watcher", "library"] if self._is_run() else _OFFERED),
            # Asked apart, a small model finds a watcher more often, also in a program that is shown to answer and end.
            **({} if self._is_run() else {"watches": schemas.BOOLEAN}),
            "language": schemas.one_of([*LANGUAGES, "other", "any"]),
            "framework": schemas.text(30),
            "storage": schemas.one_of([*_STORAGES, "any"]),
            "files": names,
            "packages": names,
            "packages_forbidden": schemas.BOOLEAN,
            "mentions_tests": schemas.BOOLEAN,
            "start": schemas.text(200),
            "port": schemas.INTEGER,
            "secrets": schemas.array(schemas.text(120), 6),
            "services": schemas.array(schemas.text(40), 4),
            "sentences": schemas.record(dict.fromkeys(self._keys, kinds)),
        }
        if self._examples:
            fields["outputs"] = schemas.record({str(number): schemas.one_of(_OUTPUTS) for number in self._examples})
        return schemas.record(fields)

    def _stack(self, fields: dict[str, Any]) -> dict[str, Any]:
        paths = [clean_path(it) for it in strings_in(fields.get("files"))]
        files = [it for it in paths if is_safe_path(it) and is_file_name(it) and self._is_own_file(it)]
        framework = re.sub(r"\.?js$", "", str(fields.get("framework")).lower().partition(" ")[0])
        known = [name for name in frameworks() if name != "http" and name in framework]
        framework = next(iter(known), framework) if framework != "any" and self._is_named(framework) else ""
        language = fields.get("language") if fields.get("language") in list(LANGUAGES) else None
        if language not in map(language_of, files):
            language = main_language(files) or language
        packages = [re.match(r"(@?[\w./-]*)[@=<>~^ ]*(\d[\w.]*)?", it) for it in strings_in(fields.get("packages"))]
        secrets = [it.partition("=") for it in strings_in(fields.get("secrets"))]
        start, port = str(fields.get("start") or "").strip("`$ "), fields.get("port")
        start = "" if is_build(start) else start  # which starts nothing, so no server could pass
        return {
            "human_language": " ".join(strings_in(fields.get("human_language")))[:20],
            "summary": " ".join(str(fields.get("summary") or "").split()),
            "kind": self._kind(fields),
            "language": language,
            "has_other_language": not language and fields.get("language") == "other",
            "framework": framework,
            "storage": fields["storage"] if fields.get("storage") in _STORAGES else "",
            "files": tuple(dict.fromkeys(files)),
            "packages": {
                re.sub(r"^node\.?js$", "node", it[1].lower()): it[2] if self._is_named(it[2] or "") else ""
                for it in packages
                if it and self._is_named(it[1])
            },
            "forbids_packages": fields.get("packages_forbidden") is True,
            "wants_tests": fields.get("mentions_tests") is True,
            "start": start if all(self._is_named(" ".join(it.split()[:2])) for it in start.split(" && ")) else "",
            "port": port if isinstance(port, int) and 0 < port < 65536 and self._is_named(str(port)) else None,
            "variables": {
                name: value
                for name, _, value in secrets
                if value and re.fullmatch(r"(?!PORT$|PATH$)[A-Z][A-Z\d_]+", name) and name in self._spec.text
            },
            "services": tuple(
                it for it in strings_in(fields.get("services")) if it != "any" and "sqlite" not in it.lower()
            ),
        }

    def _kind(self, fields: dict[str, Any]) -> str:
        if self._is_named("SAM") and "sam" in str(fields.get("framework")).lower().split():
            return "sam"  # which is an API too, and a small model calls it that
        return "watcher" if fields["kind"] == "command" and fields.get("watches") is True else str(fields["kind"])

    def _requirements(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A sentence that the tester passes over is a behaviour, and one with a route in it is no mere set-up."""
        kinds, outputs = by_number(fields.get("sentences")), by_number(fields.get("outputs"))
        sentences = dict(enumerate(self._spec.sentences, 1))
        return {
            "set_up": tuple(n for n, it in sentences.items() if kinds.get(n) == "set-up" and not find_routes(it)),
            "asides": tuple(number for number in sentences if kinds.get(number) == "chat"),
            "outputs": {
                number: outputs[number] if outputs.get(number) in _OUTPUTS else "exact"
                for number in range(1, len(self._spec.examples) + 1)
            },
        }

    def _is_run(self) -> bool:
        """Each example gives the program arguments and shows what it prints, and nothing has the syntax of the web."""
        spec, shown = self._spec, [it.command for it in self._spec.examples if it.output]
        is_web = spec.written_routes or re.search(r"://|localhost|\.html\b", spec.text)
        return bool(shown) and not is_web and all(it.startswith(f"{spec.program} ") for it in shown)

    def _is_named(self, words: str) -> bool:
        text = " ".join(self._spec.text.split())
        return bool(words and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.I))

    def _is_own_file(self, path: str) -> bool:
        name = PurePosixPath(path).name
        return self._is_named(name) and (not name.endswith(_DATA_SUFFIXES) or bool(_MANIFEST.fullmatch(name)))
