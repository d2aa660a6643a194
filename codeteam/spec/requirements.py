"""The sentences of a description that ask for something."""

import re

from codeteam.spec import Spec
from codeteam.spec.clauses import Clause, unaccented
from codeteam.spec.languages import LANGUAGES

_NO_SENTENCE = re.compile(r"#+ .*|[`~]{3}.*|[\W_]*|[^`/]{0,40}:\W*|\W*\w+(?: \w+)?[!?]|\|[^/]*")
_CONDITIONAL = re.compile(
    r"\b(?:if|when|whenever|unless|otherwise|must|never|except|si|cuando|salvo|debe\w*|nunca|excepto)\b", re.I
)
_STARTS_IT = r"npm (?:start|run \w+)|uvicorn \S+|go (?:run|build)"
_SET_UP_WORDS = frozenset(
    """the and its that with for has are all one two three put keep use using include file files code routes start
    starts started run runs build built listens port only standard library entry point please plain con los las del
    que una dos tres archivo archivos ficheros puerto arranca ejecuta escucha solo biblioteca estandar""".split()  # noqa: SIM905
)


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
    words = re.sub(r"(?i)\b(?:get|post|put|patch|delete|crud|endpoints?|routes?|rutas?)\b|/\S*", "", clause.words)
    return not (re.search(r"[^\W\d]{4}", words) or clause.statuses or "?" in clause.text)


def is_about_set_up(clause: Clause, spec: Spec, is_first: bool) -> bool:
    """Such as the files, the language or the port, and little else. The first sentence says what the whole is."""
    if _CONDITIONAL.search(unaccented(clause.text)) or clause.errors:
        return False
    names = [re.escape(path.rpartition("/")[2]) for path in spec.files] + [str(spec.port)] * bool(spec.port)
    names += [LANGUAGES[spec.language].words] if spec.language else []
    names += [r"(?:py)?tests?|pruebas"] * spec.wants_tests
    rest, count = re.subn(
        rf"(?i)(?:, |\band |\by )*(?<!\w)(?:[\w-]+/)*(?:{'|'.join([*names, _STARTS_IT])})\b,?", " ", clause.text
    )
    if is_first and len(re.findall(r",? (?:and|y) |[,;] ", rest)) < 2:
        return True
    return bool(count) and len(set(re.findall(r"[^\W\d]{3,}", unaccented(rest).lower())) - _SET_UP_WORDS) <= 2


def _is_a_rule(clause: Clause, spec: Spec) -> bool:
    """A refusal of an operation's input, which a scenario does try."""
    assert spec.application
    inputs = [field for operation in spec.application.operations for field in operation.inputs]
    is_read = any(rule.quote == clause.text for field in inputs for rule in field.rules.values())
    source = spec.application.source
    return (is_read and bool(clause.errors)) or bool(source and clause.text == source.missing_quote)
