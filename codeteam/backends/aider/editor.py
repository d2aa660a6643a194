"""Aider's editor, asked for many files in one reply."""

from codeteam.backends.aider.listings import read_listings
from codeteam.check import scaffold_paths
from codeteam.journal import Rejected
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.team.assignment import Assignment, Complaint, Prompt, Reply
from codeteam.team.coder import Coder
from codeteam.team.prompting import render
from codeteam.team.replies.plans import check_paths
from codeteam.team.tasks import Task, drafts
from codeteam.workspace import is_secret

# A longer list would not fit in one reply. The rest are asked for one by one.
_MOST_AT_ONCE = 12


class Editor(Assignment[dict[str, str]]):
    """The result is the files that can be used, by path. Some may not be in the plan."""

    role = "coder"
    tries = 1

    def __init__(self, run: Run, plan: Plan) -> None:
        super().__init__(run, "the files")
        self._plan = plan

    def prompt(self) -> Prompt:
        files = [self._plan.file(task.path) for task in drafts(self.run, self._plan)][:_MOST_AT_ONCE]
        return Prompt(render("files", description=self.run.brief.text, files=files))

    def accept(self, reply: Reply) -> dict[str, str] | Complaint:
        """A listing with its closing fence is whole, however the reply ended."""
        return super().accept(Reply(reply.text, "stop") if read_listings(reply.text) else reply)

    def read(self, text: str, prompt: Prompt) -> dict[str, str]:
        scaffolded = scaffold_paths(self.run.brief, self._plan)
        files: dict[str, str] = {}
        for path, content in read_listings(text).items():
            if path in scaffolded or (is_secret(path) and path not in self._plan.paths):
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
