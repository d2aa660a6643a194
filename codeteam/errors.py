"""The ways in which a run ends early."""

import threading


class SetupError(Exception):
    """Bad input or set-up. The message gives the cause and the remedy, and the exit code is 2."""


class TimeUp(Exception):
    """The run's time limit has passed."""


class Cancelled(Exception):
    """A model call that is no longer wanted."""


interrupted = threading.Event()
"""Set by Ctrl-C, which Python tells only to the main thread."""
