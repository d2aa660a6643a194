"""Which versions of its packages a Node project gets."""

import json

import pytest

from codeteam.scenario import Example
from codeteam.spec import Spec
from tests.check.helpers import assert_verified, checker_for, workspace_with

# `debug` needs ms ^2.1.1. Neither it nor the project would get these versions without the lock file.
LOCKS = {
    "pnpm-lock.yaml": """
        lockfileVersion: '9.0'
        importers:
          .:
            dependencies:
              debug: {specifier: ^4.1.0, version: 4.1.1}
              ms: {specifier: ^2.0.0, version: 2.0.0}
        packages:
          debug@4.1.1: {}
          ms@2.0.0: {resolution: {tarball: 'file:nowhere.tgz'}}
          ms@2.1.1: {}
    """,
    "yarn.lock": """
        debug@^4.1.0:
          version "4.1.1"

        ms@^2.0.0, ms@~2.0.0:
          version "2.0.0"
          resolved "file:nowhere.tgz"

        "ms@npm:^2.1.1":
          version: 2.1.1
    """,
    "package-lock.json": """
        {"packages": {"": {"dependencies": {"debug": "^4.1.0", "ms": "^2.0.0"}},
          "node_modules/debug": {"version": "4.1.1"}, "node_modules/ms": {"version": "2.0.0"},
          "node_modules/debug/node_modules/ms": {"version": "2.1.1"}}}
    """,
}


def printing(command, output, **fields):
    return Spec(examples=(Example(command, output),), **fields)


@pytest.mark.parametrize("name", LOCKS)
def test_a_lock_file_decides_the_versions(tmp_path, name):
    manifest = {"dependencies": {"debug": "^4.1.0", "ms": "^2.0.0"}, "scripts": {"preinstall": "exit 1"}}
    source = "for (const it of ['debug', 'ms', 'debug/node_modules/ms']) console.log(require(it + '/package').version);"
    workspace = workspace_with(tmp_path, {name: LOCKS[name], "package.json": json.dumps(manifest), "main.js": source})
    with checker_for(printing("node main.js", "4.1.1\n2.0.0\n2.1.1")) as checker:
        assert_verified(checker.check(workspace))


def test_a_named_package_gets_the_version_that_was_installed(tmp_path):
    workspace = workspace_with(tmp_path, {"main.js": "console.log(require('ms')(process.argv[2]));"})
    with checker_for(printing("node main.js 2s", "2000", packages={"ms": ""})) as checker:
        checker.mend(workspace, scaffold=True)
        assert_verified(checker.check(workspace))
        checker.mend(workspace, scaffold=True)
    assert json.loads(workspace.read("package.json"))["dependencies"]["ms"].startswith("^2.")


@pytest.mark.exhaustive
def test_the_scaffolded_tsconfig_suits_the_latest_compiler(tmp_path):
    """It refuses all that 6 deprecates. Every other test uses 5."""
    files = {
        "src/main.ts": "import path from 'path';\nimport { twice } from './twice';\n"
        "console.log(twice(path.basename(process.argv[2])));",
        "src/twice.ts": "export const twice = (text: string) => text + text;",
    }
    workspace = workspace_with(tmp_path, files)
    with checker_for(printing("node dist/main.js a/b", "bb", packages={"typescript": "7"})) as checker:
        checker.mend(workspace, scaffold=True)
        assert json.loads(workspace.read("package.json"))["devDependencies"]["typescript"] == "^7"
        assert_verified(checker.check(workspace))
