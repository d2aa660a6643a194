"""The sentences of a description that ask for something."""

import re

from codeteam.spec import Spec
from codeteam.spec.clauses import Clause, unaccented
from codeteam.spec.languages import LANGUAGES
from codeteam.spec.text import affirms

_NO_SENTENCE = re.compile(r"#+ .*|[`~]{3}.*|[\W_]*|[^`/]{0,40}:\W*|\W*\w+(?: \w+)?[!?]|\|[^/]*")
_CONDITIONAL = re.compile(
    r"\b(?:if|when|whenever|unless|otherwise|must|never|except|si|cuando|salvo|debe\w*|nunca|excepto)\b", re.I
)
_STARTS_IT = re.compile(r"\b(?:npm (?:start|run)|uvicorn|go (?:run|build))\b")


def requirements(spec: Spec) -> list[Clause]:
    """Without headings, labels and greetings."""
    asking = (clause for clause in spec.clauses if not _NO_SENTENCE.fullmatch(clause.text))
    return list({clause.text: clause for clause in asking}.values())


def open_sentences(spec: Spec) -> dict[str, str]:
    """Those that a passing scenario does not settle, each with the reason."""
    if not (application := spec.application):
        return {}
    unknown = [
        " ".join(it.unread) or it.quote
        for it in application.operations
        if it.needs_unit and not (it.kind == "command" and application.is_foreign)
    ]
    return {
        clause.text: "A second reading took it another way."
        if clause.text in application.disputed
        else "No scenario knows the right answer."
        for clause in spec.clauses
        if clause.text in application.disputed
        or (any(clause.text in it for it in unknown) and not _is_a_rule(clause, spec))
    }


def is_only_routes(clause: Clause) -> bool:
    return len(re.findall(r"[^\W\d]{4,}", re.sub(r"\b[A-Z]+\b|/\S*", "", clause.words))) <= 1 and not clause.statuses


def is_about_set_up(clause: Clause, spec: Spec, is_first: bool) -> bool:
    """Such as the files, the language or the port. The first sentence says what the whole is."""
    if _CONDITIONAL.search(unaccented(clause.text)) or clause.errors:
        return False
    names = [*(path.rpartition("/")[2] for path in spec.files), *([str(spec.port)] if spec.port else [])]
    language = spec.language and affirms(clause.text, LANGUAGES[spec.language].words) and len(clause.text.split()) < 12
    tests = spec.wants_tests and re.search(r"test|prueba", clause.text, re.I)
    return bool(
        is_first or any(name in clause.text for name in names) or language or tests or _STARTS_IT.search(clause.text)
    )


def _is_a_rule(clause: Clause, spec: Spec) -> bool:
    """A refusal of an operation's input, which a scenario does try."""
    assert spec.application
    inputs = [field for operation in spec.application.operations for field in operation.inputs]
    is_read = any(rule.quote == clause.text for field in inputs for rule in field.rules.values())
    source = spec.application.source
    return (is_read and bool(clause.errors)) or bool(source and clause.text == source.missing_quote)
