"""Options, commands and the display."""
