"""The commands of each language that has no stack of its own. They are all that a new one needs."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Toolchain:
    """Commands are for a shell. In them {file} is one source, {files} those to compile, and {name} the program."""

    program: str
    package: str | None  # on conda-forge; without one, the program has to be on PATH
    run: str
    syntax: str = ""
    build: str = ""
    test: str = ""  # runs one file, where `run` will not do
    main: str = ""  # a regular expression for the function that starts a compiled program
    needs_jdk: bool = False
    lists_settings: tuple[str, ...] = ()  # arguments that print the files it is set up by, with commas between them
    # By a manifest's name: the program that reads it, and the commands that build and, where it is known, run.
    manifests: dict[str, tuple[str, str, str]] = field(default_factory=dict)


_INCLUDE = "-I. -Isrc -Iinclude"
_MAIN = r"\bmain *\([^)]*\)\s*\{"
_C_MANIFESTS = {"CMakeLists.txt": ("cmake", "cmake -B build && cmake --build build", "")}

TOOLCHAINS = {
    "ruby": Toolchain("ruby", "ruby", "ruby {file}", "ruby -c {file}", test="ruby -I. -Ilib -Itest {file}"),
    "php": Toolchain(
        "php",
        "php",
        "php {file}",
        "php -l {file}",
        test="php -d zend.assertions=1 {file}",
        lists_settings=("-r", "echo ',', php_ini_loaded_file(), ',', php_ini_scanned_files();"),
    ),
    "lua": Toolchain("lua", "lua", "lua {file}", "luac -p {file}"),
    "perl": Toolchain("perl", "perl", "perl {file}", "perl -I. -Ilib -c {file}", test="perl -I. -Ilib {file}"),
    "shell": Toolchain("bash", "bash", "bash {file}", "bash -n {file}"),
    "c": Toolchain(
        "cc",
        "c-compiler",
        "./{name}",
        build=f"cc {_INCLUDE} -o {{name}} {{files}} -lm -pthread",
        main=_MAIN,
        manifests=_C_MANIFESTS,
    ),
    "cpp": Toolchain(
        "c++",
        "cxx-compiler",
        "./{name}",
        build=f"c++ -std=c++20 {_INCLUDE} -o {{name}} {{files}} -pthread",
        main=_MAIN,
        manifests=_C_MANIFESTS,
    ),
    "kotlin": Toolchain(
        "kotlinc",
        "kotlin",
        "java -jar {name}.jar",
        build="kotlinc {files} -include-runtime -d {name}.jar",
        main=r"\bfun main\(",
        needs_jdk=True,
    ),
    "swift": Toolchain(
        "swiftc",
        None,
        "./{name}",
        build="swiftc -o {name} {files}",
        manifests={"Package.swift": ("swift", "swift build --disable-sandbox", "swift run --disable-sandbox")},
    ),
    "csharp": Toolchain(
        "dotnet", None, "dotnet run --no-build --", build="dotnet build --disable-build-servers --source ."
    ),
}
