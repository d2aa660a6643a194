"""What the user is asked at a pause, and what the answer changes. Both are plain JSON, as a checkpoint holds them."""

from typing import TYPE_CHECKING, Any

from codeteam.plan import Plan
from codeteam.stacks.files import find_entry
from codeteam.team.state import State, request
from codeteam.team.supervisor import Question, open_disputes

if TYPE_CHECKING:
    from codeteam.team.team import Team


def question(state: State, about: Question) -> dict[str, Any]:
    if about == "plan":
        return {"about": about, "plan": (state.plan or Plan()).model_dump()}
    if about == "dispute":
        return {"about": about, "dispute": open_disputes(state)[0].model_dump(exclude={"as_given"})}
    return {"about": about}


def answered(team: "Team", state: State, about: Question, answer: dict[str, Any]) -> State:
    """An answer has a `comment`, which may be empty, or an edited `plan` or `acceptance`, or a `choice`."""
    comment = answer.get("comment", "")
    if about == "dispute":
        return _ruled(state, answer.get("choice", ""))
    if about == "feedback":
        paths = team.own_files(state.plan or Plan())
        named = [path for path in paths if path.rpartition("/")[2] in comment]
        tasks = [request(path, comment) for path in named or [find_entry(team.run.spec, paths) or paths[-1]]]
        return state.but(requested=tasks) if comment else state.but(consulted=team.digest)
    if comment:  # it is one more sentence of the description, so the tester reads again
        return state.but(comments=[*state.comments, comment], reading=None, plan_comment=comment * (about == "plan"))
    if "plan" in answer:
        state = team.adopt(state, team.completed(Plan.model_validate(answer["plan"])))
    if "acceptance" in answer:
        state = state.but(acceptance=answer["acceptance"], proposals=[])
    return state.but(is_agreed=True, plan_accepted=about == "plan")


def _ruled(state: State, choice: str) -> State:
    """The tester may have written the same step twice, and one answer settles both."""
    asked, *_ = disputes = open_disputes(state)
    for it in disputes:
        if (it.quote, it.sent, it.expected, it.given) == (asked.quote, asked.sent, asked.expected, asked.given):
            state = state.but(put_to_user=[*state.put_to_user, it.scenario])
            if choice:
                state = state.with_ruling(it, "user", it.as_given if choice == "given" else None).but(tries=[])
    return state
