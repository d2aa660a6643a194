"""Answering a script's questions, as a person at a terminal would."""

import pexpect


def answer(child, question, words=""):
    """Gives what was shown before the question."""
    child.expect_exact(question)
    shown = child.before
    child.sendline(words)
    return shown


def exit_code(child):
    """It declines to go on with a change."""
    if child.expect_exact([pexpect.EOF, "What should change next?"]):
        child.sendline()
        child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus
