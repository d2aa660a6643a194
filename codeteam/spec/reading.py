"""Which descriptions are applications, what the tester is asked about them, and what is made of its answers."""

from typing import Any

from codeteam.spec import Spec, commands, routes
from codeteam.spec.api import read_api
from codeteam.spec.application import Application
from codeteam.spec.clauses import Clause, split_clauses
from codeteam.spec.form import Answers, Question
from codeteam.spec.languages import language_of
from codeteam.spec.routes import find_operations
from codeteam.spec.storage import read_storage
from codeteam.spec.text import affirms

_MOST_QUESTIONS = 8
# The scenarios speak plain JSON, and sign nothing.
_NOT_PLAIN_JSON = (
    r"auth|authenticat\w+|authori[sz]\w+|autentica\w*|autoriza\w*|login|tokens?|jwt|passwords?|contraseñas?|cookies?"
    r"|(?<!location )headers?|cabeceras?|html|templates?|plantillas?|uploads?|multipart|websockets?|graphql"
    r"|plain text|texto plano|rate.limit\w*"
)
# What a skeleton would leave out, or do in another way than was asked.
_OTHER_SHAPE = (
    r"orm|sqlalchemy|sqlmodel|peewee|prisma|sequelize|typeorm|knex|gorm|zod|joi|marshmallow|gin|chi|gorilla|fiber"
    r"|click|typer|commander|yargs|cobra|uuids?|cors|helmet|morgan|dotenv|swagger|es ?modules?|esm|factory|seed\w*"
    r"|preloaded|precargad\w+|wrapped|envelope|environment variables?(?! PORT)(?<!PORT environment variable)"
)
_CONVERSES = r"interactiv\w+|men[uú]|repl|prompts|asks|pregunta"
_FRAMEWORKS = {
    "python": {"flask": "flask", "fastapi": "fastapi"},
    "javascript": {"express": "(?-i:Express)|express\\.js|(?:with|using|con) express"},
    "typescript": {"express": "(?-i:Express)|express\\.js|(?:with|using|con) express"},
    "go": {"net/http": "go|golang"},
}


def questions(spec: Spec) -> list[Question]:
    clauses = _clauses(spec)
    if _is_api(spec, clauses):
        return routes.questions_about(find_operations(spec.endpoints, clauses), clauses)[:_MOST_QUESTIONS]
    if _is_command(spec, clauses):
        return commands.questions_about(clauses, _stored(clauses).storage != "memory")
    return []


def read_application(spec: Spec, answers: Answers) -> Application | None:
    """None for a program that is better written as whole files, and where the answers are of no use."""
    clauses = _clauses(spec)
    if _is_api(spec, clauses) and (application := read_api(find_operations(spec.endpoints, clauses), clauses, answers)):
        read_storage(application, clauses)
        names = _FRAMEWORKS.get(spec.language or "", {})
        framework: Any = next((name for name, words in names.items() if affirms(spec.text, words)), None)
        application.framework = framework if _fits_skeleton(spec, application) else None
    elif _is_command(spec, clauses) and (application := commands.read_commands(_stored(clauses), clauses, answers)):
        application.framework = "command" if _fits_skeleton(spec, application) else None
    else:
        return None
    return application


def _clauses(spec: Spec) -> list[Clause]:
    return split_clauses(spec.prose, spec.endpoints)


def _stored(clauses: list[Clause]) -> Application:
    application = Application()
    read_storage(application, clauses)
    return application


def _has_several_files(spec: Spec) -> bool:
    return sum(bool(language_of(path)) for path in spec.files) > 1


def _is_api(spec: Spec, clauses: list[Clause]) -> bool:
    """A server of one file and no records is quicker written whole."""
    if not spec.wants_server or spec.services or affirms(spec.text, _NOT_PLAIN_JSON):
        return False
    if not all(endpoint.methods for endpoint in spec.endpoints):
        return False
    return _has_several_files(spec) or any(it.kind == "create" for it in find_operations(spec.endpoints, clauses))


def _is_command(spec: Spec, clauses: list[Clause]) -> bool:
    """Where examples show what it prints, they are the better test, and they try the program whole."""
    if spec.examples or spec.endpoints or spec.sam or spec.services or spec.behaviour.may_not_end:
        return False
    is_large = _has_several_files(spec) or _stored(clauses).storage != "memory"
    return (
        spec.behaviour.is_command and not affirms(spec.text, _CONVERSES) and spec.language in _FRAMEWORKS and is_large
    )


def _fits_skeleton(spec: Spec, application: Application) -> bool:
    if affirms(spec.text, _OTHER_SHAPE) or (application.storage == "sqlite" and spec.language != "python"):
        return False
    # A function may read records, but has no way to change them or to remember anything else.
    keeps_state = bool(application.records) or affirms(spec.text, "memory|memoria") or application.storage != "memory"
    functions = [it for it in application.operations if it.kind == "function"]
    changes = any(it.method not in ("GET", "POST") or (it.method == "POST" and keeps_state) for it in functions)
    is_unknown = any(it.method == "POST" and not it.inputs for it in functions)
    orphans = any(
        it.kind == "create" and it.parameters and not application.record(it.record).parent
        for it in application.operations
    )
    return not (changes or is_unknown or orphans or (keeps_state and not application.records))
