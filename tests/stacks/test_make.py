import random

import pytest

from codeteam.stacks.make import with_tabs
from tests.check.helpers import assert_blames, assert_verified, check, mend

PROGRAM = {"hello.py": "print('hello')\n"}
SOUND = """NAME := out
FILES = a \\
    b
define note
title:
    indented text
endef

.PHONY: all
all: $(NAME) # the default
\t@echo "built: run docker or ./out"

ifdef DEBUG
    FLAGS=-g -v
    $(info debugging)
endif

$(NAME): hello.py
\tLANG=C cp $< \\
        $@

\ttest -f $@
    LATER := 1
"""


def test_a_sound_makefile_builds_and_is_left_alone(tmp_path):
    files = PROGRAM | {"Makefile": SOUND}
    assert mend(tmp_path, files) == files
    report = check(tmp_path, files)
    assert_verified(report)
    assert any("default target builds" in done.detail for done in report.checks)


def test_spaces_become_tabs(tmp_path):
    files = PROGRAM | {"Makefile": SOUND.replace("\t", "    ")}
    assert_blames(check(tmp_path, files), "Makefile", "tab")
    assert mend(tmp_path, files)["Makefile"] == SOUND


@pytest.mark.parametrize(
    ("makefile", "words"),
    [("all: absent.txt\n", "absent.txt"), ("all:\n\tcp absent.txt out\n", "absent.txt"), ("A = 1\n", "No targets")],
)
def test_a_default_target_that_fails(tmp_path, makefile, words):
    assert_blames(check(tmp_path, PROGRAM | {"Makefile": makefile}), "Makefile", words)


@pytest.mark.parametrize("command", ["pip install -r requirements.txt", "python3 hello.py", "docker build ."])
def test_a_default_target_that_installs_or_starts_is_only_parsed(tmp_path, command):
    assert_verified(check(tmp_path, PROGRAM | {"Makefile": f"all:\n\tfalse\n\t{command}\n"}))


def test_a_missing_program_is_not_the_projects_fault(tmp_path):
    assert check(tmp_path, PROGRAM | {"Makefile": "all:\n\tsome-linter .\n"}).status == "unverified"


def test_tabs_change_only_indentation_and_only_once():
    draw = random.Random(5)
    for _ in range(300):
        lines = draw.choices(SOUND.replace("\t", "  ").split("\n"), k=10)
        mended = with_tabs("\n".join(lines))
        assert with_tabs(mended) == mended
        assert [line.lstrip() for line in mended.split("\n")] == [line.lstrip() for line in lines]
