"""A ruling or a new scenario has the same code checked again."""

from codeteam.scenario import Action, Proposal, Scenario
from tests.check.helpers import checker_for, spec_of, workspace_with

DICE = "import sys, uuid\nif sys.argv[1:] == ['roll']:\n    open('rolls.db', 'w').close()\nprint(uuid.uuid4())\n"


def test_the_testers_scenario_is_run_once_on_each_version_of_the_code(tmp_path):
    scenario = Scenario(name="a", quote="It rolls.", checks=[Action(run="python main.py roll", output="6")])
    spec = spec_of("It rolls.", kind="command").model_copy(update={"proposals": (Proposal(scenario=scenario),)})
    workspace = workspace_with(tmp_path, {"main.py": DICE})
    with checker_for(spec) as checker:
        first, again = checker.check(workspace), checker.check(workspace)
        workspace.write("main.py", DICE.replace("rolls.db", "dice.db"))
        changed = checker.check(workspace)
    assert first.disputes[0].given == again.disputes[0].given != changed.disputes[0].given
    assert [it.data_files for it in (first, again, changed)] == [["rolls.db"], ["rolls.db"], ["dice.db"]]
