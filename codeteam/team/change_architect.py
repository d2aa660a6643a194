"""The architect of a change: sees a map of the project, and plans which files to create, modify or delete."""

from functools import cache

from codeteam.check import interface
from codeteam.errors import SetupError
from codeteam.plan import NEW_CODE, Plan, PlannedFile
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.stacks.files import find_entry, in_writing_order
from codeteam.store.workspace import is_secret, same_file_key
from codeteam.team import earlier_specs, excerpts, schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.edits import asks_for_removal
from codeteam.team.prompting import count_tokens, render
from codeteam.team.replies.plans import read_plan

_INTERFACE_LINES = 30
_MOST_PARTS = 12


class ChangeArchitect(Assignment[Plan]):
    role = "architect"

    def __init__(self, run: Run, earlier: Plan | None = None, comment: str = "") -> None:
        super().__init__(run, "the plan")
        self._earlier = earlier
        self._comment = comment
        self._texts = excerpts.original_texts(run)
        self._shown = excerpts.for_reference(run)
        self._detailed: set[str] = set()  # the files whose parts the map has room for
        self._labels = cache(self._find_labels)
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
        wanted = [path for path in entries if not small or excerpts.concerns(path, self.run.spec.text)] or list(entries)
        kinds = [
            schemas.record({"path": schemas.one_of([path]), "part": schemas.one_of([*labels, NEW_CODE])} | purpose)
            for path in wanted
            if path in self._detailed and (labels := self._labels(path))
        ]
        in_parts = {path for path in self._detailed if self._labels(path) and "delete" not in actions}
        if whole := [path for path in wanted if path not in in_parts]:
            kinds.append(schemas.record({"path": schemas.one_of(whole), "action": schemas.one_of(actions)} | purpose))
        if new_paths or not small:
            path = schemas.one_of(new_paths) if small else schemas.text(80)
            kinds.append(schemas.record({"path": path, "action": schemas.one_of(["create"])} | purpose))
        fields = {"files": schemas.array({"anyOf": kinds}, 3 if small else 30, least=1)}
        if self._earlier_commands:
            fields["overrides"] = schemas.array(schemas.one_of(self._earlier_commands), len(self._earlier_commands))
        temperature = 0.7 if self.complaints or (self._earlier and not self._comment) else 0.2
        return Prompt(self._text(entries), schema=schemas.record(fields), temperature=temperature)

    def read(self, text: str, prompt: Prompt) -> Plan:
        plan = read_plan(text)
        plan.overrides = [command for command in plan.overrides if command in self._earlier_commands]
        return complete_change(plan, self.run)

    def fallback(self) -> Plan:
        raise SetupError(
            f"{self.run.model(self.role).name} gave no usable plan: {self.complaints[-1]}. "
            "Choose another --architect-model, or start anew and name the files to change."
        )

    def _text(self, entries: dict[str, str]) -> str:
        return render(
            "plan_change",
            reference=excerpts.shown(self._shown),
            description=self.run.spec.text,
            new_code=NEW_CODE if any(map(self._labels, self._detailed)) else "",
            entries=[entries[path] for path in sorted(entries)],
            left_out=len(self._texts) - len(entries),
            earlier_commands=self._earlier_commands,
            earlier=self._earlier,
            comment=self._comment,
            complaint=self.complaints[-1] if self.complaints else "",
        )

    def _find_labels(self, path: str) -> list[str]:
        """Of the parts of a long file that can be planned: those that are shown, else its likeliest."""
        if not excerpts.is_long(text := self._texts[path]):
            return []
        shown = [it for it in self._shown if it.path == path]
        more = excerpts.ranked({path: text}, excerpts.query_of(self.run))[:_MOST_PARTS]
        return list(dict.fromkeys(it.part.label for it in [*shown, *more]))

    def _map(self, room: int) -> dict[str, str]:
        """The most related files with their interfaces, then others by name alone, as far as the room goes."""
        entries: dict[str, str] = {}
        left = room
        for path in excerpts.by_relevance(self._texts, excerpts.query_of(self.run)):
            lines = []
            if left > room // 4:
                lines = self._labels(path) or interface(path, self._texts[path]).strip().splitlines()
                self._detailed.add(path)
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
        path = existing.get(same_file_key(file.path), run.workspace.links().get(file.path, file.path))
        exists = run.workspace.exists(path)
        hidden = not exists and (run.output / path).exists()
        if exists and file.action != "delete" and run.workspace.read(path) is None:
            raise Complaint(f"{path} is not UTF-8 text, so it cannot be changed")
        if is_secret(path) or hidden:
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
