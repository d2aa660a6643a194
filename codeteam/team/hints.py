"""What the writer of a file is told besides the description: its part in the plan, and what is easy to miss."""

import re

from codeteam.check import interface, is_test, statements_of
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.stacks.files import find_entry, sources

_OWN_DATA = "Each test makes its own data, uses the ids that it gets back, and must hold whatever else is stored."


def repair_hints(path: str) -> list[str]:
    return ["Fix the cause, for any input, and keep the rest as it is.", *[_OWN_DATA] * is_test(path)]


def draft_hints(run: Run, plan: Plan, path: str) -> list[str]:
    spec = run.spec
    entry, purpose = find_entry(spec, plan.paths), plan.file(path).purpose
    hints = [f"{path}: {purpose}"] if purpose and len(plan.files) > 1 else []
    if is_test(path):
        return [*hints, "Write three to five short tests of the real program, with no mocks.", _OWN_DATA]
    user = entry or next((it for it in sources(plan.paths) if path in plan.file(it).depends_on), path)
    if path in sources(plan.paths) and path != user and spec.kind != "page":
        hints.append(f"Write all of this file's part, and only what {user}, which is written later, will call.")
        hints += ["It needs no main function."] * (spec.kind in ("command", "watcher"))
        # Written afresh, a file drops what others import from it, and is then taken back.
        if names := _names_in_use(run, plan, path):
            hints.append(f"Other files use these names from it, so it must still offer each: {', '.join(names)}.")
    if path == entry and (parts := sources(plan.file(path).depends_on)):
        hints.append(f"Call what is already written in {', '.join(parts)}, and do not write that again.")
    if path in sources(plan.paths) and spec.forbids_packages:
        hints.append("Use only the standard library, and any package that the description names.")
    if path == entry and spec.kind == "watcher" and not spec.packages:
        hints.append("It polls: a plain loop looks for what is new, and then sleeps.")
    is_unstored = spec.wants_server and spec.storage in ("", "memory") and not spec.services
    if path in sources(plan.paths) and is_unstored and any(it.does == "create" for it in spec.interface):
        hints.append("Unless the description says otherwise, there is no database: keep records in memory.")
    if path == entry and spec.wants_server and spec.port:
        hints.append(f"It listens on the port in PORT, or else on {spec.port}.")
    if path == entry and spec.kind == "command" and any(it.output for it in spec.examples):
        hints.append("It takes its input and prints its output exactly as the examples show, with no other words.")
        if all(it.command.startswith(f"{spec.program} ") and "<" not in it.command for it in spec.examples):
            hints.append("The examples give it command-line arguments, and type nothing at the keyboard.")
    elif path == entry and spec.kind == "command":  # or a small model prints the starter's messages
        hints.append(
            "It prints what the description says, in that format and language, "
            "and ends with the exit codes that it gives."
        )
    return hints


def _names_in_use(run: Run, plan: Plan, path: str) -> list[str]:
    source = run.workspace.read(path) or ""
    others = "\n".join(run.workspace.read(it) or "" for it in sources(plan.paths) if it != path)
    shared = set(re.findall(r"\w+", interface(path, source))) & set(re.findall(r"\w+", others))
    return [it.name for it in statements_of(path, source) if it.name in shared and not it.is_import]
