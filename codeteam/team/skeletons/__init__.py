"""The start of a file as the plan implies it: imports, a signature, reading the input. Never any logic."""

from pathlib import PurePosixPath

from codeteam.team.skeletons.go import GoSkeleton
from codeteam.team.skeletons.node import NodeSkeleton
from codeteam.team.skeletons.outline import Outline, Skeleton
from codeteam.team.skeletons.python import PythonSkeleton

__all__ = ["Outline", "skeleton_for"]

_BY_SUFFIX: dict[str, Skeleton] = {
    ".py": PythonSkeleton(),
    ".go": GoSkeleton(),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), NodeSkeleton()),
}


def skeleton_for(path: str) -> Skeleton | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
