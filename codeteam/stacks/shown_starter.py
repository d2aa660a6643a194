"""Which of a starter's files the writer of one file is shown, and the names that it must not borrow from them."""

import re
from pathlib import PurePosixPath

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.spec.languages import language_of
from codeteam.stacks.files import find_entry, sources
from codeteam.stacks.project import is_test
from codeteam.stacks.starter import starter_texts


def starter_for(spec: Spec, plan: Plan, path: str) -> dict[str, str]:
    """The files to show to whoever writes this one, with the entry last, as it is written."""
    texts = starter_texts(spec, path, _layers(plan) if spec.kind == "api" else 1)
    texts = dict(sorted(texts.items(), key=lambda it: it[0] == find_entry(spec, sources(list(texts)))))
    if is_test(path):
        return {file: text for file, text in texts.items() if is_test(file)}
    if language_of(path) or path.endswith(".html"):
        code = [it for it in texts if (language_of(it) or it.endswith(".html")) and not is_test(it)]
        return {it: texts[it] for it in _without_other_layers(spec, code, plan, path)}
    return {file: text for file, text in texts.items() if file == PurePosixPath(path).name}


def subject_patterns(spec: Spec) -> list[re.Pattern[str]]:
    """For the records that the starter's routes serve, as a word or a part of a name."""
    subjects = set(re.findall(r"""['"]/(\w+)s['"]""", "".join(starter_texts(spec).values())))
    return [re.compile(rf"(?<![A-Za-z]){it}|{it.title()}") for it in subjects]


def _without_other_layers(spec: Spec, starter: list[str], plan: Plan, path: str) -> list[str]:
    """Where the plan's folders pair the files off. Shown every layer, a small model writes them all in one file."""
    shown, planned = _places(spec, starter), _places(spec, sources(plan.paths))
    others = set(planned.values()) - {planned.get(path)}
    is_paired = spec.kind == "api" and len(others) > 1 and planned.get(path) in shown.values()
    return [it for it in starter if shown[it] not in others] if is_paired else starter


def _places(spec: Spec, paths: list[str]) -> dict[str, str]:
    """The name of each file's folder. The entry is a place of its own."""
    entry = find_entry(spec, paths)
    return {path: "/" if path == entry else PurePosixPath(path).parent.name for path in paths}


def _layers(plan: Plan) -> int:
    """The longest chain of imports. Two files are two layers, even where the plan does not say which imports which."""
    depths: dict[str, int] = {}
    for path in sources(plan.paths):
        depths[path] = 1 + max((depths.get(it, 0) for it in plan.file(path).depends_on), default=0)
    return max([min(len(depths), 2), *depths.values()])
