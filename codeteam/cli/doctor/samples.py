"""The smallest project for each toolchain, which is checked as any other would be."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from codeteam.check import Checker
from codeteam.errors import SetupError
from codeteam.spec import Spec
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox


@dataclass(frozen=True)
class Sample:
    command: str  # prints 42; a page has none
    files: dict[str, str]

    def trouble(self) -> str:
        """Why it does not run in the sandbox. Empty where it does."""
        spec = Spec.parse(f"$ {self.command}\n42\n") if self.command else Spec()
        with (
            tempfile.TemporaryDirectory(prefix="codeteam-sample-") as folder,
            Checker(spec, Toolbox(lambda question: False)) as checker,
        ):
            workspace = Workspace(Path(folder))
            for path, text in self.files.items():
                workspace.write(path, f"{text}\n")
            try:
                report = checker.check(workspace)
            except SetupError as error:
                return str(error)
        return "" if report.status == "verified" else report.problems[0].message


_C = '#include <stdio.h>\nint main(void) { printf("%d\\n", 6 * 7); return 0; }'
_JAVA = "public class Main { public static void main(String[] words) { System.out.println(6 * 7); } }"
_CARGO = '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"'
_CSPROJ = (
    '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>'
    "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>"
)
SAMPLES = {
    "python": Sample("python main.py", {"main.py": "print(6 * 7)"}),
    "browser": Sample("", {"index.html": "<!doctype html>\n<html><title>Sample</title><h1>A page</h1></html>"}),
    "node": Sample("node main.js", {"main.js": "console.log(6 * 7);"}),
    "go": Sample(
        "go run . 2>&1",
        {"go.mod": "module sample\n\ngo 1.18", "main.go": "package main\n\nfunc main() { println(6 * 7) }"},
    ),
    "cargo": Sample("cargo run", {"Cargo.toml": _CARGO, "src/main.rs": 'fn main() { println!("{}", 6 * 7); }'}),
    "javac": Sample("java Main", {"Main.java": _JAVA}),
    "make": Sample("make -s", {"Makefile": "all:\n\texpr 40 + 2"}),
    "cc": Sample("./main", {"main.c": _C}),
    "c++": Sample("./main", {"main.cpp": _C.replace("stdio.h", "cstdio")}),
    "ruby": Sample("ruby main.rb", {"main.rb": "puts 6 * 7"}),
    "php": Sample("php main.php", {"main.php": "<?php echo 6 * 7, PHP_EOL;"}),
    "lua": Sample("lua main.lua", {"main.lua": "print(6 * 7)"}),
    "perl": Sample("perl main.pl", {"main.pl": 'use strict;\nprint 6 * 7, "\\n";'}),
    "bash": Sample("bash main.sh", {"main.sh": "echo $((6 * 7))"}),
    "kotlinc": Sample("java -jar main.jar", {"Main.kt": "fun main() { println(6 * 7) }"}),
    "swiftc": Sample("./main", {"main.swift": "print(6 * 7)"}),
    "dotnet": Sample(
        "dotnet run --no-build", {"App.csproj": _CSPROJ, "Program.cs": "System.Console.WriteLine(6 * 7);"}
    ),
}
