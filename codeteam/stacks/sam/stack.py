"""The stages of a SAM project."""

import posixpath
import re

import yaml

from codeteam.report import Problem
from codeteam.sandbox import Response
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.sam import lint, mends
from codeteam.stacks.sam.cfn_lint import CfnLint
from codeteam.stacks.sam.events import Event, sample
from codeteam.stacks.sam.invoke import answer, invoke
from codeteam.stacks.sam.template import NAMES, Function, functions, load, templates
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Stack, StageResult

_ESBUILD = "esbuild@0.25"
_BUNDLING_ERROR = re.compile(r"\[ERROR\] (.*)\n+ +([^\s:]+):(\d+):")


class SamStack(Stack):
    name = "sam"
    ignores = (".aws-sam/",)
    comment = "#"

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._cfn_lint = CfnLint(scratch)
        self._esbuild_home = scratch.packages / "esbuild"

    @classmethod
    def owns(cls, path: str) -> bool:
        return posixpath.basename(path) in NAMES

    @classmethod
    def applies(cls, project: Project) -> bool:
        return bool(templates(project)) or (project.spec.kind == "sam" and bool(project.expected))

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        if "AWS" not in source:  # some other program's template, which need not be YAML until it is filled in
            return None
        try:
            load(source)
        except (yaml.YAMLError, ValueError) as error:
            mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
            return Problem(
                check="syntax", file=path, line=mark and mark.line + 1, message=f"This is not valid YAML: {cause}."
            )
        return None

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        """What a handler must fit."""
        wanted = r" *(?:(?:CodeUri|Handler|Runtime|Path|Method|[A-Z_]{3,}):.*|Type: *(?:\w*Api|SQS|SNS|S3|Schedule)\s*)"
        return "\n".join(line.strip() for line in source.splitlines() if re.fullmatch(wanted, line))

    def roots(self, project: Project) -> list[str]:
        return [function.source for function in functions(project) if function.source]

    def lint(self, project: Project) -> list[Problem]:
        return list(lint.lint(project))

    def mend(self, mending: Mending) -> None:
        mends.mend(mending)

    def prefetch(self, project: Project) -> None:
        self._cfn_lint.install()

    def install(self, project: Project) -> StageResult | None:
        problem = self._cfn_lint.install()
        if not problem and any(it.esbuild is not None and not _has_esbuild(it) for it in functions(project)):
            problem = self._fetch_esbuild()
        return StageResult([problem]) if problem else None

    def build(self, project: Project) -> StageResult | None:
        problems = [it for path, text in templates(project).items() for it in self._cfn_lint.check(path, text)]
        bundled = [function for function in functions(project) if function.esbuild is not None]
        problems += filter(None, map(self._bundle, bundled))
        return StageResult(problems, name="template", detail="cfn-lint and esbuild" if bundled else "cfn-lint")

    def exercise(self, project: Project) -> StageResult | None:
        calls, skipped = [], []
        for function in functions(project):
            if not function.is_callable:
                reason = f"only Node and Python handlers can be called, not {function.runtime or 'this one'}"
                skipped.append(unverified("handlers", function.name, reason))
                continue
            for event in function.events or (Event("test"),):
                queries = [it.query for it in project.spec.routes if event.serves(it.method, it.path)]
                calls += [invoke(self.scratch, function, event, query) for query in dict.fromkeys(["", *queries])]
        passed = calls.count(None)
        problems, detail = [*skipped, *filter(None, calls)], f"{passed} of {len(calls)} sample events"
        return StageResult(problems, name="handlers", detail=detail, passed=passed) if calls or skipped else None

    def respond(self, project: Project, method: str, target: str, body: str | None) -> Response | None:
        for function in (it for it in functions(project) if it.is_callable):
            for event in (it for it in function.events if it.serves(method, target.partition("?")[0])):
                return answer(self.scratch, function, sample(event, target, method, body))
        return Response(404, '{"message":"Not Found"}')

    def _fetch_esbuild(self) -> Problem | None:
        """SAM also takes the machine's own, so a project need not declare it. Node's stack brings npm."""
        scratch = self.scratch
        if (self._esbuild_home / "node_modules/.bin/esbuild").exists():
            return None
        argv = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", str(self._esbuild_home), _ESBUILD]
        env = {"NPM_CONFIG_CACHE": str(scratch.downloads / "npm"), "NPM_CONFIG_OFFLINE": "false"}
        env["NODE_DISABLE_COMPILE_CACHE"] = "1"  # checked code can write to it
        if scratch.fetch(argv, cwd=scratch.packages, env=env).ok:
            return None
        return unverified("install", "The project", "esbuild could not be downloaded")

    def _bundle(self, function: Function) -> Problem | None:
        project, source, built = function.project, function.source or "", function.built
        modules = (self.scratch.root if _has_esbuild(function) else self._esbuild_home) / "node_modules"
        listed = (function.esbuild or {}).get("External")
        external = list(listed) if isinstance(listed, list) else []
        if not any('"@aws-sdk/' in text for text in project.sources("package.json").values()):
            external.append("@aws-sdk/*")  # Lambda brings it
        flags = ["--bundle", "--platform=node", "--sourcemap=inline", "--log-level=error", f"--outfile={built}"]
        flags += [f"--format={'esm' if built.endswith('.mjs') else 'cjs'}", *(f"--external:{it}" for it in external)]
        if (outcome := self.scratch.run([modules / ".bin/esbuild", f"./{source}", *flags])).ok:
            return None
        error = _BUNDLING_ERROR.search(outcome.stderr)
        if error and error[2] in project.texts:
            return Problem(check="bundle", file=error[2], line=int(error[3]), message=f"esbuild: {error[1]}")
        message = f"esbuild {outcome.breach or 'failed: ' + excerpt(outcome.stderr, 3, head=True)}"
        return Problem(check="bundle", file=source, message=message)


def _has_esbuild(function: Function) -> bool:
    return bool(re.search(r'"esbuild"\s*:\s*"[~^]?(?:\d|latest)', function.project.texts.get("package.json", "")))
