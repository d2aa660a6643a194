"""A run's progress, a line for each event."""

from rich.text import Text

from codeteam.cli.terminal import STYLES, console, plain
from codeteam.plan import PlannedFile
from codeteam.spec import Reading
from codeteam.store.events import (
    Called,
    Checked,
    Event,
    Mended,
    Noted,
    Planned,
    Rejected,
    Reviewed,
    Settled,
    Specified,
    Started,
    Tried,
    Undone,
    Wrote,
)


def show_event(event: Event) -> None:
    if line := describe(event):
        console.print(line)


def describe(event: Event) -> Text | None:
    match event:
        case Started():
            models = dict.fromkeys(model for name, model in event.settings.items() if name.endswith("_model") and model)
            return _line("run", f"{event.run_id} with {', '.join(models)}, seed {event.settings.get('seed')}")
        case Specified():
            return _line("spec", _specified(Reading.model_validate(event.reading)))
        case Planned(plan=plan):
            return _line("plan", "\n".join(map(_planned, plan.files)))
        case Settled(dispute=it):
            winner = {"upheld": "the tester", "overruled": "the code"}.get(it.ruling or "", "neither")
            return _line("dispute", _first_line(f"for {winner}: {it.sent} gives {it.given}, not {it.expected}"))
        case Called():
            speed = f", {event.output_tokens / event.write_seconds:.0f} tokens/s" if event.write_seconds > 0 else ""
            seconds = event.read_seconds + event.write_seconds
            return _line(event.role, f"{event.subject}: {event.output_tokens} tokens in {seconds:.1f} s{speed}")
        case Rejected():
            return _line("refused", f"{event.subject}: {_first_line(event.complaint)}", "yellow")
        case Wrote():
            return _line("wrote", f"{event.path}, {event.lines} lines") if event.lines else _line("deleted", event.path)
        case Mended(mend=mend):
            return _line("mended", f"{mend.file}: {mend.description}")
        case Tried():
            return _line("tried", f"{event.unit}: {event.outcome}")
        case Checked(report=report):
            passed = ", ".join(check.name for check in report.checks if check.outcome == "passed")
            faults = [_first_line(str(it)) for it in report.errors or report.problems if it.severity != "warning"]
            more = [f"and {len(faults) - 3} more"] if len(faults) > 3 else []
            return _line("check", "\n".join(faults[:3] + more) or f"passed: {passed}", STYLES[report.status])
        case Reviewed():
            return _line("review", "APPROVED" if event.approved else f"NEEDS_REVISION {_first_line(event.notes)}")
        case Noted():
            return _line("warning", event.text, "yellow") if event.warning else _line("note", event.text)
        case Undone():
            return _line("undone", "with `codeteam undo`")
    return None


def _specified(reading: Reading) -> str:
    stack = ", ".join(filter(None, [reading.kind, reading.language, reading.framework, reading.storage]))
    lines = [stack, ", ".join(it.name for it in reading.interface), *(f"assumed: {it}" for it in reading.assumptions)]
    return "\n".join(filter(None, lines))


def _planned(file: PlannedFile) -> str:
    name = file.path if file.action == "create" else f"{file.action} {file.path}"
    if file.parts:
        return "\n".join(f"{name}, {label}: {purpose}" for label, purpose in file.parts.items())
    return f"{name}: {file.purpose}" if file.purpose else name


def _line(label: str, text: str, style: str = "cyan") -> Text:
    return plain(f"{label:>9} ", style) + plain(text.replace("\n", "\n" + " " * 10))


def _first_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 200 else f"{line[:197]}..."
