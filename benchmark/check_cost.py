"""What a check costs beside the bare toolchain commands: `python -m benchmark.check_cost`, from a checkout."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from codeteam.check import Checker
from codeteam.spec import Spec
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

_REPEATS = 5
_DESCRIPTION = "It prints a number."


def python_project(size: int) -> tuple[dict[str, str], str]:
    """The files, and the bare commands that check them."""
    names = [f"part{number}" for number in range(size - 1)]
    files = {f"{name}.py": f"def {name}(n):\n    return n + {len(name)}\n" for name in names}
    imports = "".join(f"from {name} import {name}\n" for name in names)
    return files | {"main.py": f"{imports}print({_sum(names)})\n"}, "python3 -m compileall -qf . && python3 main.py"


def typescript_project(size: int) -> tuple[dict[str, str], str]:
    names = [f"part{number}" for number in range(size - 1)]
    files = {f"src/{name}.ts": f"export const {name} = (n: number) => n + {len(name)};\n" for name in names}
    imports = "".join(f"import {{ {name} }} from './{name}';\n" for name in names)
    files["src/main.ts"] = f"{imports}console.log({_sum(names)});\n"
    scripts = {"build": "tsc", "start": "node dist/main.js"}
    files["package.json"] = json.dumps({"scripts": scripts, "devDependencies": {"typescript": "^5.6.3"}})
    files["tsconfig.json"] = json.dumps({"compilerOptions": {"outDir": "dist", "module": "commonjs"}})
    return files, "npm install --prefer-offline --no-audit && npm run build && npm start"


def go_project(size: int) -> tuple[dict[str, str], str]:
    names = [f"part{number}" for number in range(size - 1)]
    files = {f"{name}.go": f"package main\n\nfunc {name}(n int) int {{ return n + {len(name)} }}\n" for name in names}
    # Another text each time, or Go would answer the bare commands from its cache.
    files["main.go"] = f"package main\n\nfunc main() {{ println({_sum(names)}, {time.time_ns()}) }}\n"
    return files | {"go.mod": "module parts\n\ngo 1.22\n"}, "go build -o /dev/null ./... && go vet ./... && go run ."


def _sum(names: list[str]) -> str:
    return " + ".join(f"{name}(1)" for name in names)


def _check(folder: Path, commands: str) -> None:
    with Checker(Spec.parse(_DESCRIPTION), Toolbox(lambda question: False)) as checker:
        report = checker.check(Workspace(folder))
    if report.status != "verified":
        raise SystemExit(f"The check did not pass: {report.problems[0]}")


def _bare(folder: Path, commands: str) -> None:
    subprocess.run(commands, shell=True, cwd=folder, check=True, capture_output=True)


def median_seconds(
    action: Callable[[Path, str], None], project: Callable[[int], tuple[dict[str, str], str]], size: int
) -> float:
    """Each time on a fresh copy. The first, which fills the download caches, does not count."""
    seconds = []
    for _ in range(1 + _REPEATS):
        with tempfile.TemporaryDirectory() as folder:
            files, commands = project(size)
            for path, text in files.items():
                Workspace(Path(folder)).write(path, text)
            began = time.monotonic()
            action(Path(folder), commands)
            seconds.append(time.monotonic() - began)
    return statistics.median(seconds[1:])


if __name__ == "__main__":
    for project in (python_project, typescript_project, go_project):
        for size in (11, 110):
            bare, checked = (median_seconds(action, project, size) for action in (_bare, _check))
            print(f"{project.__name__}, {size} files: bare commands {bare:.2f} s, check {checked:.2f} s")
