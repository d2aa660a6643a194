"""Trying a unit again and again is quick, and no try sees anything of an earlier one."""

import json

import pytest

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.node.entries import entry_of
from codeteam.stacks.node.mends.package_json import scaffold_manifest
from codeteam.stacks.node.package import Package, declared_in
from codeteam.stacks.project import Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.skeleton import build_skeleton, dialect_of
from codeteam.stacks.skeleton.units import Code, fill
from codeteam.store.workspace import Workspace
from tests.applications.samples import LAMPS, LAMPS_FORMS, LIGHT, NURSERY, NURSERY_FORMS, STACKS, spec_of


def calls_of(monkeypatch, name):
    calls, real = [], getattr(Scratch, name)
    monkeypatch.setattr(Scratch, name, lambda *given, **named: calls.append(given[1]) or real(*given, **named))
    return calls


def test_a_try_installs_nothing_repeats_no_step_and_sees_only_its_own_code(checker_told, tmp_path, monkeypatch):
    checker, workspace = checker_told("flask"), Workspace(tmp_path)
    checker.spec = spec_of(LAMPS.replace("kept in memory", "kept in a file lamps.json"), LAMPS_FORMS)
    skeleton = build_skeleton(checker.spec)
    (unit,) = skeleton.plan.units
    checker.prefetch(skeleton.plan)
    checker.await_prefetch()
    fetches, starts = calls_of(monkeypatch, "fetch"), calls_of(monkeypatch, "serve")

    def tried(code):
        source = fill(dialect_of("python"), skeleton.files[unit.path], unit.name, Code(code, []))
        for path, text in (skeleton.files | {unit.path: source}).items():
            workspace.write(path, text)
        checker.mend(workspace, skeleton.plan, scaffold=True)
        errors, played = checker.try_operation(workspace, skeleton.plan, unit.operation, [])
        assert errors == []
        return played

    work, restart, *others = played = tried(LIGHT)
    assert not any(it.problem for it in played)
    assert restart.exchanges[0] is work.exchanges[0] and len(restart.exchanges) == len(restart.scenario.checks)
    assert len(starts) == 2 + sum(it.scenario.fresh for it in others)

    work, restart, *_ = tried(LIGHT.replace("True", "None"))
    assert work.problem and restart.problem and restart.exchanges[0] is not work.exchanges[0]
    assert json.loads(work.exchanges[0].text)["id"] == 1
    assert fetches == []


@pytest.mark.parametrize(
    ("scripts", "source", "shortcut"),
    [
        ({"start": "node server.js"}, "console.log(1)", "node server.js"),
        ({"start": "node server.js", "prestart": "node seed.js"}, "console.log(1)", ""),
        ({"start": "nodemon server.js"}, "console.log(1)", ""),
        ({"start": "node server.js"}, "console.log(process.env.npm_package_version)", ""),
    ],
)
def test_npm_is_left_out_only_where_it_adds_nothing(scripts, source, shortcut):
    texts = {"package.json": json.dumps({"scripts": scripts}), "server.js": source}
    entry = entry_of(Package(Project(Spec.parse(""), Plan(), list(texts), texts)))
    assert (entry.command, entry.shortcut) == ("npm start", shortcut)


def test_types_are_foreseen_before_any_typescript_is_written():
    spec = spec_of(NURSERY + STACKS["typescript"], NURSERY_FORMS)
    manifest = scaffold_manifest(Package(Project(spec, build_skeleton(spec).plan, [], {})))
    assert {"@types/node", "@types/express"} <= declared_in(manifest).keys()
