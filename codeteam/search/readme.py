"""The README of a new project, which says what was verified."""

import re

from codeteam.report import Report
from codeteam.run import Run
from codeteam.team.prompting import render

_OUR_SECTION = re.compile(r"^## (?:Verified commands|Not verified)\n.*?(?=^## |\Z)", re.M | re.S)


def write_readme(run: Run, report: Report) -> None:
    """A README that the model wrote keeps its text, and gains our section."""
    existing = run.workspace.read("README.md")
    # The first paragraph, with the list that it may announce.
    summary = re.split(r"(?<!:)\n\n", run.spec.text.strip())[0]
    text = _OUR_SECTION.sub("", existing) if existing else f"# {run.output.name}\n\n{summary.lstrip('# ')}"
    examples = run.spec.examples if report.status == "verified" else ()
    shown = "\n".join(f"$ {example.command}\n{example.output}".strip() for example in examples)
    section = render("readme", report=report, commands="\n".join(report.commands.values()), examples=shown)
    run.workspace.write("README.md", f"{text.rstrip()}\n\n{section}\n")
