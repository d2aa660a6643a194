"""Having run without a fault is not enough for `verified`."""

from codeteam.check.context import Context


def doubts(context: Context, needs_proof: bool) -> list[str]:
    """With `needs_proof`, something that was asked for must have run and passed."""
    project, observations = context.project, context.observations
    reasons = [
        f"{unit.name} is in doubt: no second version of it gave the same answers, or it leaves something out."
        for unit in project.plan.units
        if unit.is_in_doubt
    ]
    if (project.plan.units or project.plan.page) and any(it.is_doubt for it in observations):
        reasons.append("An answer is not what the description seems to ask for: see the warning.")
    # Where all that could be tried was turned away, even a project that we did not write has shown nothing.
    is_locked = any(it.statuses & {401, 403} for it in observations if it.route)
    was_asked = needs_proof or is_locked or (project.spec.application and project.spec.wants_server)
    if was_asked and not any(it.is_proof for it in observations):
        reasons.append("It runs, but nothing checks its answers. Add an example with its output to the description.")
    return reasons
