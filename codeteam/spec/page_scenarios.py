"""Scenarios for a page, in the user's words. They are few, since a broad suite in a browser fails working pages."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.clauses import Clause
from codeteam.spec.page import PageUse
from codeteam.spec.page_list import PageList, find_list
from codeteam.spec.page_words import (
    AGAIN,
    EMPTY,
    NOT_POSITIVE,
    NUMBER,
    UNKNOWN,
    are_named,
    checkboxes,
    comparable,
    message_of,
    worked_example,
)
from codeteam.spec.text import affirms

_BROKEN = ["NaN", "undefined", "[object Object]"]
_OPEN, _RELOAD = Action(open="/"), Action(reload=True)
_ONE, _OTHER = "Alpha", "Omega"  # which tell two entries apart


def page_scenarios(main: PageUse, uses: Sequence[PageUse], clauses: Sequence[Clause]) -> Iterator[Scenario]:
    prose = " ".join(it.text for it in clauses)
    for use in uses:
        if worked_example(use.sentence):
            yield from _example(use, prose)
    if listed := find_list(main, clauses):
        yield from _list_scenarios(main, listed, prose)
    for text in (it.text for it in clauses if not worked_example(it.text)):
        use = next((it for it in uses if it.sentence == text), PageUse(sentence=text))
        if (message := message_of(text)) and (use.fields or main.fields):
            yield _refusal(use, main, message, prose)
    yield from (_option(main, label, text) for label, text in checkboxes(clauses).items() if main.fields)
    if main.buttons:
        quote = next((it.text for it in clauses if main.buttons[0].lower() in it.text.lower()), "")
        yield Scenario(name="the main use", quote=quote, shows="guess", checks=[_OPEN, *_steps(main, lacks=_BROKEN)])


def _example(use: PageUse, prose: str) -> Iterator[Scenario]:
    given, shown = worked_example(use.sentence) or ([], [])
    typed = [comparable(it) for it in use.fields.values()]
    if not (expected := [it for it in shown if comparable(it) not in typed or (it == shown[-1] and len(shown) == 1)]):
        return
    stated = {*map(comparable, given + shown), *re.findall(r"\w+", use.sentence.lower())}
    is_faithful = {*map(comparable, given)} <= {*typed} and all(
        it in stated or it in use.sentence.lower() for it in typed if it
    )
    if not use.fields:
        return
    # A number of the sentence that was not typed may be a result, or a mere remark.
    yield Scenario(
        name=f"the example with {given[0]}",
        quote=use.sentence,
        shows="result" if is_faithful and are_named(use.buttons, prose) else "guess",
        checks=[_OPEN, *_steps(use, see=expected, lacks=_BROKEN)],
    )


def _refusal(use: PageUse, main: PageUse, message: str, prose: str) -> Scenario:
    """A program knows how to bring about the usual conditions. For any other, the tester's values are a guess."""
    sentence, before, is_sure = use.sentence, [], len(main.fields) == 1
    numbers = [name for name, it in main.fields.items() if NUMBER.fullmatch(it)]
    if main.fields and affirms(sentence, AGAIN):
        use, before, is_sure = main, _steps(main), affirms(sentence, "already|duplicates?|ya|duplicad[oa]s?")
    elif numbers and affirms(sentence, NOT_POSITIVE):
        use, is_sure = main.model_copy(update={"fields": main.fields | dict.fromkeys(numbers, "-1")}), False
    elif len(main.fields) == 1 and affirms(sentence, UNKNOWN):
        use = main.model_copy(update={"fields": dict.fromkeys(main.fields, "Zq9x")})
    elif main.fields and affirms(sentence, EMPTY):
        use = main.model_copy(update={"fields": dict.fromkeys(main.fields, "")})
    else:
        use, is_sure = PageUse(fields=main.fields | use.fields, buttons=use.buttons or main.buttons), False
    shows: Any = "refusal" if is_sure and are_named(use.buttons, prose) else "guess"
    return Scenario(name=message, quote=sentence, shows=shows, checks=[_OPEN, *before, *_steps(use, see=[message])])


def _option(main: PageUse, label: str, sentence: str) -> Scenario:
    """A checkbox of a form should make some difference."""
    again = [Action(press=label), *(Action(press=name) for name in main.buttons)]
    steps = [*_steps(main, keep={"without": ""}), *again[:-1], again[-1].model_copy(update={"unlike": "without"})]
    return Scenario(name=label, quote=sentence, shows="guess", checks=[_OPEN, *steps])


def _list_scenarios(main: PageUse, listed: PageList, prose: str) -> Iterator[Scenario]:
    key = listed.key

    def add(word: str, **expected: Any) -> list[Action]:
        fields = main.fields | {key: f"{main.fields[key][:12].strip()} {word}"}
        return _steps(PageUse(fields=fields, buttons=main.buttons[:1] or ["Enter"]), **expected)

    def scenario(name: str, quote: str, *steps: Action, is_sure: bool = True) -> Scenario:
        both = [*add(_OTHER, see=[_OTHER]), *add(_ONE, see=[_ONE, _OTHER], lacks=_BROKEN)]
        is_sure &= are_named(main.buttons[:1] or ["Enter"], prose)
        return Scenario(name=name, quote=quote, shows="result" if is_sure else "guess", checks=[_OPEN, *both, *steps])

    yield scenario("entries are listed", listed.adding)
    if label := listed.remover:
        gone = {"see": [_OTHER], "lacks": [_ONE]}
        steps = [Action(press=label, beside=_ONE), *[_RELOAD] * bool(listed.lasting)]
        yield scenario("an entry is removed", listed.buttons[label], *(it.model_copy(update=gone) for it in steps))
    # One that opens a dialog, or only changes a row's look, would change no text.
    for label in (it for it, text in listed.buttons.items() if it != listed.remover and NUMBER.search(text)):
        before, press = Action(fill=key, keep={"before": ""}), Action(press=label, beside=_ONE, unlike="before")
        yield scenario(f"{label} does something", listed.buttons[label], before, press, is_sure=False)
    if listed.is_alphabetical:
        steps = [Action(fill=key, in_order=[_ONE, _OTHER])]
        yield scenario("entries are sorted", listed.ordering, *steps, is_sure=affirms(listed.ordering, re.escape(key)))
    if listed.lasting:
        yield scenario("entries last", listed.lasting, Action(reload=True, see=[_ONE, _OTHER]))
    if counting := listed.counting_what_is_left:
        tick = Action(press="checkbox", beside=_ONE, see=["1"])
        yield scenario("what is left is counted", counting, tick, tick.model_copy(update={"see": ["2"]}))


def _steps(use: PageUse, **expected: Any) -> list[Action]:
    steps = [Action(fill=name, text=text) for name, text in use.fields.items()]
    steps += [Action(press=name) for name in use.buttons]
    return [*steps[:-1], (steps or [_RELOAD])[-1].model_copy(update=expected)]
