"""Scenarios for who may use an API: signing up, logging in, no token, a wrong one, and a second user."""

import re
from collections.abc import Iterator
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.access import PASSWORD
from codeteam.spec.application import Access, Application, Operation, Record
from codeteam.spec.clauses import Clause, unaccented
from codeteam.spec.requests import INVALID, Requests
from codeteam.spec.values import both_sides

_ENDS = re.compile(r"invalid|revo[kc]|no longer|stops?\b|expir|deja de|ya no|caduca", re.I)
_REFUSED = [400, 401, 403, 404, 409, 422]


def access_scenarios(application: Application, used: list[tuple[str, Any]]) -> Iterator[Scenario]:
    if not (access := application.access):
        return
    sign_up, log_in = application.operation("sign_up", ""), application.operation("log_in", "")
    if sign_up and log_in:
        yield from _accounts(application, used, sign_up, log_in)
    for operation in (it for it in application.operations if it.name in access.guarded):
        story = Requests(application, used)
        record = application.record(operation.record) if operation.record else None
        made = story.create(record) if record else None
        body: Any
        if record and operation.kind in ("create", "update"):
            body = story.body([it for it in record.editable if not it.refers], {}) | (made.sent if made else {})
        else:
            body = story.body(operation.inputs, {}) if operation.inputs and operation.method != "GET" else None
        target = made.parent if made and operation.kind in ("create", "list") else made
        for headers in ({}, {access.header: f"{access.scheme}not-the-right-one"}):
            story.send(operation, target, send=body, headers=headers, status=access.statuses or [401, 403])
        # Other scenarios show that a record's routes open to the right one.
        is_plain = not (record or operation.inputs or operation.parameters) and operation.method == "GET"
        if is_plain:
            story.send(operation, excused=[403] * (not access.key))  # it may be for some users only
        yield story.scenario(operation, "needs its token", access.quote, "result" if is_plain else "refusal")
    if log_out := application.operation("log_out", ""):
        yield from _leaving(application, used, access, log_out)
    for record in application.records if access.owner_quote else ():
        yield from _second_user(application, used, access, record)


def _accounts(application: Application, used: Any, sign_up: Operation, log_in: Operation) -> Iterator[Scenario]:
    story = Requests(application, used)
    story.log_in(story.sign_up())
    yield story.scenario(log_in, "opens a new account", f"{sign_up.quote} {log_in.quote}", "result")

    story = Requests(application, used)
    story.log_in(account := story.sign_up())
    wrong = {name: f"Not-{it}" if PASSWORD.search(unaccented(name)) else it for name, it in account.items()}
    stated = [status for status in Clause(log_in.quote).errors if status in (401, 403)]
    story.send(log_in, send=wrong, headers={}, status=stated or _REFUSED)
    story.send(log_in, send=story.new_account(), headers={}, status=_REFUSED)
    yield story.scenario(log_in, "refuses a wrong password", log_in.quote, "refusal")

    for field in sign_up.inputs:
        for rule in (it for it in field.rules.values() if it.quote):
            story = Requests(application, used)
            first = story.sign_up()
            for value in [first[field.name]] if rule.kind == "unique" else both_sides(field, rule)[1]:
                body = story.new_account({field.name: value})
                story.send(sign_up, send=body, headers={}, status=rule.status or _REFUSED)
            yield story.scenario(sign_up, f"checks {field.name}: {rule.kind}", rule.quote, "refusal")
    if application.storage != "memory":
        story = Requests(application, used)
        story.log_in(account := story.sign_up())
        story.steps.append(Action(restart=True))
        story.log_in(account)
        yield story.scenario(log_in, "outlasts a restart", application.storage_quote, "result")


def _leaving(application: Application, used: Any, access: Access, log_out: Operation) -> Iterator[Scenario]:
    """A signed token may rightly outlive its session, unless the description says otherwise."""
    looks = [
        it for it in application.operations if it.name in access.guarded and it.method == "GET" and not it.parameters
    ]
    if looks and re.search(r"token", log_out.quote, re.I) and _ENDS.search(log_out.quote):
        story = Requests(application, used)
        story.send(log_out, excused=INVALID)
        story.send(looks[0], status=access.statuses or [401, 403])
        yield story.scenario(log_out, "ends the session", log_out.quote, "refusal")


def _second_user(application: Application, used: Any, access: Access, record: Record) -> Iterator[Scenario]:
    for operation in (it for it in application.operations if it.record == record.name and not record.parent):
        is_look, is_change = operation.kind in ("list", "read"), operation.kind in ("update", "delete")
        if not ((is_look and access.hides) or (is_change and access.locks)):
            continue
        story = Requests(application, used)
        made, owner = story.create(record, story.another(record)), story.headers
        story.log_in(story.sign_up())
        if operation.kind == "list":
            story.send(operation, absent=[story.likeness(made)])
        else:
            body = made.sent | story.another(record) if operation.kind == "update" else None
            story.send(operation, made, send=body, status=access.owner_statuses or [401, 403, 404])
            story.look(made, headers=owner, holds=[story.likeness(made)])
        yield story.scenario(operation, "keeps users apart", access.owner_quote, "refusal", fresh=True)
