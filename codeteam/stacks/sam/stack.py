"""The stages of a SAM project."""

import posixpath
import re

import yaml

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.node.catalogue import VERSIONS
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.layout import Layout
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.sam import rules
from codeteam.stacks.sam.cfn_lint import CfnLint
from codeteam.stacks.sam.invoking import invoke
from codeteam.stacks.sam.template import NAMES, Event, Function, functions, load, templates
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Stack, StageResult

_BUNDLING_ERROR = re.compile(r"\[ERROR\] (.*)\n+ +([^\s:]+):(\d+):")


class SamStack(Stack):
    name = "sam"
    ignores = (".aws-sam/",)
    comment = "#"

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._cfn_lint = CfnLint(scratch)
        self._installer = Installer(scratch)

    @classmethod
    def owns(cls, path: str) -> bool:
        return posixpath.basename(path) in NAMES

    @classmethod
    def applies(cls, project: Project) -> bool:
        return bool(templates(project)) or (project.spec.sam and bool(project.expected))

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        if "AWS" not in source:  # some other program's template, which need not be YAML until it is filled in
            return None
        try:
            load(source)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            return Problem(check="syntax", file=path, line=line, message=f"This is not valid YAML: {error.problem}.")
        except (yaml.YAMLError, ValueError) as error:
            return Problem(
                check="syntax", file=path, message=f"This is not valid YAML: {excerpt(str(error), 1, head=True)}"
            )
        return None

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        """What a handler must fit."""
        wanted = r" *(?:(?:CodeUri|Handler|Runtime|Path|Method|[A-Z_]{3,}):.*|Type: *(?:\w*Api|SQS|SNS|S3|Schedule)\s*)"
        return "\n".join(line.strip() for line in source.splitlines() if re.fullmatch(wanted, line))

    def roots(self, project: Project) -> list[str]:
        layout = Layout(project)
        return [source for function in functions(project) if (source := function.source(layout))]

    def lint(self, project: Project) -> list[Problem]:
        return list(rules.lint(project))

    def mend(self, mending: Mending) -> None:
        rules.mend(mending)

    def prefetch(self, project: Project) -> None:
        self._cfn_lint.install()

    def install(self, project: Project) -> StageResult | None:
        problems = self._cfn_lint.install()
        layout = Layout(project)
        if any(function.esbuild is not None for function in functions(project)) and "esbuild" not in layout.packages:
            self._installer.prepare()
            problems += self._installer.stage("", {"esbuild": VERSIONS["esbuild"]})
        return StageResult(problems) if problems else None

    def build(self, project: Project) -> StageResult | None:
        layout = Layout(project)
        problems = [it for path, text in templates(project).items() for it in self._cfn_lint.check(path, text)]
        bundled = [function for function in functions(project) if function.esbuild is not None]
        problems += [problem for function in bundled if (problem := self._bundle(layout, function))]
        return StageResult(problems, name="template", detail="cfn-lint and esbuild" if bundled else "cfn-lint")

    def exercise(self, project: Project) -> StageResult | None:
        layout, step, calls = Layout(project), StageResult(name="handlers"), 0
        for function in functions(project):
            source = function.source(layout)
            if not source or not (function.is_node or function.is_python):
                reason = f"only Node and Python handlers can be called, not {function.runtime or 'this one'}"
                step.problems.append(unverified("handlers", function.name, reason))
                continue
            for event in function.events or (Event("test"),):
                queries = [endpoint.query for endpoint in project.spec.endpoints if rules.serves(event, endpoint)]
                for query in dict.fromkeys(["", *queries]):
                    problem = invoke(self.scratch, project, function, source, _built(function, source), event, query)
                    step.problems += [problem] if problem else []
                    step.passed += not problem
                    calls += 1
        step.detail = f"{step.passed} of {calls} sample events"
        return step if calls or step.problems else None

    def _bundle(self, layout: Layout, function: Function) -> Problem | None:
        if not (source := function.source(layout)) or function.esbuild is None:
            return None
        modules = self.scratch.root if "esbuild" in layout.packages else self._installer.stage_folder("")
        external = function.esbuild.get("External")
        is_declared = any(name.startswith("@aws-sdk/") for name in layout.packages_for(source))
        external = [*(external if isinstance(external, list) else []), *["@aws-sdk/*"] * (not is_declared)]
        built = _built(function, source)
        flags = ["--bundle", "--platform=node", "--sourcemap=inline", "--log-level=error", f"--outfile={built}"]
        flags += [f"--format={'esm' if built.endswith('.mjs') else 'cjs'}", *(f"--external:{it}" for it in external)]
        outcome = self.scratch.run([modules / "node_modules/.bin/esbuild", f"./{source}", *flags])
        if outcome.ok:
            return None
        error = _BUNDLING_ERROR.search(outcome.stderr)
        if error and error[2] in layout.project.texts:
            return Problem(check="bundle", file=error[2], line=int(error[3]), message=f"esbuild: {error[1]}")
        message = f"esbuild {outcome.breach or 'failed: ' + excerpt(outcome.stderr, 3, head=True)}"
        return Problem(check="bundle", file=source, message=message)


def _built(function: Function, source: str) -> str:
    if function.esbuild is None:
        return source if source.endswith("js") else posixpath.join(function.folder, f"{function.module}.js")
    suffix = ".mjs" if function.esbuild.get("Format") == "esm" else ".cjs"
    name = re.sub(r"\W", "_", function.name)
    return posixpath.join(posixpath.dirname(source), ".aws-sam", name + suffix)
