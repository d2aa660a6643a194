import json
import random
from contextlib import suppress

import pytest

from codeteam.store.workspace import is_safe_path
from codeteam.team.assignment import Complaint
from codeteam.team.replies.plans import read_plan

PATHS = ["lib/cart.js", "Makefile", "index.js"]
ENTRIES = [{"path": path} for path in PATHS]


@pytest.mark.parametrize(
    "reply",
    [
        "So…\n<files>\n1. **lib/cart.js** (new)\n* `./Makefile` - builds\nlib/\nlib\\cart.js\n- index.js,\n</files>",
        "<think><files>draft.js</files></think><files>lib/cart.js\nMakefile\nindex.js</files>",
        "<files>\nfirst.js\n</files>\nOn second thought:\n<FILES>\nlib/cart.js\nMakefile\nindex.js\n",
        "I end with a <files> list.\nIt replaces old.js\nold.js\n<files>\nlib/cart.js\nMakefile\nindex.js\n</files>",
        "<files>\n```\npath/to/lib/cart.js\nMakefile\n...\nindex.js\n```\n</files>",
        "<files>lib/cart.js, Makefile, index.js</files>",
        '<files>\n<file>lib/cart.js</file>\n<file>Makefile</file>\n<file path="index.js"/>\n</files>',
        "<files>\nlib/\n  cart.js\nMakefile\nindex.js\n</files>",
        "<files>\n├── lib/\n│   └── cart.js\n├── Makefile\n└── index.js\n</files>",
        json.dumps({"files": ENTRIES}),
        json.dumps({"files": PATHS}),
        json.dumps({"files": {"lib/cart.js": {}, "Makefile": "builds"}, "other_files": ENTRIES[2:]}),
        "The plan:\n```json\n{files: ['lib/cart.js', 'Makefile', 'index.js',], // all\n}\n```",
    ],
)
def test_the_manifest_is_read(reply):
    assert read_plan(reply).paths == PATHS


def test_purposes_imports_and_deletions_are_kept():
    prose = read_plan("`a.py`: adds up\n<files>\na.py\nb.py - prints\nc.py (delete)\nd.py - removes blanks\n</files>")
    assert [(file.purpose, file.action) for file in prose.files] == [
        ("adds up", "create"),
        ("prints", "create"),
        ("", "delete"),
        ("removes blanks", "create"),
    ]
    entry = {"path": "a.py", "purpose": "adds\nup", "depends_on": ["./b.py"]}
    file = read_plan(json.dumps({"files": [entry]})).files[0]
    assert (file.purpose, file.depends_on) == ("adds up", ["b.py"])


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        *(
            (path, "unsafe paths")
            for path in ["../a.py", "a/../../b.py", "/srv/a.conf", "~/a.py", "C:\\a.py", "-rf.py"]
        ),
        *((path, "unsafe paths") for path in [".git/hooks/post-merge", ".GIT/config", "node_modules/a.js", "$(a).py"]),
        ("lib/Cart.js\nlib/cart.js", "two names for one file"),
        ("Lib/a.js\nlib/b.js", "two names for one file"),
        ("a.js\na.js/b.js", "two names for one file"),
        ("", "no files"),
        ("lib/\nand so on", "no files"),
        ("\n".join(f"f{number}.py" for number in range(201)), "more than 200"),
    ],
)
def test_a_bad_manifest_is_refused(lines, complaint):
    with pytest.raises(Complaint, match=complaint):
        read_plan(f"<files>\n{lines}\n</files>")


def test_json_that_was_cut_off_is_never_half_a_plan():
    whole = json.dumps({"files": ENTRIES})
    for length in range(len(whole)):
        with pytest.raises(Complaint):
            read_plan(whole[:length])


def test_any_reply_is_a_safe_plan_or_a_complaint():
    dice = random.Random(3)
    pieces = ["a.py", "..", "/", "\\", "./", ".git", "\n", "\n", " ", "- ", "`", "B", "é", "\0", "~", ",", "└── "]

    def value(depth):
        keys = ["files", "path", "exports", "examples", "command", "output", "a.py", "action", "overrides"]
        if depth and dice.random() < 0.8:
            items = [value(depth - 1) for _ in range(dice.randrange(4))]
            return dice.choice([items, {dice.choice(keys): item for item in items}])
        return dice.choice([None, 1, True, "a.py", "../b.py", ""])

    read = 0
    for _ in range(1000):
        for reply in ("<files>" + "".join(dice.choices(pieces, k=8)), json.dumps({"files": value(3)})):
            with suppress(Complaint):
                assert all(is_safe_path(file.path) for file in read_plan(reply).files), reply
                read += 1
    assert read > 100
