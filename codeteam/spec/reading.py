"""Which descriptions are applications, what the tester is asked about them, and what is made of its answers."""

import re
from dataclasses import replace
from typing import Any

from codeteam.spec import Spec, commands, routes
from codeteam.spec.access import read_access
from codeteam.spec.api import read_api
from codeteam.spec.application import Application
from codeteam.spec.clauses import Clause
from codeteam.spec.form import Answers, Question, Visit
from codeteam.spec.languages import language_of
from codeteam.spec.page import PageUse
from codeteam.spec.page_words import about_the_server, sentences_to_read, tidied
from codeteam.spec.routes import find_operations
from codeteam.spec.storage import read_storage
from codeteam.spec.text import affirms

_MOST_QUESTIONS = 12
# The scenarios speak JSON.
_NOT_JSON = r"html|templates?|plantillas?|uploads?|multipart|websockets?|graphql|plain text|texto plano|rate.limit\w*"
_ALSO_WORDS = "gin|chi|fiber|click|commander|cobra"
# What a skeleton would leave out, or do in another way than was asked.
_OTHER_SHAPE = (
    r"orm|sqlalchemy|sqlmodel|peewee|prisma|sequelize|typeorm|knex|gorm|zod|joi|marshmallow|gorilla|typer|yargs"
    rf"|(?:with|us\w+|con|on|/) ?(?:the )?(?:{_ALSO_WORDS})|(?:{_ALSO_WORDS}) (?:library|framework|package|router|cli)"
    r"|uuids?|cors|helmet|morgan|dotenv|swagger|es ?modules?|esm|factory|seed\w*"
    r"|preloaded|precargad\w+|wrapped|envelope|environment variables?(?! PORT)(?<!PORT environment variable)"
)
_CONVERSES = r"interactiv\w+|men[uú]|repl|prompts|asks|pregunta"
_EXPRESS = r"(?-i:Express)|express(?:\.js| api| server| app)|(?:with|using|con|in|en) express"
_FRAMEWORKS = {
    "python": {"flask": "flask", "fastapi": "fastapi"},
    "javascript": {"express": _EXPRESS},
    "typescript": {"express": _EXPRESS},
    "go": {"net/http": "go|golang"},
}


def questions(spec: Spec, *, is_foreign: bool = False) -> list[Question]:
    """For a project that exists already (`is_foreign`), even a small program is worth asking about."""
    clauses = about_the_server(spec.clauses) if spec.page else spec.clauses
    visits: list[Question] = [*_visits(spec)]
    if _is_api(spec, clauses, is_foreign):
        return routes.questions_about(find_operations(spec.endpoints, clauses), clauses)[:_MOST_QUESTIONS] + visits
    if _is_command(spec, clauses, is_foreign):
        start = next((f"./{path}" for path in spec.files if language_of(path)), "./program")
        return commands.questions_about(clauses, _stored(clauses).storage != "memory", start)[:_MOST_QUESTIONS]
    return visits


def with_answers(spec: Spec, answers: Answers, *, is_foreign: bool = False) -> Spec:
    uses = [PageUse(sentence=it.sentence, **answer) for it in _visits(spec) if (answer := answers.get(it.subject))]
    return replace(
        spec, application=read_application(spec, answers, is_foreign=is_foreign), page_uses=tidied(uses, spec.clauses)
    )


def read_application(spec: Spec, answers: Answers, *, is_foreign: bool = False) -> Application | None:
    """None for a program that is better written as whole files, and where the answers are of no use."""
    clauses = about_the_server(spec.clauses) if spec.page else spec.clauses
    framework: Any = None
    application = None
    if _is_api(spec, clauses, is_foreign):
        text = " ".join(clause.text for clause in spec.clauses)
        if application := read_api(find_operations(spec.endpoints, clauses), clauses, answers, text):
            read_storage(application, clauses)
        names = _FRAMEWORKS.get(spec.language or "", {})
        framework = next((name for name, words in names.items() if affirms(spec.text, words)), None)
    elif _is_command(spec, clauses, is_foreign):
        application, framework = commands.read_commands(_stored(clauses), clauses, answers), "command"
    if application:
        application.is_foreign = is_foreign
        application.framework = framework if not is_foreign and _fits_skeleton(spec, application) else None
    return application


def _visits(spec: Spec) -> list[Visit]:
    return [Visit(sentence) for sentence in sentences_to_read(spec.clauses)] if spec.page else []


def _stored(clauses: list[Clause]) -> Application:
    application = Application()
    read_storage(application, clauses)
    return application


def _has_several_files(spec: Spec) -> bool:
    return sum(bool(language_of(path)) for path in spec.files) > 1


def _is_api(spec: Spec, clauses: list[Clause], is_foreign: bool) -> bool:
    """A server of one file and no records is quicker written whole."""
    prose = re.sub("(?i)html", "", spec.prose) if spec.page and spec.page.kind == "served" else spec.prose
    if not spec.wants_server or spec.services or affirms(prose, _NOT_JSON):
        return False
    if not all(endpoint.methods for endpoint in spec.endpoints):
        return False
    operations = find_operations(spec.endpoints, clauses)
    if spec.needs_credentials and not read_access(Application(operations=operations), clauses):
        return False
    return is_foreign or _has_several_files(spec) or any(it.kind in ("create", "log_in") for it in operations)


def _is_command(spec: Spec, clauses: list[Clause], is_foreign: bool) -> bool:
    """Where examples show what it prints, they are the better test, and they try the program whole."""
    behaviour = spec.behaviour
    if spec.page or spec.examples or spec.endpoints or spec.sam or spec.services or behaviour.may_not_end:
        return False
    if affirms(spec.text, _CONVERSES):
        return False
    is_run = (
        behaviour.is_command or (behaviour.is_program and spec.usage.source) or commands.has_subcommands(spec.prose)
    )
    is_large = _has_several_files(spec) or _stored(clauses).storage != "memory"
    return bool(is_run) and (is_foreign or (spec.language in _FRAMEWORKS and is_large))


def _fits_skeleton(spec: Spec, application: Application) -> bool:
    if affirms(spec.text, _OTHER_SHAPE) or application.access:
        return False
    if affirms(spec.prose, "(?:better-)?sqlite3?"):
        is_express = spec.language in ("javascript", "typescript") and spec.wants_server
        # Its store is written for better-sqlite3.
        is_other = affirms(spec.text, r"node:sqlite|sql\.js|libsql")
        is_allowed = spec.mentions("better-sqlite3") or not (spec.forbids_packages or spec.mentions("sqlite3"))
        has_store = spec.language == "python" or (is_express and is_allowed and not is_other)
        if application.storage != "sqlite" or not has_store:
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
