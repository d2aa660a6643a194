"""Scenarios for a page, in the user's words. They are few, since a broad suite in a browser fails working pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.clauses import Clause
from codeteam.spec.page import PageUse
from codeteam.spec.text import affirms, is_negated, straighten

_MOST_SENTENCES = 4
_NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*")
_GIVES = re.compile(
    r"\b(?:shows?|showing|displays?|gives?|is|are|reads?|becomes?|comes? to|makes?|costs?|see"
    r"|muestran?|mostrar|dan?|salen?|es|son|aparecen?)\b|=|->|→",
    re.I,
)
_A_RULE = (
    r"under|over|above|below|less|more|fewer|between|least|most|up to|times|multipl\w+|menos|más|menor|mayor|entre"
)
_IF = r"if|any other|when|whenever|without|si|cuando|sin"
_EMPTY = r"empty|blank|missing|without|nothing|vac[ií][oa]s?|en blanco|faltan?|sin"
_ADDS = r"appears?|adds?|added|aparecen?|añad\w+|agreg\w+"
_LIST = r"lists?|listed|tables?|rows?|listas?|listado|tablas?|filas?"
_REMOVES = r"delete[sd]?|remove[sd]?|elimina\w*|borra\w*|quita\w*"
_BUTTON = r"buttons?|bot[oó]n(?:es)?|press\w*|click\w*|puls\w+"
_CHECKBOX = r"checkbox(?:es)?|casillas?"
_SHOWS = r"show\w*|display\w*|says?|message|muestr\w+|mostrar|aparece|sale|aviso|mensaje"
_LABEL = re.compile(
    rf'(?i:{_BUTTON}|{_CHECKBOX}) (?:"([^"]{{1,40}})"|([A-ZÁÉÍÓÚ]\w+))'
    r'|(?:"([^"]{1,40})"|(?<= )([A-Z]\w+)) (?i:button|checkbox)'
)
_AGAIN = r"already|same|twice|duplicates?|ya|repetid[oa]s?|duplicad[oa]s?"
_NOT_POSITIVE = r"negative|positive|negativ[oa]s?|positiv[oa]s?"
_UNKNOWN = r"any other|unknown|cualquier otr[oa]|desconocid[oa]"
_OF_THE_BROWSER = r"Enter|Intro|Space|Escape|Esc|Tab|Backspace|Shift|Ctrl|Arrow\w*|Up|Down|Left|Right|Cancel|Aceptar"
_USUAL_CONDITIONS = f"{_UNKNOWN}|{_AGAIN}|{_NOT_POSITIVE}|{_EMPTY}"
_ALPHABETICAL = r"alphabetical\w*|alfab[eé]tic\w+"
_EACH = r"each|every|beside|next to|its|cada|junto|su"
_LASTS = r"localstorage|persist\w*|surviv\w+|(?:still there|sig[ua]\w+)(?: \w+){0,4} (?:reload|refresh|recarg)\w*"
_COUNTS = r"how many|count|number of|cu[aá]nt[oa]s|n[uú]mero de|contador"
_LEFT = r"left|remain\w*|pending|quedan|pendientes"
_BROKEN = ["NaN", "undefined", "[object Object]"]
_OPEN, _RELOAD = Action(open="/"), Action(reload=True)
_ONE, _OTHER = "Alpha", "Omega"  # which tell two entries apart


def sentences_to_read(clauses: Sequence[Clause]) -> list[str]:
    """The empty one stands for the page's main use."""
    unusual = (it.text for it in clauses if _message(it.text) and not affirms(it.text, _USUAL_CONDITIONS))
    return ["", *[*(it.text for it in clauses if not it.names_route and _worked(it.text)), *unusual][:_MOST_SENTENCES]]


def tidied(uses: Sequence[PageUse]) -> list[PageUse]:
    """A tester takes a result for one more field, leaves a value out, and goes on to other buttons."""
    results = {
        _value(worked[1][-1]) for use in uses if (worked := _worked(use.sentence)) and worked[1][-1] not in worked[0]
    }
    read = []
    for use in uses:
        fields = {name: _as_typed(it) or "Sample" * (not use.sentence) for name, it in use.fields.items()}
        fields = dict(takewhile(lambda it: _value(it[1]) not in results, fields.items())) or fields
        read.append(use.model_copy(update={"fields": fields, "buttons": use.buttons[: 3 if use.sentence else 1]}))
    return read


def page_scenarios(main: PageUse, uses: Sequence[PageUse], clauses: Sequence[Clause]) -> Iterator[Scenario]:
    prose = " ".join(it.text for it in clauses)
    for use in uses:
        if _worked(use.sentence):
            yield from _example(use, prose)
    if main.fields and affirms(prose, _LIST):
        yield from _list_scenarios(main, [it.text for it in clauses if not it.names_route], prose)
    for text in (it.text for it in clauses if not _worked(it.text)):
        use = next((it for it in uses if it.sentence == text), PageUse(sentence=text))
        if (message := _message(text)) and (use.fields or main.fields):
            yield _refusal(use, main, message, prose)
    yield from (_option(main, label, text) for label, text in checkboxes(clauses).items() if main.fields)
    if main.buttons:
        quote = next((it.text for it in clauses if main.buttons[0].lower() in it.text.lower()), "")
        yield Scenario(name="the main use", quote=quote, shows="guess", checks=[_OPEN, *_steps(main, lacks=_BROKEN)])


def about_the_server(clauses: Sequence[Clause]) -> list[Clause]:
    """Without what only a page can do, which would pass for a rule of its API."""
    of_a_page, kept, has_routes = rf"{_BUTTON}|{_CHECKBOX}|page|p[aá]gina", list(clauses[:1]), True
    for clause in clauses[1:]:
        is_of_page = not (clause.names_route or clause.statuses) and affirms(clause.text, of_a_page)
        has_routes = clause.names_route or (has_routes and not is_of_page)  # talk of the page ends that of a route
        kept += [clause if has_routes else replace(clause, routes=())] * (not is_of_page)
    return kept


def checkboxes(clauses: Sequence[Clause]) -> dict[str, str]:
    """The labels of those that are there once, each with its sentence."""
    sentences = (it.text for it in clauses if affirms(it.text, _CHECKBOX) and not affirms(it.text, _EACH))
    return {label: text for text in sentences for label in _labels(text)[:1]}


def is_in_the_markup(words: str, sentence: str) -> bool:
    """Unlike a message, or a button that a script makes for each entry."""
    return words in _labels(sentence) and not affirms(sentence, _EACH)


def promised_words(clauses: Sequence[Clause]) -> dict[str, str]:
    """The labels and messages that the page must have somewhere, each with its sentence."""
    found = {word: it.text for it in clauses for word in [*_labels(it.text), _message(it.text)] if word}
    # A number or a word in capitals stands for a value, and keys and dialogs are the browser's own.
    plain = (it for it in found if re.fullmatch(r"[^\W\d][^\d<>{}'&]*", it) and not re.search(r"\b[A-Z]+\b(?<!^.)", it))
    return {word: found[word] for word in plain if not re.fullmatch(_OF_THE_BROWSER, word)}


def _worked(sentence: str) -> tuple[list[str], list[str]] | None:
    """The numbers before and after the verb of an example, such as "100 and 15 give 115"."""
    if affirms(sentence, _A_RULE):
        return None
    for verb in reversed(list(_GIVES.finditer(sentence))):
        given, shown = _NUMBER.findall(sentence[: verb.start()]), _NUMBER.findall(sentence[verb.end() :])
        if given and shown:
            return given, shown
    return None


def _message(sentence: str) -> str | None:
    """One that the page shows on some condition."""
    quoted = re.search(rf'\b(?:{_SHOWS})\b[^"]{{0,30}}"([^"]{{2,80}})"', straighten(sentence), re.I)
    is_shown = quoted and not is_negated(straighten(sentence), quoted.start())
    return quoted[1].rstrip(".") if quoted and is_shown and affirms(sentence, _IF) else None


def _labels(sentence: str) -> list[str]:
    """Of buttons and checkboxes."""
    return ["".join(groups) for groups in _LABEL.findall(straighten(sentence))]


def _example(use: PageUse, prose: str) -> Iterator[Scenario]:
    given, shown = _worked(use.sentence) or ([], [])
    typed = [_value(it) for it in use.fields.values()]
    if not (expected := [it for it in shown if _value(it) not in typed or (it == shown[-1] and len(shown) == 1)]):
        return
    stated = {*map(_value, given + shown), *re.findall(r"\w+", use.sentence.lower())}
    is_faithful = {*map(_value, given)} <= {*typed} and all(
        it in stated or it in use.sentence.lower() for it in typed if it
    )
    if not use.fields:
        return
    # A number of the sentence that was not typed may be a result, or a mere remark.
    yield Scenario(
        name=f"the example with {given[0]}",
        quote=use.sentence,
        shows="result" if is_faithful and _are_named(use.buttons, prose) else "guess",
        checks=[_OPEN, *_steps(use, see=expected, lacks=_BROKEN)],
    )


def _refusal(use: PageUse, main: PageUse, message: str, prose: str) -> Scenario:
    """A program knows how to bring about the usual conditions. For any other, the tester's values are a guess."""
    sentence, before, is_sure = use.sentence, [], len(main.fields) == 1
    numbers = [name for name, it in main.fields.items() if _NUMBER.fullmatch(it)]
    if main.fields and affirms(sentence, _AGAIN):
        use, before, is_sure = main, _steps(main), affirms(sentence, "already|duplicates?|ya|duplicad[oa]s?")
    elif numbers and affirms(sentence, _NOT_POSITIVE):
        use, is_sure = main.model_copy(update={"fields": main.fields | dict.fromkeys(numbers, "-1")}), False
    elif len(main.fields) == 1 and affirms(sentence, _UNKNOWN):
        use = main.model_copy(update={"fields": dict.fromkeys(main.fields, "Zq9x")})
    elif main.fields and affirms(sentence, _EMPTY):
        use = main.model_copy(update={"fields": dict.fromkeys(main.fields, "")})
    else:
        use, is_sure = PageUse(fields=main.fields | use.fields, buttons=use.buttons or main.buttons), False
    shows: Any = "refusal" if is_sure and _are_named(use.buttons, prose) else "guess"
    return Scenario(name=message, quote=sentence, shows=shows, checks=[_OPEN, *before, *_steps(use, see=[message])])


def _option(main: PageUse, label: str, sentence: str) -> Scenario:
    """A checkbox of a form should make some difference."""
    again = [Action(press=label), *(Action(press=name) for name in main.buttons)]
    steps = [*_steps(main, keep={"without": ""}), *again[:-1], again[-1].model_copy(update={"unlike": "without"})]
    return Scenario(name=label, quote=sentence, shows="guess", checks=[_OPEN, *steps])


def _list_scenarios(main: PageUse, sentences: list[str], prose: str) -> Iterator[Scenario]:
    def sentence(*patterns: str) -> str:
        return next((it for it in sentences if all(affirms(it, pattern) for pattern in patterns)), "")

    chosen = rf"(?:choose|pick|select|elijo|selecciono)s?(?: \w+)? (?:{'|'.join(map(re.escape, main.fields))})"
    typed = [
        name
        for name in main.fields
        if not any(it.endswith(name.lower()) for it in re.findall(chosen, prose.lower(), re.I))
    ]
    key = next((name for name in typed if re.fullmatch(r"[^\W\d][\w ,'-]*", main.fields[name])), None)
    # The sentence must be about this very form, or a search box would be expected to add to the list.
    form = "|".join(map(re.escape, [*main.buttons[:1], *main.fields]))
    if not key or not (adding := sentence(_ADDS, _LIST, form) or sentence("appears|aparece", form)):
        return

    def add(word: str, **expected: Any) -> list[Action]:
        fields = main.fields | {key: f"{main.fields[key][:12].strip()} {word}"}
        return _steps(PageUse(fields=fields, buttons=main.buttons[:1] or ["Enter"]), **expected)

    def scenario(name: str, quote: str, *steps: Action, is_sure: bool = True) -> Scenario:
        both = [*add(_OTHER, see=[_OTHER]), *add(_ONE, see=[_ONE, _OTHER], lacks=_BROKEN)]
        is_sure &= _are_named(main.buttons[:1], prose)
        return Scenario(name=name, quote=quote, shows="result" if is_sure else "guess", checks=[_OPEN, *both, *steps])

    yield scenario("entries are listed", adding)
    lasting = sentence(_LASTS)
    for text in sentences:
        labels = [it for it in _labels(text) if affirms(it, _REMOVES)] or _labels(text)
        if len(labels) == 1 and affirms(text, _REMOVES) and affirms(text, _EACH):
            gone = {"see": [_OTHER], "lacks": [_ONE]}
            steps = [Action(press=labels[0], beside=_ONE).model_copy(update=gone)]
            yield scenario("an entry is removed", text, *steps, *[_RELOAD.model_copy(update=gone)] * bool(lasting))
            break
    if sorting := sentence(_ALPHABETICAL):
        steps = [Action(fill=key, in_order=[_ONE, _OTHER])]
        yield scenario("entries are sorted", sorting, *steps, is_sure=affirms(sorting, re.escape(key)))
    if lasting:
        yield scenario("entries last", lasting, Action(reload=True, see=[_ONE, _OTHER]))
    if (counting := sentence(_COUNTS, _LEFT)) and sentence(_CHECKBOX, _EACH):
        tick = Action(press="checkbox", beside=_ONE, see=["1"])
        yield scenario("what is left is counted", counting, tick, tick.model_copy(update={"see": ["2"]}))


def _steps(use: PageUse, **expected: Any) -> list[Action]:
    steps = [Action(fill=name, text=text) for name, text in use.fields.items()]
    steps += [Action(press=name) for name in use.buttons]
    return [*steps[:-1], (steps or [_RELOAD])[-1].model_copy(update=expected)]


def _are_named(buttons: Sequence[str], prose: str) -> bool:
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


def _value(text: str) -> str:
    return f"{float(text.replace(',', '.')):g}" if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) else text.lower()
