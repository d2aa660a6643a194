"""Chooses and runs node:test, Jest, Vitest or Mocha, and reads the failures."""

import re
import shlex

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.stack_traces import crash_in, own_frames
from codeteam.stacks.project import is_test
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import StageResult

_RUNNERS = ("vitest", "jest", "mocha")
# How each runner opens its account of one failure.
_FAILURE = re.compile(r"^ *(?:not ok \d+ - |● (?!Console)|FAIL  (?=\S+ [>\[])|\d+\) )(.+)$", re.M)
_NOISE = re.compile(
    r"\s*(?:at |❯ |>? *\d* *\||(?:duration_ms|location|failureType|type|code|name|operator|stack|exitCode|signal):"
    r"|---$|error: \|-$|⎯)"
)
_MOST_FAILURES = 3


def runner_of(package: Package, *, scaffold: bool = False) -> str:
    """vitest, jest, mocha, or node for Node's own. A package.json that is a `scaffold` follows the tests."""
    script = package.scripts.get("test", "")
    named = ["node"] * ("--test" in script) + [name for name in _RUNNERS if name in script]
    named += [name for name in _RUNNERS if name in package.dependencies]
    tests = [package.modules[path] for path in package.tests if path in package.modules]
    imported = {item.specifier for module in tests for item in module.imports}
    by_import = {"node:test": "node", "vitest": "vitest", "@jest/globals": "jest"}
    used = [runner for specifier, runner in by_import.items() if specifier in imported]
    used += [name for name in _RUNNERS if name in package.spec.packages or name in imported]
    used += ["vitest"] * package.is_vite  # Node cannot load JSX
    used += ["jest" for module in tests if module.free.keys() & {"expect", "jest", "beforeAll", "afterAll"}]
    return next(iter(used if scaffold else named + used), "node")


def script_for(package: Package, runner: str, *, esm: bool) -> str:
    files = shlex.join(f"./{path}" if path.startswith("-") else path for path in map(package.local, package.tests))
    listens = any(module.listens for module in package.modules.values())  # a test leaves such a server running
    is_native = esm and not package.is_typescript
    jest = "node --experimental-vm-modules node_modules/jest/bin/jest.js" if is_native else "jest"
    node = "tsx" if package.is_typescript else "node"
    return {
        "vitest": "vitest run --globals" + " --environment jsdom" * package.has_jsx,
        "jest": jest + " --runInBand --forceExit" * listens,
        "mocha": f"mocha --exit {'--import tsx ' * package.is_typescript}{files}",
        "node": f"{node} --test{' --test-force-exit --test-concurrency=1' * listens} {files}",
    }[runner].strip()


def run_tests(scratch: Scratch, package: Package) -> StageResult | None:
    if not package.tests:
        return None
    script, command = package.scripts.get("test", ""), "npm test"
    if not script or "no test specified" in script:
        script = script_for(package, runner_of(package), esm=package.is_esm("test.js"))
        command = script if script.startswith("node ") else f"npx {script}"
    # What Node's runner prints by default depends on its version.
    reporter = " --test-reporter=tap" if "--test" in script and "--test-reporter" not in script else ""
    env = {"NODE_OPTIONS": scratch.env["NODE_OPTIONS"] + reporter}
    outcome = scratch.run(["sh", "-c", command], cwd=package.folder, env=env, timeout=60)
    # A runner also finds the compiled copies of the tests, which a fresh clone does not have.
    if not outcome.ok and (copies := [it for it in scratch.mirror.built if is_test(it) and it in outcome.output]):
        for path in copies:
            scratch.mirror.discard(path)
        outcome = scratch.run(["sh", "-c", command], cwd=package.folder, env=env, timeout=60)
    output = f"{outcome.stdout}\n{outcome.stderr}"
    passed, failed = _count(output, "pass"), _count(output, "fail")
    result = StageResult(command=command, passed=len(package.tests) * outcome.ok if passed is None else passed)
    result.detail = f"{result.passed} of {result.passed + (failed or 0)} tests"
    if outcome.ok:
        return result
    if reason := obstacle(package.spec, output):
        result.problems = [unverified("tests", "The tests", reason)]
    elif outcome.breach and not failed:
        used = sorted(package.reached(package.tests[0]), key=lambda module: not module.listens)
        advice = ", such as a server that is never closed" * (used[0].listens and outcome.ended_by == "timeout")
        message, suspects = f"`{command}` {outcome.breach}{advice}.", [module.path for module in used[1:]]
        result.problems = [Problem(check="tests", file=used[0].path, message=message, suspects=suspects)]
    else:
        unread = Problem(check="tests", file=package.tests[0], message=f"`{command}` failed:\n{excerpt(output)}")
        result.problems = _failures(package, output) or [unread]
    return result


def _count(output: str, outcome: str) -> int | None:
    """How many tests did "pass" or "fail", in the summary of any of the runners."""
    patterns = (rf"^[#ℹ] {outcome} (\d+)", rf"^\s*Tests:? .*?(\d+) {outcome}ed", rf"^\s*(\d+) {outcome}ing")
    return next((int(match[1]) for pattern in patterns if (match := re.search(pattern, output, re.M))), None)


def _failures(package: Package, output: str) -> list[Problem]:
    output = re.split(r"\n +\d+ failing\n", output)[-1]  # Mocha lists its failures twice
    pieces = _FAILURE.split(output)
    crash, problems = crash_in(package, output), []
    for title, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        account = re.split(r"\n +\.\.\.\n|\nTest Suites:|\n *Test Files ", rest)[0]
        did_not_load = crash and "exitCode:" in account
        if not did_not_load and not re.search("subtestsFailed|cancelledByParent", account):
            problems.append(_failed(package, title.strip(), account))
    if crash and not problems:
        file, message = crash.file or package.tests[0], f"The tests could not load: {crash.message}"
        return [Problem(check="tests", file=file, line=crash.line, message=message, suspects=list(crash.suspects))]
    return list(dict.fromkeys(problems))[:_MOST_FAILURES]


def _failed(package: Package, title: str, account: str) -> Problem:
    thrown = "\n".join(line for line in account.splitlines() if "location:" not in line)
    frames = own_frames(package, f"{thrown}\n{account}\n{title}")
    test, test_line = next((frame for frame in frames if is_test(frame[0])), (package.tests[0], None))
    told = [line.strip() for line in account.partition("  stack: ")[0].splitlines() if not _NOISE.match(line)]
    cause = excerpt("\n".join(told), head=True).removeprefix("error: ")
    message = f'The test "{title}" fails: {cause}'
    if test in package.modules and test_line:
        message += f"\n    {test}:{test_line}: {package.modules[test].quote(test_line)}"
    tested = [module.path for module in package.reached(test) if not is_test(module.path)]
    if frames and not is_test(frames[0][0]):
        file, line = frames[0]
    elif not tested or re.search(r"is not defined|SyntaxError|Cannot find module|must contain at least", cause):
        file, line = test, test_line
    else:
        file, line = tested[0], None
    suspects = [path for path in (test, *tested[:4]) if path != file]
    return Problem(check="tests", file=file, line=line, message=message, suspects=suspects)
