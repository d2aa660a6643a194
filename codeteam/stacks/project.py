"""A project as the checker sees it: its files, and what was asked for."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from codeteam.plan import Plan
from codeteam.report import Mend
from codeteam.spec import Spec
from codeteam.spec.languages import language_of, main_language, simple_commands
from codeteam.store.workspace import Workspace

_TEST_NAME = re.compile(
    r"(?:test_.*|.*_test|tests?)\.(?:py|rb|php|lua|pl|sh|c|cc|cpp|rs)|.*_test\.(?:go|[cm]?[jt]s)|.*_spec\.(?:rb|lua)"
    r"|(?:.*[.-])?(?:tests?|spec)\.(?:[cm]?[jt]sx?|py)|(?:Test[A-Z]\w*|\w*Tests?)\.(?:java|kt|php|cs|swift)|.*\.t"
)
_TEST_FOLDERS = {"test", "tests", "__tests__"}


def is_test(path: str) -> bool:
    """Whether a source file holds tests, or serves them."""
    file = PurePosixPath(path)
    in_test_folder = bool(_TEST_FOLDERS.intersection(file.parts[:-1]) and language_of(path))
    return in_test_folder or file.name == "conftest.py" or bool(_TEST_NAME.fullmatch(file.name))


@dataclass
class Project:
    spec: Spec
    plan: Plan
    paths: list[str]  # every file, text or not
    texts: dict[str, str]
    links: dict[str, str] = field(default_factory=dict)  # files that are reached through a link, and where each is

    @classmethod
    def read(cls, workspace: Workspace, spec: Spec, plan: Plan | None) -> "Project":
        paths = workspace.files()
        texts = {path: text for path in paths if (text := workspace.read(path)) is not None}
        return cls(spec, plan or Plan(), paths, texts)

    def with_links(self, workspace: Workspace) -> "Project":
        """A link inside the project counts as a copy of what it leads to."""
        links = {
            link + path.removeprefix(target): path
            for link, target in workspace.links().items()
            for path in self.paths
            if path == target or path.startswith(f"{target}/")
        }
        texts = self.texts | {link: self.texts[path] for link, path in links.items() if path in self.texts}
        return Project(self.spec, self.plan, [*self.paths, *links], texts, links)

    @property
    def expected(self) -> list[str]:
        """The files that exist, and those that the plan has yet to bring."""
        return list(dict.fromkeys([*self.paths, *self.plan.paths]))

    @property
    def code(self) -> list[str]:
        """The text of each source file, in any language."""
        return [text for path, text in self.texts.items() if language_of(path)]

    @property
    def shown_commands(self) -> list[list[str]]:
        """The words of each command in the examples."""
        return [words for example in self.spec.examples for words in simple_commands(example.command)]

    @property
    def language(self) -> str | None:
        """That of most of its code. What lies among the tests may be only their input."""
        paths, asked = self.expected, self.spec.language
        own = main_language([path for path in paths if not is_test(path)], asked)
        return own or main_language(paths, asked)

    def is_written_in(self, language: str) -> bool:
        """Unlike one that only has a sample or a helper script in that language."""
        paths = self.expected
        if language == "shell" and any(path.endswith(".html") for path in paths):
            return False
        is_asked = self.spec.language == language != "shell" and language in map(language_of, paths)
        return is_asked or self.language == language

    def sources(self, *suffixes: str) -> dict[str, str]:
        return {path: text for path, text in self.texts.items() if path.endswith(suffixes)}


@dataclass
class Mending:
    """One pass of mends. `project` always shows the files as they now are."""

    project: Project
    workspace: Workspace
    scaffold: bool = False  # manifests are ours, to create and to keep in step
    only: frozenset[str] | None = None
    mends: list[Mend] = field(default_factory=list)

    def sources(self, *suffixes: str) -> dict[str, str]:
        """The files that may be touched, and whose imports the manifests follow."""
        return {path: text for path, text in self.project.sources(*suffixes).items() if self.may_touch(path)}

    def may_touch(self, path: str) -> bool:
        return self.only is None or path in self.only

    def write(self, path: str, text: str, description: str, *, manifest: bool = False) -> None:
        """Does nothing where the text is the same, or where `only` spares the file. It never spares a manifest."""
        if self.project.texts.get(path) == text or not (manifest or self.may_touch(path)):
            return
        if path not in self.project.texts:
            if self.workspace.exists(path):  # ignored or not text, so we have not seen what it holds
                return
            self.project.paths.append(path)
        self.workspace.write(path, text)
        self.project.texts[path] = text
        self.mends.append(Mend(file=path, description=description))
