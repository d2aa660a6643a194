"""The `codeteam` command."""

from codeteam.cli import options
from codeteam.cli.check import check
from codeteam.cli.doctor import doctor
from codeteam.cli.history import prune, runs, show, undo
from codeteam.cli.terminal import guarded


def main() -> None:
    app = options.new_app("Check a project, look inside a run, undo one, or examine this machine.")

    @app.callback(no_args_is_help=True)
    def common(version: options.Version = False) -> None:
        pass

    for command in (check, doctor, runs, show, undo, prune):
        app.command()(command)
    guarded(app)
