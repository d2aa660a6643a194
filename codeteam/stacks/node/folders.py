"""A project may hold several packages, each in a folder with its own package.json."""

import shlex
from dataclasses import replace

from codeteam.plan import Plan
from codeteam.stacks.node.layout import MANIFEST, Layout, is_source
from codeteam.stacks.project import Project
from codeteam.stacks.stack import StageResult


def packages_of(project: Project) -> dict[str, Layout]:
    """The project and each folder with a package.json of its own, as if that were all there is."""
    whole = Layout(project)
    owners = {path: whole.manifest_of(path).removesuffix(MANIFEST) for path in project.expected}
    folders = sorted({owner for path, owner in owners.items() if is_source(path)} | ({""} if whole.manifest else set()))
    if folders == [""]:
        return {"": whole}
    layouts = {}
    for folder in folders:
        paths = [path.removeprefix(folder) for path in project.paths if owners[path] == folder]
        texts = {path: project.texts[folder + path] for path in paths if folder + path in project.texts}
        layouts[folder] = Layout(Project(replace(project.spec, sam=whole.is_sam), Plan(), paths, texts))
    return layouts


def inside(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(folder.rstrip('/'))} && {command})" if folder and command else command


def within(folder: str, step: StageResult | None) -> StageResult | None:
    """With paths from the project's root again."""
    if step is None:
        return None
    problems = [
        p.model_copy(update={"file": p.file and folder + p.file, "suspects": [folder + path for path in p.suspects]})
        for p in step.problems
    ]
    return replace(step, problems=problems, command=inside(folder, step.command))


def together(steps: "list[StageResult | None] | list[StageResult]") -> StageResult | None:
    ran = [step for step in steps if step]
    if len(ran) < 2:
        return next(iter(ran), None)
    problems = [problem for step in ran for problem in step.problems]
    detail = ", ".join(step.detail for step in ran if step.detail)
    return StageResult(problems, " && ".join(step.command for step in ran), detail, sum(step.passed for step in ran))
