"""What the writers of an API's scenarios share."""

from collections.abc import Iterator
from typing import Any

from codeteam.scenario import Action, Scenario
from codeteam.spec.application import Application, Operation, Record, Rule
from codeteam.spec.requests import Made, Requests


class ScenarioWriter:
    """A subclass has a method for each kind of operation that it knows, named after the kind."""

    def __init__(self, application: Application, used: list[tuple[str, Any]]) -> None:
        self.application = application
        self._used = used

    def _story(self) -> Requests:
        return Requests(self.application, self._used)

    def _begin(self, operation: Operation) -> tuple[Record, Requests]:
        return self.application.record(operation.record), self._story()

    def _lasting(
        self, operation: Operation, story: Requests, made: Made, shows: Any = "result", **expected: Any
    ) -> Iterator[Scenario]:
        """The story so far, and then what it did must outlast a restart."""
        if self.application.storage != "memory":
            story.steps.append(Action(restart=True))
            if story.look(made, **expected):
                quote = self.application.storage_quote
                yield story.scenario(operation, "outlasts a restart", quote, shows, fresh=True)

    def _error_keys(self) -> list[str]:
        return [self.application.error_key] if self.application.error_quote else []

    def _refusal(self, rule: Rule) -> Any:
        stated = rule.status or (self.application.invalid_status if rule.kind != "unique" else None)
        return stated or list(dict.fromkeys([self.application.refusal(rule), 400, 404, 409, 422]))
