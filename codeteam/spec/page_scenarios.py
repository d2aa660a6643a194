"""Scenarios for a page, in the user's words. They are few, since a broad suite in a browser fails working pages."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.clauses import Clause
from codeteam.spec.page import PageUse
from codeteam.spec.text import affirms, straighten

_MOST_SENTENCES = 4
_NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*")
_QUOTED = re.compile(r'"([^"]{2,80})"')
_GIVES = re.compile(
    r"\b(?:shows?|showing|displays?|gives?|is|are|reads?|becomes?|comes? to|makes?|costs?|see"
    r"|muestran?|mostrar|dan?|salen?|es|son|aparecen?)\b|=|->|→",
    re.I,
)
_A_RULE = (
    r"under|over|above|below|less|more|fewer|between|least|most|up to|times|multipl\w+|menos|más|menor|mayor|entre"
)
_IF = r"if|when|whenever|without|si|cuando|sin"
_EMPTY = r"empty|blank|missing|without|nothing|vac[ií][oa]s?|en blanco|faltan?|sin"
_ADDS = r"appears?|adds?|added|aparecen?|añad\w+|agreg\w+"
_LIST = r"lists?|listed|tables?|rows?|listas?|listado|tablas?|filas?"
_REMOVES = re.compile(r'(?<=[\s"])(?:Delete|Remove|Eliminar|Borrar|Quitar)\b(?! (?:all|done|completed|tod[oa]s?)\b)')
_EACH = r"each|every|beside|next to|its|cada|junto|su"
_LASTS = r"localstorage|reload\w*|refresh\w*|persist\w*|recarg\w+"
_COUNTS = r"how many|count|number of|cu[aá]nt[oa]s|n[uú]mero de|contador"
_LEFT = r"left|remain\w*|pending|quedan|pendientes"
_BROKEN = ["NaN", "undefined", "[object Object]"]
_OPEN, _RELOAD = Action(open="/"), Action(reload=True)
_ONE, _OTHER = "Alpha", "Omega"  # which tell two entries apart


def sentences_to_read(clauses: Sequence[Clause]) -> list[str]:
    """The empty one stands for the page's main use."""
    return ["", *[it.text for it in clauses if not it.names_route and (_worked(it.text) or _message(it.text))]][
        : _MOST_SENTENCES + 1
    ]


def page_scenarios(uses: Sequence[PageUse], clauses: Sequence[Clause]) -> Iterator[Scenario]:
    prose = " ".join(it.text for it in clauses)
    main = next((it for it in uses if not it.sentence), PageUse())
    for use in uses:
        if _worked(use.sentence):
            yield from _example(use, prose)
    if main.fields and affirms(prose, _LIST):
        yield from _list_scenarios(main, [it.text for it in clauses if not it.names_route], prose)
    for use in uses:
        if not _worked(use.sentence) and (message := _message(use.sentence)):
            yield _refusal(use, main, message, prose)
    if main.fields or main.buttons:
        yield Scenario(name="the main use", shows="guess", checks=[_OPEN, *_steps(main, lacks=_BROKEN)])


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
    verb = next(
        (it for it in _GIVES.finditer(sentence) if re.match("show|displ|muestr|mostr|aparec", it[0], re.I)), None
    )
    quoted = _QUOTED.search(straighten(sentence[verb.end() :])) if verb else None
    return quoted[1].rstrip(".") if quoted and affirms(sentence, _IF) else None


def _example(use: PageUse, prose: str) -> Iterator[Scenario]:
    given, shown = _worked(use.sentence) or ([], [])
    use = use.model_copy(update={"fields": {name: _as_typed(it) for name, it in use.fields.items()}})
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
    """Only emptiness is a condition that cannot be misread."""
    use = PageUse(sentence=use.sentence, fields=main.fields | use.fields, buttons=use.buttons or main.buttons)
    is_about_emptiness = affirms(use.sentence, _EMPTY) and bool(use.fields)
    if is_about_emptiness:
        use.fields = dict.fromkeys(main.fields or use.fields, "")
    is_sure = is_about_emptiness and len(use.fields) == 1 and _are_named(use.buttons, prose)
    steps = [_OPEN, *_steps(use, see=[message])]
    return Scenario(name=message, quote=use.sentence, shows="refusal" if is_sure else "guess", checks=steps)


def _list_scenarios(main: PageUse, sentences: list[str], prose: str) -> Iterator[Scenario]:
    def sentence(*patterns: str) -> str:
        return next((it for it in sentences if all(affirms(it, pattern) for pattern in patterns)), "")

    key = next((name for name, it in main.fields.items() if re.fullmatch(r"[^\W\d][\w ,'-]*", it)), None)
    if not key or not (adding := sentence(_ADDS, _LIST) or sentence(_ADDS)):
        return

    def add(word: str, **expected: Any) -> list[Action]:
        fields = main.fields | {key: f"{main.fields[key][:12].strip()} {word}"}
        return _steps(PageUse(fields=fields, buttons=main.buttons[:1] or ["Enter"]), **expected)

    def scenario(name: str, quote: str, *steps: Action, is_sure: bool = True) -> Scenario:
        both = [*add(_ONE, see=[_ONE]), *add(_OTHER, see=[_ONE, _OTHER], lacks=_BROKEN)]
        is_sure &= _are_named(main.buttons[:1], prose)
        return Scenario(name=name, quote=quote, shows="result" if is_sure else "guess", checks=[_OPEN, *both, *steps])

    yield scenario("entries are listed", adding)
    lasting = sentence(_LASTS)
    for text in sentences:
        if (label := _REMOVES.search(straighten(text))) and affirms(text, _EACH):
            gone = {"see": [_OTHER], "lacks": [_ONE]}
            steps = [Action(press=label[0], beside=_ONE).model_copy(update=gone)]
            yield scenario("an entry is removed", text, *steps, *[_RELOAD.model_copy(update=gone)] * bool(lasting))
            break
    if lasting:
        yield scenario("entries last", lasting, Action(reload=True, see=[_ONE, _OTHER]))
    if (counting := sentence(_COUNTS, _LEFT)) and sentence("checkbox|casilla"):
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
    numbers = _NUMBER.findall(value)
    return numbers[0] if len(numbers) == 1 and len(value) < len(numbers[0]) + 9 else value


def _value(text: str) -> str:
    return f"{float(text.replace(',', '.')):g}" if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) else text.lower()
