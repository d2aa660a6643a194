"""The first repair of a long file asks for functions, and takes a whole file too."""

import pytest

PADDING = "".join(f"def helper_{number}(n):\n    return n + {number}\n\n\n" for number in range(8))
RIGHT = f"import sys\n\n\n{PADDING}def twice(n):\n    return 2 * n\n\n\nprint(twice(int(sys.argv[1])))\n"
WRONG = RIGHT.replace("2 * n", "n.doubled")
ASKED = "main.py doubles a number.\n\n$ python main.py 4\n8\n\n$ python main.py 5\n10"


@pytest.mark.parametrize(
    ("replies", "asked_for_whole"),
    [(["def twice(n):\n    return 2 * n\n"], False), ([RIGHT], False), (["sys.exit(3)\n", RIGHT], True)],
    ids=["the function", "the file", "something else"],
)
def test_the_rest_of_the_file_stays(team, ollama, tmp_path, replies, asked_for_whole):
    ollama.project({"main.py": [WRONG, *replies]})
    result = team(ASKED, "-o", "out")
    assert result.code == 0 and (tmp_path / "out/main.py").read_text() == RIGHT, result.stderr
    prompts = ollama.prompts("main.py")
    assert "only the functions that must change (twice)" in prompts[1]
    assert ("the complete new version" in prompts[-1]) == asked_for_whole


def test_a_function_that_comes_back_bare_keeps_its_decorator(team, ollama, tmp_path):
    wrong, right = (
        it.replace("import sys\n", "import sys\nfrom functools import cache\n").replace(
            "def twice", "@cache\ndef twice"
        )
        for it in (WRONG, RIGHT)
    )
    ollama.project({"main.py": [wrong, "def twice(n):\n    return 2 * n\n"]})
    assert team(ASKED, "-o", "out").code == 0 and (tmp_path / "out/main.py").read_text() == right


def test_a_fault_outside_the_functions_gets_the_whole_file(team, ollama):
    ollama.project({"main.py": [RIGHT.replace("sys.argv", "sys.arguments"), RIGHT]})
    assert team(ASKED, "-o", "out").code == 0
    assert "the complete new version" in ollama.prompts("main.py")[1]
