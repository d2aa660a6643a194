"""A step at which the code and the tester disagree, put so that a third reader can choose between their answers."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from codeteam.check.answers import as_json, fits, is_same_output, is_seen, objects_in, parsed
from codeteam.check.runner import Exchange, brief
from codeteam.report import Dispute
from codeteam.scenario import Action, Ruling, Scenario

_MOST_BEFORE = 30


def summary_of(exchange: Exchange) -> str:
    """What was sent and what came back, on one line."""
    code = exchange.response.status if exchange.response else ""
    if exchange.outcome and exchange.outcome.exit_code:
        code = f"exit code {exchange.outcome.exit_code}"
    text = ", ".join(exchange.action.see) if exchange.view and not exchange.fault else exchange.text
    answer = _short(brief(f"{code} {text}"), 160)
    return _short(exchange.sent, 400) + f" -> {answer}" * bool(answer)


def dispute_over(
    scenario: Scenario,
    step: int,
    exchange: Exchange,
    history: Sequence[Exchange],
    clean: Callable[[str], str],
    ruling: Ruling | None,
) -> Dispute:
    expected, given, expectations = _two_answers(exchange)
    return Dispute(
        scenario=scenario.name,
        step=step,
        quote=scenario.quote,
        before=[clean(summary_of(it)) for it in history if not it.is_blocked][-_MOST_BEFORE:],
        sent=clean(_short(exchange.sent, 1000)),
        expected=_short(expected, 600),
        given=clean(_short(given, 600)),
        as_given=scenario.checks[step].expecting(**expectations),
        exchange=clean(summary_of(exchange)),
        ruling=ruling,
    )


def is_stated_in(sentence: str, exchange: Exchange) -> bool:
    """Whether the answer that was missed is written in the user's own sentence, and is not the tester's reckoning."""
    action, response = exchange.action, exchange.response
    if response and response.status not in action.statuses:
        # A refusal may be of something in the tester's request that the sentence does not speak of.
        return response.status < 400 and any(is_seen(str(status), sentence) for status in action.statuses)
    wanted = [*action.see, *action.contains, *([action.output] if action.output else [])]
    missed = [it for it in wanted if not is_seen(it, exchange.text) or exchange.was_there]
    return any(len(it) > 2 and is_seen(it, sentence) for it in missed)


def _two_answers(exchange: Exchange) -> tuple[str, str, dict[str, Any]]:
    """The tester's and the code's, in the first respect in which they differ, and the keys that expect the code's."""
    action, response, outcome, text = exchange.action, exchange.response, exchange.outcome, exchange.text.strip()
    if response and response.status not in action.statuses:
        wanted = " or ".join(map(str, action.statuses))
        return f"status {wanted}", f"status {response.status}", {"status": response.status}
    if ending := exchange.ending:
        return "it keeps running", f"exit code {ending.exit_code} ({_short(ending.output[-200:], 200)})", {}
    if outcome and not action.allows_exit_code(outcome.exit_code):
        wanted = _ending(action.exit_code, action.output or " ".join(action.contains))
        return wanted, _ending(outcome.exit_code, outcome.output[-200:]), {"exit_code": outcome.exit_code}
    same: dict[str, Any] = {key: action.given[key] for key in ("status", "exit_code") if key in action.given}
    if exchange.response:
        same.setdefault("status", 200)
    elif outcome:
        same.setdefault("exit_code", 0)
    value, wanted_json = parsed(text), action.json_ if action.json_ is not None else next(iter(action.holds), None)
    if wanted_json is not None and value is not None and not _holds(value, action):
        part = _part_like(wanted_json, value)
        key = {"holds": [part]} if action.holds and isinstance(part, dict) else {"json": part}
        return as_json(wanted_json), as_json(part), same | key
    if action.output is not None and not is_same_output(text, action.output):
        wanted, given = (repr(it) if it else "no output" for it in (action.output, text))
        return wanted, given, same | {"output": text}
    if exchange.view and exchange.view.obstacle:
        return "that can be done", exchange.view.obstacle, {}
    shown = exchange.logged if action.logs else (exchange.news if exchange.was_there else "") or text
    if response and action.answer_headers:
        shown = " ".join(f"{name}: {response.headers.get(name.lower(), '(absent)')}" for name in action.answer_headers)
    parts = [*action.see, *action.contains, *action.in_order, *action.answer_headers.values(), *action.logs]
    parts = parts or list(action.keep.values())
    said = [f"shows {', then '.join(map(repr, parts))}"] * bool(parts)
    said += [f"does not show {' or '.join(map(repr, action.lacks))}"] * bool(action.lacks)
    return f"it {' and '.join(said)}" if said else str(exchange.fault), f"it shows {shown!r}", same


def _ending(exit_code: int | str | None, output: str) -> str:
    """Given two bare numbers, a small model loses track of which one is the success."""
    ending = "it succeeds" if exit_code == 0 else f"it fails with exit code {exit_code}"
    return f"{ending}, and prints {_short(output, 200)!r}" if output.strip() else ending


def _holds(value: Any, action: Action) -> bool:
    is_equal = action.json_ is None or fits(value, action.json_)
    return is_equal and all(any(fits(it, wanted) for it in objects_in(value)) for wanted in action.holds)


def _part_like(wanted: Any, value: Any) -> Any:
    """The answer with only the fields that the tester speaks of, since further ones would give it away."""
    if isinstance(wanted, list) and isinstance(value, list) and wanted:
        return [_part_like(wanted[min(place, len(wanted) - 1)], it) for place, it in enumerate(value)]
    if isinstance(wanted, dict) and isinstance(value, dict) and wanted.keys() <= value.keys():
        return {key: _part_like(it, value[key]) for key, it in wanted.items()}
    return value


def _short(text: str, most: int) -> str:
    line = re.sub(r"\s*\n\s*", " ", text).strip()  # a run of spaces may be the very thing in dispute
    return line if len(line) <= most else f"{line[:most]}..."
