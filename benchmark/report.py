"""The report, as a terminal table, Markdown, a self-contained page and a chart."""

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from codeteam.store.workspace import write_atomically

from .summary import COMPARED, TIME_PARTS, Section, outcome

FILES = ("report.html", "report.md", "pass-rate.svg")


def write_report(sections: Sequence[Section], folder: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=lambda name: not str(name).endswith(".md"),
        undefined=jinja2.StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"outcome": outcome, "markdown": _escape_markdown}
    for name in FILES:
        text = templates.get_template(name).render(sections=sections, time_parts=TIME_PARTS, compared=COMPARED)
        write_atomically(folder / name, text.encode("utf-8", "replace"))


def print_tables(sections: Sequence[Section], console: Console) -> None:
    for section in sections:
        console.print(Text.assemble("\n", (printable(section.title), "bold"), "\n", printable(section.conditions)))
        table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for standing in section.standings:
            table.add_column(Text(printable(standing.name)), justify="right")
        for heading, rows in section.table.items():
            table.add_row(heading, style="bold")
            for row, cells in rows.items():
                table.add_row(f" {row}", *cells)
        console.print(table, Text(printable(section.caption)), _comparison(section), sep="\n")
        if section.is_uneven:
            console.print("The contenders were not scored on the same cases, so compare them case by case.")


def _comparison(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in COMPARED:
        table.add_column(heading.replace(" ", "\n"), justify="left" if heading in ("Contender", "Status") else "right")
    for standing in section.standings:
        table.add_row(*(Text(printable(cell)) for cell in standing.row()))
    return table


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _without_controls(value: object) -> object:
    """One control character would make the whole chart invalid XML. Markup is our own, and must keep its type."""
    return "\n".join(map(printable, value.split("\n"))) if type(value) is str else value


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", printable(text))
