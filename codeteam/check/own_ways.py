"""How a project sets itself up and tests itself, where its language's usual commands do not cover that."""

import re
from collections.abc import Iterator

from codeteam.check import commands
from codeteam.check.context import Context
from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, obstacle
from codeteam.stacks.node.package import MANIFEST, Package
from codeteam.stacks.project import Project
from codeteam.stacks.python.manifest import ini_lines
from codeteam.stacks.stack import StageResult

_SET_UP_STEP = re.compile(
    r"^[ \t]*(?:\$ )?((?:flask|python3? \S+\.py|python3? -m \S+|npm run|node|alembic)(?: --app \S+)?"
    r" (?:db |\S*/)?(?:init|migrate|upgrade|seed|setup|create)[\w:.-]*(?: head)?)[ \t]*(?:#.*)?$",
    re.M,
)
_NEEDS_NETWORK = re.compile(
    r"\b(?:docker|podman|curl|wget|sudo|uv|poetry|tox|nox|pip3? install|npm (?:install|i|ci))\b"
)
_RUN_BY_A_STACK = re.compile(
    r"\b(?:pytest|unittest|go test|cargo test|npm (?:run )?test|node --test|jest|vitest|mocha)\b"
)
_OTHER_TESTS = re.compile(r"(?:^|/)(?:tests?|t|features)/.*\.(?:t|bats|feature|robot|sh)$")
_NO_PROGRAM = re.compile(r"([\w.+-]+): (?:(?:command )?not found|No such file)|No module named '?(\w+)")


def set_up(context: Context) -> dict[str, str]:
    """Does what the README says before the first start, and gives the commands that went well."""
    project, scratch = context.project, context.scratch
    # The user's own .env is never copied.
    if any("--env-file" in text for path, text in project.texts.items() if path.endswith(MANIFEST)):
        scratch.mirror.write(".env", project.texts.get(".env.example", "").encode())
    steps = [] if "README.md" in project.plan.paths else _SET_UP_STEP.findall(project.texts.get("README.md", ""))
    done = [step for step in dict.fromkeys(steps) if scratch.run(["sh", "-c", commands.runnable(step)], timeout=30).ok]
    return {"set-up": " && ".join(done)} if done else {}


def run_tests(context: Context) -> Iterator[StageResult]:
    """What cannot be run is named in a warning."""
    project, was_run = context.project, False
    for command, recipe, file in _test_commands(context):
        if all(_RUN_BY_A_STACK.search(line) for line in re.split(r"\n|&&", recipe.strip())):
            continue
        if _NEEDS_NETWORK.search(recipe):
            yield _not_run(f"`{command}`", "it installs things, or needs the network")
            continue
        outcome = context.scratch.run(["sh", "-c", command], timeout=120)
        absent = _NO_PROGRAM.search(outcome.stderr) if not outcome.ok else None
        if absent and not _is_a_tool(absent[1] or absent[2], recipe, project):
            absent = None
        if absent or (not outcome.ok and obstacle(project.spec, outcome.output)):
            lack = f"{absent[1] or absent[2]} is not installed" if absent else obstacle(project.spec, outcome.output)
            yield _not_run(f"`{command}`", str(lack))
            continue
        was_run = True
        message = f"`{command}` {outcome.breach or 'fails'}:\n{excerpt(outcome.output, 12)}"
        problem = Problem(
            check="tests", file=context.program_of("") or file, message=re.sub(r"\d+\.\d+ ?s\b", "", message)
        )
        yield StageResult([] if outcome.ok else [problem], command, f"`{command}`" * outcome.ok)
    covered = {"perl": ".t", "shell": ".sh"}.get(project.language or "", ())  # by their own stack
    if not was_run and (others := [it for it in project.paths if _OTHER_TESTS.search(it) and not it.endswith(covered)]):
        yield _not_run(f"The tests in {others[0]}", "no test command that could be run covers them")


def _test_commands(context: Context) -> Iterator[tuple[str, str, str]]:
    """Each with what it runs, and the file that says so."""
    project = context.project
    if target := re.search(r"^(tests?|check) *:", project.texts.get("Makefile", ""), re.M):
        rehearsal = context.scratch.run([context.scratch.tool("make"), "--dry-run", target[1]], timeout=30)
        if rehearsal.ok and rehearsal.stdout.strip() and not rehearsal.stdout.startswith("make:"):
            yield f"make {target[1]}", rehearsal.stdout, "Makefile"
    for line in ini_lines(project.texts.get("tox.ini", ""), "testenv", "commands"):
        command = (
            re.sub(r"\{posargs:?([^}]*)\}", r"\1", line).replace("{toxinidir}", ".").replace("{envpython}", "python")
        )
        if not re.search(r"\{|^-|^[\w,!-]+:", command):  # for some environments only
            yield command.strip(), command, "tox.ini"
    if script := _lone_script(project):
        yield "npm test", script, MANIFEST


def _is_a_tool(name: str, recipe: str, project: Project) -> bool:
    """One that the recipe runs, and not a file or module that the project should have."""
    is_run = re.search(rf"(?:^|[;&|] *|-m |=\S* ){re.escape(name)}(?!\S)", recipe, re.M)
    return bool(is_run) and not any(name in path.removesuffix(".py").split("/") for path in project.paths)


def _lone_script(project: Project) -> str:
    """A test script with no tests in JavaScript, which the Node stack would have run."""
    package = Package(project)
    script = package.scripts.get("test", "") if not package.tests else ""
    return "" if "no test specified" in script else script


def _not_run(what: str, reason: str) -> StageResult:
    message = f"{what} could not be run: {reason}."
    return StageResult(
        [Problem(check="tests", severity="warning", message=message)], name="other tests", is_skipped=True
    )
