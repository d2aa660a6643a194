"""Aider's editor, asked for many files in one reply."""

from codeteam.backends.aider.listings import read_listings
from codeteam.check import scaffold_paths
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.store.journal import Rejected
from codeteam.store.workspace import is_secret
from codeteam.team.assignment import Assignment, Complaint, Prompt, Reply
from codeteam.team.coder import Coder
from codeteam.team.prompting import count_tokens, render
from codeteam.team.replies.plans import check_paths
from codeteam.team.tasks import Task

# A longer list would not fit in one reply.
MOST_AT_ONCE = 12


class Editor(Assignment[dict[str, str]]):
    """The result is the files that can be used, by path. Some may not be in the plan."""

    role = "coder"
    tries = 1

    def __init__(self, run: Run, plan: Plan, batch: list[str]) -> None:
        super().__init__(run, "the files")
        self._plan = plan
        self._batch = batch

    def prompt(self) -> Prompt:
        run, plan = self.run, self._plan
        files = [plan.file(path) for path in self._batch]
        interfaces: dict[str, str] = {}
        for path in self._batch:
            interfaces |= Coder(run, plan, Task(path=path)).interfaces()
        while True:
            text = render("files", description=run.spec.text, interfaces=interfaces, files=files)
            # Aider's own instructions need the other half.
            if not interfaces or count_tokens(text) <= self.room // 2:
                return Prompt(text)
            run.note(f"The editor's prompt leaves out the interface of {interfaces.popitem()[0]}, to fit the window")

    def accept(self, reply: Reply) -> dict[str, str] | Complaint:
        """A listing with its closing fence is whole, however the reply ended."""
        return super().accept(Reply(reply.text, "stop") if read_listings(reply.text) else reply)

    def read(self, text: str, prompt: Prompt) -> dict[str, str]:
        # The model may repeat a file of an earlier batch, of which it has seen only the interface.
        settled = {*scaffold_paths(self.run.spec, self._plan), *filter(self.run.workspace.exists, self._plan.paths)}
        files: dict[str, str] = {}
        for path, content in read_listings(text).items():
            if path in settled or (is_secret(path) and path not in self._plan.paths):
                continue
            try:
                check_paths([*self._plan.paths, *files, path])
                files[path] = Coder(self.run, self._plan, Task(path=path)).judge(content)
            except Complaint as complaint:
                self.run.journal.record(Rejected(subject=path, complaint=str(complaint)))
        if not files:
            raise Complaint("it holds no usable file")
        return files

    def fallback(self) -> dict[str, str]:
        return {}
