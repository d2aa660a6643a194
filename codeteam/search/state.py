"""All that a run has to remember besides its files. LangGraph stores it after every step."""

from pydantic import BaseModel

from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.spec.application import Application
from codeteam.spec.change import ChangeReading
from codeteam.spec.page import PageUse
from codeteam.team.tasks import Task

STATE_VERSION = 2


class Sample(BaseModel):
    """One version of a unit, and how it did."""

    code: str = ""  # empty where no reply could be used
    imports: list[str] = []
    whole_file: bool = False  # the model gave the unit's whole file instead
    is_repair: bool = False
    is_tried: bool = True  # false of one that was written ahead, while an earlier unit was open
    runs: bool = False
    errors: list[str] = []
    doubts: list[str] = []  # guesses that did not hold, which can only count against it beside another sample
    behaviour: str = ""  # a digest of its answers, equal for samples that agree
    seconds: float = 0


class State(BaseModel):
    """Version 1 lacks the fields before `plan`, and `samples`, and goes on with whole files."""

    version: int = STATE_VERSION
    is_read: bool = False
    application: Application | None = None
    page_uses: list[PageUse] = []
    change: ChangeReading = ChangeReading()
    corrections: list[str] = []  # the user's comments on the spec
    acceptance: str = ""  # the text of acceptance.toml, where the user has edited it
    plan: Plan | None = None
    plan_accepted: bool = False
    comment: str = ""  # the user's, on the plan, until it is acted on
    samples: dict[str, list[Sample]] = {}  # by unit
    given_up: list[str] = []  # units and drafts for which no reply could be used
    report: Report = Report()
    repairs: list[Task] = []  # under this plan
    revisions: list[Task] = []  # still to do
    iterations: int = 0
    reviews: int = 0
    # The fingerprint that the project had when it was last checked, seen by the user, and reviewed.
    checked: str = ""
    consulted: str = ""
    reviewed: str = ""

    def but(self, **changes: object) -> "State":
        return self.model_copy(update=changes)
