"""What a description says of a page: its labels, its messages and its worked examples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from codeteam.spec.clauses import Clause
from codeteam.spec.page import PageUse
from codeteam.spec.text import affirms, is_negated, straighten

_MOST_SENTENCES = 4
NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*")
_GIVES = re.compile(
    r"\b(?:shows?|showing|displays?|gives?|is|are|reads?|becomes?|comes? to|makes?|costs?|see"
    r"|muestran?|mostrar|dan?|salen?|es|son|aparecen?)\b|=|->|→",
    re.I,
)
_A_RULE = (
    r"under|over|above|below|less|more|fewer|between|least|most|up to|times|multipl\w+|menos|más|menor|mayor|entre"
)
_IF = r"if|any other|when|whenever|without|si|cuando|sin"
EMPTY = r"empty|blank|missing|without|nothing|vac[ií][oa]s?|en blanco|faltan?|sin"
_BUTTON = r"buttons?|bot[oó]n(?:es)?|press\w*|click\w*|puls\w+"
CHECKBOX = r"checkbox(?:es)?|casillas?"
_SHOWS = r"show\w*|display\w*|says?|message|muestr\w+|mostrar|aparece|sale|aviso|mensaje"
_LABEL = re.compile(
    rf'(?i:{_BUTTON}|{CHECKBOX}) (?:"([^"]{{1,40}})"|([A-ZÁÉÍÓÚ]\w+))'
    r'|(?:"([^"]{1,40})"|(?<= )([A-Z]\w+)) (?i:button|checkbox)'
)
_FIELD = re.compile(r'"([^"]{1,40})" (?:field|input)\b|\b(?:field|campo) "([^"]{1,40})"')
AGAIN = r"already|same|twice|duplicates?|ya|repetid[oa]s?|duplicad[oa]s?"
NOT_POSITIVE = r"negative|positive|negativ[oa]s?|positiv[oa]s?"
UNKNOWN = r"any other|unknown|cualquier otr[oa]|desconocid[oa]"
_OF_THE_BROWSER = r"Enter|Intro|Space|Escape|Esc|Tab|Backspace|Shift|Ctrl|Arrow\w*|Up|Down|Left|Right|Cancel|Aceptar"
_USUAL_CONDITIONS = f"{UNKNOWN}|{AGAIN}|{NOT_POSITIVE}|{EMPTY}"
EACH = r"each|every|beside|next to|its|cada|junto|su"


def sentences_to_read(clauses: Sequence[Clause]) -> list[str]:
    """The empty one stands for the page's main use."""
    unusual = (it.text for it in clauses if message_of(it.text) and not affirms(it.text, _USUAL_CONDITIONS))
    return [
        "",
        *[*(it.text for it in clauses if not it.names_route and worked_example(it.text)), *unusual][:_MOST_SENTENCES],
    ]


def tidied(uses: Sequence[PageUse], clauses: Sequence[Clause]) -> list[PageUse]:
    """A tester takes a result or a button for one more field, leaves a value out, and goes on to other buttons."""
    results = {
        comparable(worked[1][-1])
        for use in uses
        if (worked := worked_example(use.sentence)) and worked[1][-1] not in worked[0]
    }
    read = []
    for use in (it if it.sentence else _without_controls(_with_named_fields(it, clauses), clauses) for it in uses):
        fields = {name: _as_typed(it) or "Sample" * (not use.sentence) for name, it in use.fields.items()}
        fields = dict(takewhile(lambda it: comparable(it[1]) not in results, fields.items())) or fields
        read.append(use.model_copy(update={"fields": fields, "buttons": use.buttons[: 3 if use.sentence else 1]}))
    return read


def _without_controls(use: PageUse, clauses: Sequence[Clause]) -> PageUse:
    """A tester may list all that is on the page as fields, some with their own name for a value."""
    fields = {"".join(groups).lower() for it in clauses for groups in _FIELD.findall(straighten(it.text))}
    labels = {label.lower(): label for it in clauses for label in labels_of(it.text) if label.lower() not in fields}
    typed = {
        name: it for name, it in use.fields.items() if not (name.lower() in labels or re.fullmatch(_BUTTON, name, re.I))
    }
    typed = {name: it for name, it in typed.items() if it.lower() != name.lower()} or typed
    pressed = [
        labels[name.lower()] for name in use.fields if name.lower() in labels and name not in checkboxes(clauses)
    ]
    return use.model_copy(update={"fields": typed, "buttons": use.buttons or pressed})


def _with_named_fields(use: PageUse, clauses: Sequence[Clause]) -> PageUse:
    """A reading that has none of the fields which the description names outright is of something else."""
    named = {"".join(groups): it.text for it in clauses for groups in _FIELD.findall(straighten(it.text))}
    if not named or any(name.lower() in label.lower() for name in use.fields for label in named):
        return use
    buttons = [label for text in named.values() for label in labels_of(text) if label not in named]
    return use.model_copy(update={"fields": dict.fromkeys(named, ""), "buttons": buttons or use.buttons})


def about_the_server(clauses: Sequence[Clause]) -> list[Clause]:
    """Without what only a page can do, which would pass for a rule of its API."""
    of_a_page, kept, has_routes = rf"{_BUTTON}|{CHECKBOX}|page|p[aá]gina", list(clauses[:1]), True
    for clause in clauses[1:]:
        is_of_page = not (clause.names_route or clause.statuses) and affirms(clause.text, of_a_page)
        has_routes = clause.names_route or (has_routes and not is_of_page)  # talk of the page ends that of a route
        kept += [clause if has_routes else replace(clause, routes=())] * (not is_of_page)
    return kept


def checkboxes(clauses: Sequence[Clause]) -> dict[str, str]:
    """The labels of those that are there once, each with its sentence."""
    sentences = (it.text for it in clauses if affirms(it.text, CHECKBOX) and not affirms(it.text, EACH))
    return {label: text for text in sentences for label in labels_of(text)[:1]}


def is_in_the_markup(words: str, sentence: str) -> bool:
    """Unlike a message, or a button that a script makes for each entry."""
    return words in labels_of(sentence) and not affirms(sentence, EACH)


def promised_words(clauses: Sequence[Clause]) -> dict[str, str]:
    """The labels and messages that the page must have somewhere, each with its sentence."""
    found = {word: it.text for it in clauses for word in [*labels_of(it.text), message_of(it.text)] if word}
    # A number or a word in capitals stands for a value, and keys and dialogs are the browser's own.
    plain = (it for it in found if re.fullmatch(r"[^\W\d][^\d<>{}'&]*", it) and not re.search(r"\b[A-Z]+\b(?<!^.)", it))
    return {word: found[word] for word in plain if not re.fullmatch(_OF_THE_BROWSER, word)}


def worked_example(sentence: str) -> tuple[list[str], list[str]] | None:
    """The numbers before and after the verb of an example, such as "100 and 15 give 115"."""
    if affirms(sentence, _A_RULE):
        return None
    for verb in reversed(list(_GIVES.finditer(sentence))):
        given, shown = NUMBER.findall(sentence[: verb.start()]), NUMBER.findall(sentence[verb.end() :])
        if given and shown:
            return given, shown
    return None


def message_of(sentence: str) -> str | None:
    """One that the page shows on some condition."""
    quoted = re.search(rf'\b(?:{_SHOWS})\b[^"]{{0,30}}"([^"]{{2,80}})"', straighten(sentence), re.I)
    is_shown = quoted and not is_negated(straighten(sentence), quoted.start())
    return quoted[1].rstrip(".") if quoted and is_shown and affirms(sentence, _IF) else None


def labels_of(sentence: str) -> list[str]:
    """Of buttons and checkboxes."""
    return ["".join(groups) for groups in _LABEL.findall(straighten(sentence))]


def are_named(buttons: Sequence[str], prose: str) -> bool:
    """As a label is: in quotes, or with a capital in mid-sentence."""
    text = straighten(prose)
    return all(
        f'"{name}"' in text or (not name[0].islower() and re.search(rf"[\w,] {re.escape(name)}(?!\w)", text))
        for name in buttons
    )


def _as_typed(value: str) -> str:
    """A number without its unit."""
    amount = re.fullmatch(r"[$€£]?(-?\d+(?:\.\d+)?) ?(?:[%$€£°]|[^\W\d]{1,7}[²2]?)?", value)
    return amount[1] if amount else value


def comparable(text: str) -> str:
    return f"{float(text.replace(',', '.')):g}" if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) else text.lower()
