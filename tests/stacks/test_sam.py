"""SAM projects, really linted, bundled and called. They share a Checker, and so one install."""

import json
from textwrap import indent

import pytest

from codeteam.spec import Spec
from codeteam.stacks import starter
from tests.check.helpers import assert_blames, assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("sam")

TEMPLATE = """\
AWSTemplateFormatVersion: '2010-09-09'
Transform: AWS::Serverless-2016-10-31

Resources:
  Stock:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: .
      Handler: stock.handler
      Runtime: nodejs20.x
      Events:
        Get:
          Type: Api
          Properties:
            Path: /stock/{id}
            Method: get
    Metadata:
      BuildMethod: esbuild
      BuildProperties:
        EntryPoints: [src/stock.ts]
Outputs:
  Arn:
    Value: !GetAtt Stock.Arn
"""
EVENTS = TEMPLATE[TEMPLATE.index("      Events:") : TEMPLATE.index("    Metadata:")]
METADATA = TEMPLATE[TEMPLATE.index("    Metadata:") : TEMPLATE.index("Outputs:")]
HANDLER = """\
export const handler = async (event: any) => {
  const unit = event.queryStringParameters?.unit ?? 'boxes';
  return { statusCode: 200, body: JSON.stringify({ id: event.pathParameters.id, unit }) };
};
"""
FILES = {"template.yaml": TEMPLATE, "src/stock.ts": HANDLER}
METADATA = TEMPLATE[TEMPLATE.index("    Metadata") : TEMPLATE.index("Outputs")]


@pytest.fixture(scope="module")
def checker():
    with checker_for(Spec(kind="sam")) as checker:
        yield checker


def scaffolded(checker, folder, path="template.yaml", old="", new=""):
    workspace = workspace_with(folder, FILES)
    checker.mend(workspace, scaffold=True)
    assert old in FILES[path]
    workspace.write(path, FILES[path].replace(old, new))
    return workspace


def test_the_starter_needs_only_its_manifests(checker, tmp_path):
    workspace = workspace_with(tmp_path, {}, starter.FOLDER / "typescript/sam")
    mended = {mend.file for mend in checker.mend(workspace, scaffold=True)}
    assert mended == {"package.json", "tsconfig.json", ".gitignore"}
    assert "esbuild" in json.loads(workspace.read("package.json"))["dependencies"]
    report = checker.check(workspace)
    assert_verified(report)
    assert {"build", "tests", "template", "handlers"} <= {check.name for check in report.checks}


@pytest.mark.parametrize(
    ("path", "old", "new", "words"),
    [
        pytest.param("template.yaml", "Stock.Arn", "Stok.Arn", "Stok", marks=pytest.mark.exhaustive),
        ("template.yaml", "  Stock:", "  Stock: [", "YAML"),
        ("template.yaml", "stock.handler", "index.handler", "leads to no file"),
        pytest.param(
            "src/stock.ts", "const handler", "const main", "must export handler", marks=pytest.mark.exhaustive
        ),
        ("src/stock.ts", "?.unit", ".unit", "TypeError"),
        pytest.param("src/stock.ts", "JSON.stringify", "", "not a string", marks=pytest.mark.exhaustive),
        pytest.param("src/stock.ts", "async ", "", "must be async", marks=pytest.mark.exhaustive),
    ],
)
def test_faults(checker, tmp_path, path, old, new, words):
    workspace = scaffolded(checker, tmp_path, path, old, new)
    # None is a type error, and tsc takes seconds.
    workspace.delete("tsconfig.json")
    workspace.write("package.json", json.dumps(json.loads(workspace.read("package.json")) | {"scripts": {}}))
    assert_blames(checker.check(workspace), path, words)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("template.yaml", "Transform: AWS::Serverless-2016-10-31\n\n", ""),
        ("template.yaml", "src/stock.ts", "stock.ts"),
        ("template.yaml", METADATA, indent(METADATA, "  ")),
        ("template.yaml", EVENTS + METADATA, indent(METADATA, "  ") + EVENTS),
        ("src/stock.ts", "export ", ""),
    ],
)
def test_mends(checker, tmp_path, path, old, new):
    workspace = scaffolded(checker, tmp_path, path, old, new)
    assert [mend.file for mend in checker.mend(workspace, scaffold=True)] == [path]
    assert workspace.read(path) == FILES[path]


def test_each_route_needs_an_event(checker, tmp_path, monkeypatch):
    workspace = scaffolded(checker, tmp_path)
    monkeypatch.setattr(checker, "spec", Spec.parse("GET /stock/{id}\nPOST /stock"))
    assert_blames(checker.check(workspace), "template.yaml", "POST /stock")


@pytest.mark.exhaustive
def test_a_project_that_does_not_declare_esbuild(checker, tmp_path):
    files = {"template.yaml": TEMPLATE.replace(".ts", ".mjs"), "src/stock.mjs": HANDLER.replace(": any", "")}
    assert_verified(checker.check(workspace_with(tmp_path, files)))


def test_a_wrong_flag_in_the_build_script_is_the_manifests_fault(checker, tmp_path):
    manifest = {"scripts": {"build": "esbuild src/stock.ts --logo=none"}, "dependencies": {"esbuild": "^0.25.0"}}
    workspace = workspace_with(tmp_path, FILES | {"package.json": json.dumps(manifest)})
    assert_blames(checker.check(workspace), "package.json", "Invalid build flag")


def test_typescript_needs_esbuild(checker, tmp_path):
    workspace = scaffolded(checker, tmp_path, "template.yaml", METADATA, "")
    checker.mend(workspace, scaffold=True)
    assert_blames(checker.check(workspace), "template.yaml", "BuildMethod: esbuild")


@pytest.mark.exhaustive
def test_a_python_function(checker, tmp_path):
    template = TEMPLATE.replace(METADATA, "").replace("nodejs20.x", "python3.13").replace("CodeUri: .", "CodeUri: src")
    handler = 'def handler(event, context):\n    return {"statusCode": 200, "body": event["pathParameters"]["id"]}\n'
    workspace = workspace_with(tmp_path, {"template.yaml": template, "src/stock.py": handler})
    assert_verified(checker.check(workspace))
    workspace.write("src/stock.py", handler.replace("pathParameters", "queryStringParameters"))
    assert assert_blames(checker.check(workspace), "src/stock.py", "NoneType").line == 2
