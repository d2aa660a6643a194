"""The description, and what a program can read from it before any code exists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from codeteam.scenario import Example
from codeteam.spec.acceptance import Acceptance
from codeteam.spec.application import Application
from codeteam.spec.asides import in_scope, without_asides
from codeteam.spec.behaviour import Behaviour, find_behaviour
from codeteam.spec.change import ALTERS, FIXES, ChangeReading
from codeteam.spec.clauses import Clause, split_clauses
from codeteam.spec.endpoints import Endpoint, find_endpoints
from codeteam.spec.examples import split_examples
from codeteam.spec.files import find_files
from codeteam.spec.go import GoSpec
from codeteam.spec.languages import find_language
from codeteam.spec.node import NodeSpec
from codeteam.spec.page import Page, PageUse, find_page
from codeteam.spec.port import find_port
from codeteam.spec.python import PythonSpec
from codeteam.spec.text import affirms, is_negated, normalise, read_description
from codeteam.spec.usage import Usage, find_usage

__all__ = ["Endpoint", "Example", "Spec", "find_named", "read_description"]

# "Tests" may also be what the program is about, or what it does.
_TESTS = re.compile(
    r"(?:^|[.,:;(*+#-]|\b(?:with|and|plus|add|write|includes?|including|has|have|its|also|needs?|wants?|con|y|añade"
    r"|escribe|incluye|unas|algunas|sus|(?:the|las|los)(?= \w+ (?:go|must|should|are in|in \S+[./]|van|deben))))"
    r" *(?:(?:some|a few|automated|integration|basic|simple|passing|\S*test) )*"
    r"((?:tests|pruebas)\b)(?! (?:whether|if|a|an|the|my)\b)",
    re.I | re.M,
)
_TEST_TOOLS = r"pytest|unittest|jest|vitest|mocha|test (?:suite|file|cases?)|unit tests?|pruebas unitarias"
_SERVICES = {
    "PostgreSQL": r"postgres(?:ql)?",
    "MySQL": r"mysql|mariadb",
    "MongoDB": r"mongo(?:db|ose)?",
    "Redis": r"redis",
    "RabbitMQ": r"rabbitmq",
    "Kafka": r"kafka",
    "Elasticsearch": r"elasticsearch",
    "AWS": r"dynamodb|s3|sqs|sns",
    "an SMTP server": r"smtp",
    "a secret key": r"api[ _-]?keys?|(?:claves?|tokens?) de (?:la )?api|(?:access|bot|api) token|\w+_(?:key|token)",
}
_OUTSIDE = re.compile(
    r"https://|\b(?:external|third.party|upstream|remote|extern[oa]|bot|provider|proveedor|prox(?:y|ies))\b"
    r"|\b(?:from|calls?|quer(?:y|ies)|uses?|using|via|to) (?:the )?"
    r"(?!flask|fastapi|express|node|python)(?-i:[A-Z][a-z]\w+)(?:'s)? api|API de (?-i:[A-Z])",
    re.I,
)
_CREDENTIALS = (
    r"auth|authenticat\w+|authori[sz]\w+|autentica\w*|autoriza\w*|login|tokens?|jwt|passwords?|contraseñas?|cookies?"
    r"|(?<!location )headers?|cabeceras?|api[ _-]?keys?"
)
_NO_PACKAGES = re.compile(
    r"\b(?:no|without|sin|zero) (?:any |external |third.party |npm )*(?:dependencies|packages|libraries|dependencias"
    r"|paquetes|librer[ií]as|bibliotecas)|\bonly (?:the |node's )?(?:standard library|built-?in modules)"
    r"|standard library only|s[oó]lo (?:con )?(?:la )?(?:biblioteca|librer[ií]a) est[aá]ndar",
    re.I,
)


@dataclass(frozen=True)
class Route:
    method: str
    path: str  # such as "/items/{id}"
    query: str = ""  # such as "name=Ana"


@dataclass(frozen=True)
class Spec:
    text: str = ""
    prose: str = ""  # without the examples, and without what asks for nothing
    files: tuple[str, ...] = ()
    guessed_files: tuple[str, ...] = ()  # perhaps only mentioned in passing
    endpoints: tuple[Endpoint, ...] = ()
    examples: tuple[Example, ...] = ()
    unread_examples: tuple[str, ...] = ()
    language: str | None = None  # a key of languages.LANGUAGES
    sam: bool = False
    wants_tests: bool = False
    services: tuple[str, ...] = ()  # outside things that the project needs and a check cannot give it
    port: int | None = None
    page: Page | None = None
    page_uses: Sequence[PageUse] = field(default=(), hash=False)  # as the tester reads them
    application: Application | None = field(default=None, hash=False)  # once the tester has filled in its form
    acceptance: Acceptance = field(default_factory=Acceptance, hash=False)
    change: ChangeReading = field(default_factory=ChangeReading, hash=False)  # where it is a request for one

    kind: str = ""  # "api", "page", "command", "watcher", "library" or "sam"; empty where no model has read it
    framework: str = ""
    packages: dict[str, str] = field(default_factory=dict, hash=False)  # that it names, each with a version or ""
    start: str = ""  # the command that it gives for starting the project

    @property
    def routes(self) -> list[Route]:
        return [Route(method, it.path) for it in self.endpoints for method in it.methods or ["GET"]]

    @classmethod
    def parse(cls, description: str) -> "Spec":
        whole = normalise(description)
        parts = split_examples(asked := in_scope(whole))
        text = parts.text if asked == whole else split_examples(whole).text
        prose, examples = without_asides(parts.prose), tuple(parts.examples)
        files, guessed = find_files(prose, examples)
        names_tests = any(not is_negated(prose, match.start(1)) for match in _TESTS.finditer(prose))
        endpoints = find_endpoints(prose)
        services = [name for name, pattern in _SERVICES.items() if affirms(prose, pattern)]
        # A key that guards the project's own routes is one that a check can make up.
        if endpoints and not _OUTSIDE.search(prose):
            services = [name for name in services if name != "a secret key"]
        # A page's script does not tell the language of its server.
        own = tuple(it for it in files if not re.search(r"(?:^|/)(?:static|public)/", it))
        language = find_language(prose, own, examples)
        is_run = (
            any(not re.match(r"curl|npm|cd |open |.*http\.server", it.command) for it in examples) and not endpoints
        )
        page = (
            None
            if is_run
            else find_page(prose, [*files, *guessed], language, find_behaviour(text, bool(endpoints), examples))
        )
        if page:
            files = tuple(dict.fromkeys([*files, *page.named]))
            endpoints = tuple(it for it in endpoints if it.path != "/" or page.kind != "served")
        return cls(
            text=text,
            prose=prose,
            files=files,
            guessed_files=guessed,
            endpoints=endpoints,
            examples=examples,
            unread_examples=tuple(parts.unread),
            language=language,
            page=page,
            sam=affirms(prose, r"aws sam|(?-i:SAM)|serverless application model"),
            wants_tests=names_tests or affirms(prose, _TEST_TOOLS),
            services=tuple(services),
            port=find_port(prose, examples, files),
        )

    def accepting(self, acceptance: Acceptance) -> "Spec":
        """With what an acceptance.toml asks for. Where both have examples, the file's are the later word."""
        written, asked = acceptance.shown, [example.command for example in self.examples]
        remaining = (example.command for example in written)
        if not acceptance.is_all and not all(command in remaining for command in asked):  # in the same order
            written = [*self.examples, *(it for it in written if it.command not in asked)]
        services = tuple(dict.fromkeys([*self.services, *acceptance.needs]))
        port = acceptance.port or self.port
        return replace(self, acceptance=acceptance, examples=tuple(written), port=port, services=services)

    @cached_property
    def clauses(self) -> list[Clause]:
        return split_clauses(self.prose, self.endpoints)

    @property
    def needs_credentials(self) -> bool:
        return affirms(self.prose, _CREDENTIALS)

    @cached_property
    def behaviour(self) -> Behaviour:
        found = find_behaviour(self.text, bool(self.endpoints), self.examples)
        return replace(found, may_not_end=True) if self.acceptance.keeps_running else found

    @cached_property
    def usage(self) -> Usage:
        return Usage() if self.endpoints or self.page else find_usage(self.text, self.examples)

    @property
    def main_use(self) -> PageUse:
        return next((it for it in self.page_uses if not it.sentence), PageUse())

    @property
    def wants_server(self) -> bool:
        return (self.kind == "api" or self.behaviour.serves) and not self.sam and self.kind != "sam"

    def runs(self, path: str) -> bool:
        """Whether the description starts the project with this file."""
        file = PurePosixPath(path)
        by_name = rf"\b(?:python3?|node|tsx|ts-node|go run) +(?:\S*/)?{re.escape(file.name)}(?!\w)"
        as_entry = rf"entry(?: point)? is `?(?:\S*/)?{re.escape(file.name)}|corn +(?:\w+\.)*{re.escape(file.stem)}:"
        return bool(re.search(f"{by_name}|{as_entry}", self.text))

    def stores_in(self, path: str) -> bool:
        """Whether the words beside a file's name say that it holds the data."""
        name, holds = re.escape(PurePosixPath(path).name), r"(?:sqlite|stor(?:age|e)|database|datos|persist)"
        return bool(
            re.search(rf"{name}[^.;\n]{{0,30}}{holds}|{holds}[^.,;\n]{{0,15}} (?:in|en) `?{name}", self.text, re.I)
        )

    @property
    def asks_for_a_fix(self) -> bool:
        return bool(FIXES.search(self.text))

    @property
    def alters_behaviour(self) -> bool:
        """So that an earlier example or test may no longer hold."""
        return self.change.kind == "rule" or bool(ALTERS.search(self.text))

    @property
    def forbids_packages(self) -> bool:
        """Other than those that it names."""
        return bool(_NO_PACKAGES.search(self.text))

    @property
    def python(self) -> PythonSpec:
        return PythonSpec(self.text)

    @property
    def go(self) -> GoSpec:
        return GoSpec(self.text, self.examples)

    @property
    def node(self) -> NodeSpec:
        return NodeSpec(self.text)

    def mentions(self, name: str) -> bool:
        """Whether the description asks for something by name, such as a package. "No cors" does not."""
        return affirms(self.text, re.escape(name))


def find_named(name: str, paths: Sequence[str]) -> str | None:
    """The path that stands for a file that the description names: `app.ts` may live in `src/`."""
    return name if name in paths else next((path for path in paths if path.endswith(f"/{name}")), None)
