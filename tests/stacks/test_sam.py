"""SAM projects, really linted, bundled and called. They share a Checker, and so one install."""

import json

import pytest

from codeteam.check import scaffold_paths
from codeteam.spec import Spec
from codeteam.team.architect import complete_plan
from tests.check.helpers import assert_blames, assert_verified, checker_for, plan_of, workspace_with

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
    with checker_for("An AWS SAM project with GET /stock/:id") as checker:
        yield checker


def scaffolded(checker, folder, path="template.yaml", old="", new=""):
    workspace = workspace_with(folder, FILES)
    checker.mend(workspace, scaffold=True)
    assert old in FILES[path]
    workspace.write(path, FILES[path].replace(old, new))
    return workspace


def test_a_typescript_function(checker, tmp_path):
    report = checker.check(scaffolded(checker, tmp_path))
    assert_verified(report)
    assert {"build", "template", "handlers"} <= {check.name for check in report.checks}


@pytest.mark.parametrize(
    ("path", "old", "new", "words"),
    [
        ("template.yaml", "/stock/{id}", "/api/stock/{id}", "/stock/{id}"),
        ("template.yaml", "Stock.Arn", "Stok.Arn", "Stok"),
        ("template.yaml", "  Stock:", "  Stock: [", "YAML"),
        ("template.yaml", "stock.handler", "index.handler", "leads to no file"),
        ("src/stock.ts", "const handler", "const main", "must export handler"),
        ("src/stock.ts", "?.unit", ".unit", "TypeError"),
        ("src/stock.ts", "JSON.stringify", "", "not a string"),
        ("src/stock.ts", "async ", "", "must be async"),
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
        ("src/stock.ts", "export ", ""),
    ],
)
def test_mends(checker, tmp_path, path, old, new):
    workspace = scaffolded(checker, tmp_path, path, old, new)
    assert [mend.file for mend in checker.mend(workspace, scaffold=True)] == [path]
    assert workspace.read(path) == FILES[path]


def test_typescript_needs_esbuild(checker, tmp_path):
    workspace = scaffolded(checker, tmp_path, "template.yaml", METADATA, "")
    checker.mend(workspace, scaffold=True)
    assert_blames(checker.check(workspace), "template.yaml", "BuildMethod: esbuild")


def test_a_python_function(checker, tmp_path):
    template = TEMPLATE.replace(METADATA, "").replace("nodejs20.x", "python3.13").replace("CodeUri: .", "CodeUri: src")
    handler = 'def handler(event, context):\n    return {"statusCode": 200, "body": event["pathParameters"]["id"]}\n'
    workspace = workspace_with(tmp_path, {"template.yaml": template, "src/stock.py": handler})
    assert_verified(checker.check(workspace))
    workspace.write("src/stock.py", handler.replace("pathParameters", "queryStringParameters"))
    assert assert_blames(checker.check(workspace), "src/stock.py", "NoneType").line == 2


def planned(description, *paths):
    spec = Spec.parse(description)
    return spec, complete_plan(plan_of(*paths), spec)


PYTHON_HANDLER = 'def lambda_handler(event, context):\n    return {"statusCode": 200, "body": "%s"}\n'


@pytest.mark.parametrize(
    ("description", "files", "words"),
    [
        ("AWS SAM in TypeScript on nodejs20.x, with GET /stock/:id", {"src/stock.ts": HANDLER}, ["nodejs20.x"]),
        (
            "AWS SAM in Python 3.12, an HTTP API: GET /items and POST /items",
            {"src/list_items.py": PYTHON_HANDLER % "all", "src/create_item.py": PYTHON_HANDLER % "one"},
            ["create_item.lambda_handler\n      Runtime: python3.12\n      Events:\n        PostItems:", "HttpApi"],
        ),
    ],
)
def test_the_template_is_written_with_no_model(checker, tmp_path, monkeypatch, description, files, words):
    spec, plan = planned(description, *files)
    assert "template.yaml" in scaffold_paths(spec, plan)
    monkeypatch.setattr(checker, "spec", spec)
    checker.mend(workspace := workspace_with(tmp_path, files), plan, scaffold=True)
    assert all(word in workspace.read("template.yaml") for word in words)
    assert_verified(checker.check(workspace, plan))


@pytest.mark.parametrize(
    ("asked", "paths"),
    [
        ("GET /items from a DynamoDB table", ["app.py"]),
        ("GET /items, with a timeout of 30 seconds", ["app.py"]),
        ("a function that runs at night", ["app.py"]),
        ("GET /a and GET /b", ["one.py", "two.py"]),
    ],
)
def test_a_template_that_needs_more_is_left_to_the_model(asked, paths):
    spec, plan = planned(f"An AWS SAM project: {asked}", *paths)
    assert "template.yaml" in plan.paths and "template.yaml" not in scaffold_paths(spec, plan)
