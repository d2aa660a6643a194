"""Mends that hold for every language."""

import re
from collections.abc import Sequence

from codeteam.spec.languages import language_of
from codeteam.stacks import stack_of
from codeteam.stacks.project import Mending
from codeteam.stacks.stack import Stack

GITIGNORE = ".gitignore"
_ALWAYS_IGNORED = (".env", ".DS_Store")
_FENCE = re.compile(r"```[\w+#.-]*\s*|</?file\b[^<>]*>\s*")


def strip_fences(mending: Mending) -> None:
    """Code may hold fences in its strings, so a file is touched only at its ends, or where that makes it parse."""
    for path, text in list(mending.project.texts.items()):
        stack = stack_of(path)
        is_code = stack or language_of(path) or path.endswith((".json", ".toml", ".yaml", ".yml", "requirements.txt"))
        if not is_code or not ("```" in text or "file" in text):
            continue
        lines = text.strip("\r\n").splitlines(keepends=True)
        fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
        if not fences:
            continue
        candidates = [lines[1:] if fences == [0] else lines[: fences[0]]] if len(fences) == 1 else []
        candidates += (
            [lines[start + 1 : end] for start, end in ((fences[0], fences[-1]), fences[:2])] if fences[1:] else []
        )
        for kept in ("".join(candidate) for candidate in candidates):
            broken = stack and stack.syntax_problem(path, text)
            if kept.strip() and (fences[0] == 0 or (broken and stack and not stack.syntax_problem(path, kept))):
                mending.write(path, kept if kept.endswith("\n") else f"{kept}\n", "Removed a Markdown fence")
                break


def scaffold_gitignore(mending: Mending, stacks: Sequence[Stack]) -> None:
    wanted = dict.fromkeys([*(line for stack in stacks for line in stack.ignores), *_ALWAYS_IGNORED])
    lines = mending.project.texts.get(GITIGNORE, "").splitlines()
    present = {line.strip("/") for line in lines}
    if missing := [line for line in wanted if line.strip("/") not in present]:
        mending.write(GITIGNORE, "\n".join([*lines, *missing, ""]), "Listed what git should ignore", manifest=True)
