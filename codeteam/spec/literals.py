"""The numbers and messages that an operation's sentences give, and that its code should therefore hold."""

import re

from codeteam.spec.application import Application, Operation
from codeteam.spec.clauses import Clause
from codeteam.spec.command_scenarios import FORMAT


def literals_of(operation: Operation, application: Application) -> list[str]:
    quote = Clause(" ".join(operation.unread) if operation.kind != "list" and operation.unread else operation.quote)
    read = [rule.quote for field in operation.inputs for rule in field.rules.values() if rule.kind != "exists"]
    read += (
        [field.default_quote for field in operation.inputs] + [application.source.missing_quote]
        if application.source
        else []
    )
    text = quote.words
    for sentence in filter(None, read):
        text = text.replace(Clause(sentence).words, "")
    if operation.kind == "command":
        return re.findall(r"\"([^\"]+)\"", FORMAT.sub("", text))
    numbers = re.findall(r"(?<![\w.,-])\d{2,}(?![\w%-]|[.,]\d| ?(?:%|per ?cent|por ciento))", text)
    handled = [str(status) for status in (*quote.statuses, 404) if status not in set(quote.errors) - {404}]
    return list(dict.fromkeys(number for number in numbers if number not in handled))
