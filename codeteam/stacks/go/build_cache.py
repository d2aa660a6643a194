"""The compiled standard library, kept between runs.

Only a build of a program that we wrote can write to the shared cache. A run's own cache, which project code can
write to, starts as copies of the small index entries and links to the large outputs, and those are read-only.
"""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from codeteam.sandbox import Policy
from codeteam.settings import data_home
from codeteam.stacks.scratch import Scratch


class BuildCache:
    def __init__(self, scratch: Scratch, go: Path, version: str) -> None:
        self._scratch = scratch
        self._go = go
        self._linked: set[str] = set()
        self.shared = data_home() / "tools" / "go-cache" / version
        self.own = scratch.cache / "go"
        self.shared.mkdir(parents=True, exist_ok=True)
        scratch.readable.append(self.shared)

    def provide(self, packages: set[str]) -> None:
        """Failing here costs only time: the project's own build compiles whatever is lacking."""
        wanted = {"runtime", *packages}  # even a program that imports nothing needs the runtime
        if not wanted <= self._linked:
            self._linked |= wanted
            self._compile(sorted(wanted))
            with suppress(OSError):
                self._link()

    def _compile(self, packages: list[str]) -> None:
        scratch = self._scratch
        # Go drops entries that have not been used for five days, so a stamp is trusted for less.
        stamps = [self.shared / f"{scratch.env['CGO_ENABLED']}-{name.replace('/', '.')}" for name in packages]
        if all(stamp.exists() and time.time() - stamp.stat().st_mtime < 4 * 86400 for stamp in stamps):
            return
        with tempfile.TemporaryDirectory(prefix="codeteam-go-") as name, scratch.waiting():
            folder = Path(name)
            imports = "".join(f'import _ "{package}"\n' for package in packages if "internal" not in package)
            (folder / "go.mod").write_text("module warm\n\ngo 1.18\n")
            (folder / "main.go").write_text(f"package main\n{imports}func main() {{}}\n")
            env = {name: value for name, value in scratch.env.items() if name.startswith(("GO", "CGO"))}
            env |= {"GOCACHE": str(self.shared), "GOFLAGS": "", "GOPROXY": "off", "GOMODCACHE": str(folder / "none")}
            policy = Policy(writable=[folder, self.shared], tools=[self._go], env=env, memory_mb=4096)
            # Vet's findings in our program are of no use, but its facts about the library are cached on the way.
            command = ["sh", "-c", '"$0" build "$@" && "$0" vet .', str(self._go), *packages]
            outcome = scratch.cleaned(scratch.sandbox.run(command, policy, cwd=folder, timeout=scratch.within(600)))
        for stamp in stamps if outcome.ok else ():
            stamp.touch()

    def _link(self) -> None:
        # Project code may have put links here, so nothing that exists is followed or overwritten.
        if self.own.is_symlink():
            return
        for source in self.shared.glob("[0-9a-f][0-9a-f]"):
            target = self.own / source.name
            if target.is_symlink():
                continue
            target.mkdir(parents=True, exist_ok=True)
            for name in set(os.listdir(source)) - set(os.listdir(target)):  # noqa: PTH208
                if name.endswith("-a"):
                    with (target / name).open("xb") as entry:
                        entry.write((source / name).read_bytes())
                else:
                    (target / name).symlink_to(source / name)
        with (self.own / "trim.txt").open("x") as trimmed:  # or Go would remove the links to older files
            trimmed.write(str(int(time.time())))
