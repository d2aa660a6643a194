"""The versions in a manifest, and the packages that a request implies."""

import json
from contextlib import closing

import pytest

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.node.dependencies import is_implied
from codeteam.stacks.project import Project
from codeteam.stacks.python import Python
from codeteam.stacks.scratch import Scratch
from codeteam.tools import Toolbox
from tests.check.helpers import assert_verified, checker_for, workspace_with


def test_the_scaffolded_tsconfig_suits_the_latest_compiler(tmp_path):
    """It refuses all that 6 deprecates. Every other test uses 5."""
    files = {
        "src/main.ts": "import path from 'path';\nimport { twice } from './twice';\n"
        "console.log(twice(path.basename(process.argv[2])));",
        "src/twice.ts": "export const twice = (text) => text + text;",
    }
    workspace = workspace_with(tmp_path, files)
    with checker_for("Use TypeScript 7.\n\n$ node dist/main.js a/b\nbb") as checker:
        checker.mend(workspace, scaffold=True)
        assert json.loads(workspace.read("package.json"))["devDependencies"]["typescript"] == "^7"
        assert_verified(checker.check(workspace))


@pytest.mark.parametrize(
    ("description", "scaffold", "is_dropped"), [("", True, True), ("", False, False), ("pyyaml==3.13", True, False)]
)
def test_only_our_own_pin_is_dropped_for_having_no_wheel(tmp_path, description, scaffold, is_dropped):
    files = {"main.py": "import yaml\nprint(yaml.dump(1))\n", "requirements.txt": "pyyaml==3.13\n"}
    workspace = workspace_with(tmp_path, files)
    with checker_for(description) as checker:
        checker.mend(workspace, scaffold=scaffold)
        assert checker.check(workspace).status == ("failed" if is_dropped else "unverified")
        checker.mend(workspace, scaffold=scaffold)
        assert workspace.read("requirements.txt") == ("pyyaml\n" if is_dropped else files["requirements.txt"])
        assert checker.check(workspace).status == ("verified" if is_dropped else "unverified")


def test_a_package_that_the_request_implies_is_not_unasked():
    spec = Spec.parse("A React page, and an API where a password gets a JWT. No YAML.")
    names = ["react-dom", "jsonwebtoken", "bcryptjs", "js-yaml", "lodash"]
    assert [name for name in names if not is_implied(spec, name)] == ["js-yaml", "lodash"]
    files = {"requirements.txt": "PyJWT\npython-jose\npasslib\npyyaml\nrich\n"}
    with closing(Scratch(Toolbox(bool))) as scratch:
        assert list(Python(scratch).dependencies(Project(spec, Plan(), list(files), files))) == ["pyyaml", "rich"]
