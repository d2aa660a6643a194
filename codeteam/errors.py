"""The ways in which a run ends early."""


class SetupError(Exception):
    """Bad input or set-up. The message gives the cause and the remedy, and the exit code is 2."""


class TimeUp(Exception):
    """The run's time limit has passed."""
