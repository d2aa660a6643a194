"""The acceptance.toml of a run: its scenarios, as the user may edit them and as they are delivered."""

from codeteam.report import Report
from codeteam.spec import Spec
from codeteam.spec.acceptance import Acceptance, write_acceptance
from codeteam.spec.scenarios import scenarios_of
from codeteam.spec.secrets import secret_variables


def acceptance_text(spec: Spec, report: Report | None = None) -> str:
    """With a report, it also lists what was not tried."""
    scenarios = scenarios_of(spec)
    untried = [it.quote for it in report.evidence if it.outcome == "not tried"] if report else []
    acceptance = Acceptance.showing(
        spec.examples,
        serve=spec.acceptance.serve,
        port=spec.port,
        variables=secret_variables(spec.prose, []) | spec.acceptance.variables,
        not_tried=untried,
        scenarios=scenarios,
    )
    return write_acceptance(acceptance)
