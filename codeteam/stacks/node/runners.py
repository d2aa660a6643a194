"""Which test runner a project uses, how to call it, and what its report says."""

import re
import shlex

from codeteam.stacks.node.layout import Layout

_RUNNERS = ("vitest", "jest", "mocha")


def test_runner(layout: Layout, *, ours: bool = False) -> str:
    """vitest, jest, mocha, or node for Node's own. A package.json that is `ours` has no say: it follows the tests."""
    if not ours:
        script = layout.scripts.get("test", "")
        if "--test" in script:
            return "node"
        if named := [name for name in _RUNNERS if name in script] or [n for n in _RUNNERS if n in layout.packages]:
            return named[0]
    tests = [layout.modules[path] for path in layout.tests if path in layout.modules]
    imported = {item.specifier for module in tests for item in module.imports}
    free = {name for module in tests for name in module.free}
    for runner, specifier in (("node", "node:test"), ("vitest", "vitest"), ("jest", "@jest/globals")):
        if specifier in imported:
            return runner
    if asked := [name for name in _RUNNERS if layout.project.spec.mentions(name) or name in imported]:
        return asked[0]
    return "jest" if free & {"expect", "jest", "beforeAll", "afterAll"} else "node"


def test_script(layout: Layout, runner: str, *, esm: bool) -> str:
    files = shlex.join(f"./{path}" if path.startswith("-") else path for path in layout.tests)
    if runner == "vitest":
        return "vitest run --globals"
    if runner == "jest":
        # A test that imports a server leaves it listening.
        flags = " --runInBand --forceExit" if any(module.listens for module in layout.modules.values()) else ""
        is_native = esm and not layout.is_typescript
        return ("node --experimental-vm-modules node_modules/jest/bin/jest.js" if is_native else "jest") + flags
    if runner == "mocha":
        return f"mocha --exit {'--import tsx ' * layout.is_typescript}{files}"
    flags = " --test-force-exit --test-concurrency=1" if any(m.listens for m in layout.modules.values()) else ""
    return f"{'tsx' if layout.is_typescript else 'node'} --test{flags} {files}"


def count(output: str, outcome: str) -> int | None:
    """How many tests did "pass" or "fail", in the summary of any of the runners."""
    patterns = (
        rf"^[#ℹ] {outcome} (\d+)",
        rf"^\s*Tests:? .*?(\d+) {outcome}ed",
        rf"^\s*(\d+) {outcome}ing",
    )
    return next((int(match[1]) for pattern in patterns if (match := re.search(pattern, output, re.M))), None)
