"""Builds one package, runs its tests, and loads it if it is a library."""

import re

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.node import printed, runners, starting
from codeteam.stacks.node.compiler import Compiler, build_problems
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.layout import TSCONFIG, Layout, table
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import StageResult

_PLAIN_TSC = re.compile(r"(?:npx )?tsc(?: (?:-p|--project) (?:\.|(?:\./)?tsconfig\.json))?")
_LOAD = """
const url = require('url');
(async () => { for (const path of process.argv.splice(1)) await import(url.pathToFileURL(path)); process.exit(); })();
"""


def build(compiler: Compiler, installer: Installer, folder: str, layout: Layout) -> StageResult | None:
    script = layout.scripts.get("build", "").strip()
    script = "" if script.startswith("sam ") else script
    can_compile = layout.is_typescript and TSCONFIG in layout.expected and "typescript" in layout.packages
    # A script that only calls tsc is left out, for the incremental run does the same.
    is_plain = (
        can_compile and bool(_PLAIN_TSC.fullmatch(script)) and not {"prebuild", "postbuild"} & set(layout.scripts)
    )
    step = StageResult(command="npm run build" if script else "npx tsc" * can_compile)
    if is_plain or (can_compile and not re.search(r"\btsc\b", script)):
        emit = is_plain or not (script or layout.is_bundled)
        step.problems += build_problems(layout, "tsc", compiler.run(folder, layout, emit=emit))
    if script and not is_plain and not step.problems:
        outcome = compiler.scratch.run(["npm", "run", "build"], cwd=folder, timeout=300)
        step.problems += build_problems(layout, step.command, outcome)
    if not step.problems and (unbuilt := installer.unbuilt(folder, table(layout.manifest, "dependencies"))):
        reason = f"{unbuilt[0]} needs its install script, which a check never runs"
        step.problems.append(unverified("build", "The running program", reason))
    return step if step.command or step.problems else None


def run_tests(scratch: Scratch, folder: str, layout: Layout) -> StageResult | None:
    if not layout.tests:
        return None
    script, command = layout.scripts.get("test", ""), "npm test"
    if not script or "no test specified" in script:
        script = runners.test_script(layout, runners.test_runner(layout), esm=layout.is_esm("test.js"))
        command = script if script.startswith("node ") else f"npx {script}"
    # What Node's runner prints by default depends on its version.
    reporter = " --test-reporter=tap" if "--test" in script and "--test-reporter" not in script else ""
    env = {"NODE_OPTIONS": scratch.env["NODE_OPTIONS"] + reporter}
    outcome = scratch.run(["sh", "-c", command], cwd=folder, env=env, timeout=60)
    output = f"{outcome.stdout}\n{outcome.stderr}".replace(folder, "")
    passed, failed = runners.count(output, "pass"), runners.count(output, "fail")
    step = StageResult(command=command, passed=len(layout.tests) * outcome.ok if passed is None else passed)
    step.detail = f"{step.passed} of {step.passed + (failed or 0)} tests"
    if outcome.ok:
        return step
    if reason := obstacle(layout.project.spec, output):
        step.problems = [unverified("tests", "The tests", reason)]
    elif outcome.breach and not failed:
        used = starting.reached(starting.uses(layout), layout.tests[0])
        listening = [path for path in used if path in layout.modules and layout.modules[path].listens]
        advice = ", such as a server that is never closed" * bool(listening and outcome.ended_by == "timeout")
        file, *suspects = dict.fromkeys([*listening, *used])
        message = f"`{command}` {outcome.breach}{advice}."
        step.problems = [Problem(check="tests", file=file, message=message, suspects=suspects)]
    else:
        step.problems = printed.test_problems(layout, command, output)
    return step


def load_library(scratch: Scratch, folder: str, layout: Layout) -> StageResult | None:
    """Plain JavaScript that nothing else would run."""
    if layout.is_typescript or layout.is_bundled or layout.is_sam or layout.tests or starting.entries(layout):
        return None
    if not (files := list(dict.fromkeys(starting.roots(layout)))):
        return None
    outcome = scratch.run(["node", "-e", _LOAD, "--", *files], cwd=folder, timeout=20)
    if outcome.ok:
        return StageResult(name="load", detail="the modules load")
    crash = printed.crash(layout, outcome.stderr.replace(folder, ""))
    message = f"Loading this file fails: {crash.message if crash else outcome.breach or excerpt(outcome.stderr)}"
    file, line = (crash.file, crash.line) if crash and crash.file else (files[0], None)
    return StageResult([Problem(check="load", file=file, line=line, message=message)], name="load")
