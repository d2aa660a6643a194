"""The architect names the places to edit, from a map of symbols and from where the request's scenarios fail."""

import re
from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath
from typing import Any

from codeteam.errors import SetupError
from codeteam.plan import Plan, PlannedFile
from codeteam.report import Problem
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.stacks.files import sources
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.changes.outline import Outline, is_short
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, strings_in, without_reasoning
from codeteam.team.replies.plans import check_paths, clean_path, read_plan

DEEDS = ("change", "add beside", "rename", "remove")  # a part's purpose opens with one of these
_MAP_TOKENS = 900
_CODE_TOKENS = 1300
_MOST_FAILURES = 3


class Locator(Assignment[Plan]):
    role = "architect"
    may_think = True

    def __init__(
        self, run: Run, outline: Outline, failures: Sequence[Problem], may_edit: Callable[[str], bool], **earlier: Any
    ) -> None:
        """`earlier` has the `plan` so far, the user's `comment` on it, and the `edits` that were made for it."""
        super().__init__(run, "the plan")
        self._outline = outline
        self._failures = failures[:_MOST_FAILURES]
        self._may_edit = may_edit
        self._earlier = earlier

    def prompt(self) -> Prompt:
        outline = self._outline
        listing = outline.listing(min(_MAP_TOKENS, self.room // 5))
        if len(listing) < len(outline.paths) and not self.complaints:
            self.run.note(f"The map leaves out the {len(outline.paths) - len(listing)} least related files")
        crashes = [place for it in self._failures for place in outline.at(it.file, it.line)]
        shown = outline.closest(min(_CODE_TOKENS, self.room // 4), crashes)
        names = [*(f"{path}: {it}" for path, labels in listing.items() for it in labels), *(it.name for it in shown)]
        # A long file is edited by its parts, and a small model that may name just the file does so.
        whole = [it for it, labels in listing.items() if not labels or is_short(outline.texts[it])]
        places = [*dict.fromkeys(names), *whole]
        edit = {"place": schemas.one_of(places), "verb": schemas.one_of(DEEDS), "what": schemas.text(240)}
        fields = {
            "approach": schemas.text(400),
            "edits": schemas.array(schemas.record(edit), 12),
            "new_files": schemas.array(schemas.record({"path": schemas.text(80), "what": schemas.text(240)}), 8),
            "old_files_to_delete": schemas.array(schemas.text(80), 8),
        }
        values = {"listing": listing, "shown": shown, "failures": self._failures, "complaint": self.complaint}
        text = render("places", spec=self.run.spec, **values, **self._earlier)
        is_again = self.complaints or self._earlier["plan"]
        return Prompt(text, schema=schemas.record(fields), temperature=0.6 if is_again else 0)

    def read(self, text: str, prompt: Prompt) -> Plan:
        fields = json_object(without_reasoning(text)) or {}
        plan = self._from(fields) if "edits" in fields else read_plan(text)
        return held_to_project(self.run, plan, self._may_edit)

    def fallback(self) -> Plan:
        """The files that the request names are a plan of sorts."""
        paths, spec = self._outline.paths, self.run.spec
        named = [path for name in (*spec.mentioned_files, *spec.files) if (path := find_named(name, paths))]
        if self._earlier["plan"] or named or len(sources(paths)) == 1:
            files = [PlannedFile(path=path, action="modify") for path in dict.fromkeys(named or sources(paths)[:1])]
            return self._earlier["plan"] or Plan(files=files)
        raise SetupError(
            f"{self.run.model(self.role).name} found no place for the change: {self.complaint}. "
            "Choose another --architect-model, or name the files in the request."
        )

    def _from(self, fields: dict[str, Any]) -> Plan:
        files: dict[str, PlannedFile] = {}
        whole = set()
        lists = (fields.get(key) for key in ("new_files", "edits"))
        for entry in (it for entries in lists if isinstance(entries, list) for it in entries if isinstance(it, dict)):
            name, _, label = str(entry.get("place") or entry.get("path") or "").partition(": ")
            path, what = clean_path(name), " ".join(str(entry.get("what") or "").split())
            if "place" in entry and path not in self._outline.texts and path not in files:
                raise Complaint(f'{path} is not on the map; a new file goes under "new_files"')
            file = files.setdefault(path, PlannedFile(path=path))
            file.purpose = f"{file.purpose} {what}".strip()
            if label:
                verb = entry["verb"] if entry.get("verb") in DEEDS else DEEDS[0]
                if verb == "remove" and "".join(re.findall(r"\w+", label)[-1:]) not in self.run.spec.text:
                    verb = DEEDS[0]  # a part goes with no coder only if the request names it
                file.parts[label] = f"{DEEDS[0]}: {file.purpose}" if label in file.parts else f"{verb}: {what}"
            elif is_short(self._outline.texts.get(path, "")):
                whole.add(path)
        for path in whole:
            files[path].parts.clear()
        for path in map(clean_path, strings_in(fields.get("old_files_to_delete"))):
            files.setdefault(path, PlannedFile(path=path, action="delete"))
        return Plan(files=[files[it] for it in self._imported_first(list(files))])

    def _imported_first(self, paths: list[str]) -> list[str]:
        """A caller that is edited first makes up what it will call."""
        try:
            return list(TopologicalSorter({it: self._imports_of(it, paths) for it in paths}).static_order())
        except CycleError:
            return paths

    def _imports_of(self, path: str, among: Iterable[str]) -> list[str]:
        imports = (it.text for it in self._outline.places if it.path == path and it.part.statements[0].is_import)
        words = set(re.findall(r"[\w-]+", " ".join(imports)))
        return [it for it in among if it != path and PurePosixPath(it).stem in words]


def held_to_project(run: Run, plan: Plan, may_edit: Callable[[str], bool]) -> Plan:
    """Raises Complaint."""
    files = []
    for file in (it for it in plan.files if may_edit(it.path)):
        if file.path not in run.original:
            check_paths([file.path])
            target = run.output / file.path
            if target.exists() or target.resolve() != target or any(it.is_file() for it in target.parents):
                raise Complaint(f"{file.path} cannot be written; choose another path")
        elif file.action != "delete" and run.workspace.exists(file.path) and run.workspace.read(file.path) is None:
            raise Complaint(f"{file.path} is not UTF-8 text, so it cannot be edited")
        if file.action != "delete":
            files.append(file.model_copy(update={"action": "modify" if file.path in run.original else "create"}))
        elif file.path.rpartition("/")[2].partition(".")[0] not in run.spec.text or file.path not in run.original:
            raise Complaint(f"it deletes {file.path}, which the request does not name")
        else:
            files.append(file)
    if not files:
        raise Complaint("it names no place in the program's own code")
    return Plan(files=files)
