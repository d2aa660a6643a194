"""The architect of a change: sees a map of the project, and plans which files to create, modify or delete."""

from collections import Counter
from pathlib import PurePosixPath

from codeteam.check import interface
from codeteam.errors import SetupError
from codeteam.plan import Plan, PlannedFile
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.spec.acceptance import FILE as ACCEPTANCE
from codeteam.stacks.files import find_entry, in_writing_order
from codeteam.store.workspace import is_secret, same_file_key
from codeteam.team import earlier_specs, schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.edits import asks_for_removal, words
from codeteam.team.prompting import count_tokens, render
from codeteam.team.replies.plans import read_plan

_GENERATED = (
    ACCEPTANCE,
    "package-lock.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "uv.lock",
    "poetry.lock",
    "go.sum",
    ".min.js",
)
_INTERFACE_LINES = 30


class ChangeArchitect(Assignment[Plan]):
    role = "architect"

    def __init__(self, run: Run, earlier: Plan | None = None, comment: str = "") -> None:
        super().__init__(run, "the plan")
        self._earlier = earlier
        self._comment = comment
        self._texts = {path: text for path, text in run.workspace.texts().items() if not path.endswith(_GENERATED)}
        self._earlier_commands = earlier_specs.overridable(run)

    def prompt(self) -> Prompt:
        entries = self._map(self.room - count_tokens(self._text({})))
        if left_out := len(self._texts) - len(entries):
            self.run.note(
                f"The project is too large for the window: its map leaves out the {left_out} least related files"
            )
        small = self.run.model(self.role).is_small
        purpose = {"purpose": schemas.text(200)}
        actions = ["modify", "delete"] if asks_for_removal(self.run.spec.text) else ["modify"]
        new_paths = [name for name in self.run.spec.files if not find_named(name, list(self._texts))]
        # A small model fills its plan with whichever files are listed first.
        wanted = [path for path in entries if not small or _concerns(path, self.run.spec.text)] or list(entries)
        kinds = [schemas.record({"path": schemas.one_of(wanted), "action": schemas.one_of(actions)} | purpose)]
        if new_paths or not small:
            path = schemas.one_of(new_paths) if small else schemas.text(80)
            kinds.append(schemas.record({"path": path, "action": schemas.one_of(["create"])} | purpose))
        fields = {"files": schemas.array({"anyOf": kinds}, 3 if small else 30, least=1)}
        if self._earlier_commands:
            fields["overrides"] = schemas.array(schemas.one_of(self._earlier_commands), len(self._earlier_commands))
        return Prompt(self._text(entries), schema=schemas.record(fields), temperature=0.7 if self.complaints else 0.2)

    def read(self, text: str, prompt: Prompt) -> Plan:
        plan = read_plan(text)
        plan.overrides = [command for command in plan.overrides if command in self._earlier_commands]
        return complete_change(plan, self.run)

    def fallback(self) -> Plan:
        raise SetupError(
            f"{self.run.model(self.role).name} gave no usable plan: {self.complaints[-1]}. "
            "Name the files to change, or choose another --architect-model."
        )

    def _text(self, entries: dict[str, str]) -> str:
        return render(
            "plan_change",
            description=self.run.spec.text,
            entries=[entries[path] for path in sorted(entries)],
            left_out=len(self._texts) - len(entries),
            earlier_commands=self._earlier_commands,
            earlier=self._earlier,
            comment=self._comment,
            complaint=self.complaints[-1] if self.complaints else "",
        )

    def _map(self, room: int) -> dict[str, str]:
        """The most related files with their interfaces, then others by name alone, as far as the room goes."""
        entries: dict[str, str] = {}
        left = room
        for path in by_relevance(self._texts, self.run.spec.text):
            lines = interface(path, self._texts[path]).strip().splitlines() if left > room // 4 else []
            more = [f"and {len(lines) - _INTERFACE_LINES} more lines"] if len(lines) > _INTERFACE_LINES else []
            for entry in ("\n    ".join([f"- {path}", *lines[:_INTERFACE_LINES], *more]), f"- {path}"):
                if (size := count_tokens(entry) + 1) <= left:
                    entries[path], left = entry, left - size
                    break
        return entries


def complete_change(plan: Plan, run: Run) -> Plan:
    """The disk, not the model, says whether a file is created or modified. Raises Complaint."""
    existing = {same_file_key(path): path for path in run.workspace.files()}
    files: dict[str, PlannedFile] = {}
    for file in plan.files:
        path = existing.get(same_file_key(file.path), file.path)
        exists = run.workspace.exists(path)
        hidden = not exists and (run.output / path).exists()
        if is_secret(path) or hidden or (exists and run.workspace.read(path) is None):
            raise Complaint(f"{path} is not a file that may be changed")
        if file.action == "delete" and not asks_for_removal(run.spec.text):
            raise Complaint(f"nobody asked to delete {path}")
        if exists or file.action != "delete":
            action = "delete" if file.action == "delete" else "modify" if exists else "create"
            files[path] = file.model_copy(update={"path": path, "action": action})
    if not files:
        raise Complaint("it lists no files")
    ordered = in_writing_order(list(files.values()), find_entry(run.spec, list(existing.values())))
    return Plan(files=ordered, overrides=plan.overrides)


def _concerns(path: str, request: str) -> bool:
    """Documents and dotfiles do only where the request speaks of them."""
    file = PurePosixPath(path)
    return not (file.suffix == ".md" or file.name.startswith(".")) or file.stem.lower().strip(".") in request.lower()


def by_relevance(texts: dict[str, str], request: str) -> list[str]:
    """Files that the request names come first, then those that share its rarer words."""
    wanted = set(words(request))
    shared = {path: wanted.intersection(words(text[:100_000])) for path, text in texts.items()}
    spread = Counter(word for found in shared.values() for word in found)

    def score(path: str) -> float:
        named = 100 * (PurePosixPath(path).name in request) + 2 * len(wanted.intersection(words(path)))
        return named + sum(1 / spread[word] for word in shared[path])

    return sorted(texts, key=lambda path: (-score(path), path.count("/"), path))
