import json
import random

import pytest

from codeteam.team.assignment import Complaint
from codeteam.team.replies.files import find_elision, read_file

CODE = "def half(n):\n    return n / 2\n"
OTHER = "import calc\n\nprint(calc.half(9), 'and a line that makes this the longer file')\n"
BLOCK = f"```python\n{CODE}```"
USAGE = "```bash\npython calc.py --with --many --options | tee a-file-with-a-long-name.log\n```"
GUIDE = "# Calc\n\n```sh\npython calc.py\n```\n\nThat is all.\n"
MARKERS = "HELP = '''\nThought: <think> {tool_names} {input}\nAction: go\n'''\nprint('Final Answer: yes')\n"
SAVE = {"path": "calc.py", "content": CODE}

READ_AS_CODE = {
    "chatter, then usage": f"Of course!\n{BLOCK}\nStart it with:\n{USAGE}\nHave fun.",
    "usage first": f"Primero:\n{USAGE}\nLuego:\n{BLOCK}",
    "unmarked usage": f"{BLOCK}\nRun:\n```\npython calc.py --with --many --options --and --more --of --them\n```",
    "unmarked output after an unmarked block": f"```\n{CODE}```\nIt prints:\n```\nHalf of nine is 4.5, more or less, "
    "as you can see\n```",
    "a usage snippet after the file": f"{BLOCK}\nExample usage:\n```python\nfrom calc import half\n\n"
    "print(half(10))  # prints 5.0\n```",
    "bold headings": f"**main.py:**\n```python\n{OTHER}```\n\n**calc.py:**\n{BLOCK}",
    "numbered headings": f"### 1. `calc.py`\n{BLOCK}\n### 2. `main.py`\n```python\n{OTHER}```",
    "only the other is named": f"{BLOCK}\nAnd main.py:\n```python\n{OTHER}```",
    "names in the fences": f"```python:main.py\n{OTHER}```\n```python title=calc.py\n{CODE}```",
    "tildes": f"~~~py\n{CODE}~~~",
    "a long fence": f"````python\n{CODE}````",
    "indented in a list": "1. The file:\n\n   ```python\n   def half(n):\n       return n / 2\n   ```",
    "never closed": f"```python\n{CODE}",
    "closed on the last line": f"```python\n{CODE.rstrip()}```",
    "closed on the last line, then chatter": f"```python\n{CODE.rstrip()}```\nThat is all you need.",
    "opened after chatter": f"Here it is: ```python\n{CODE}```",
    "Windows line ends": BLOCK.replace("\n", "\r\n"),
    "no marking": CODE,
    "fence in a tag": f'<file path="calc.py">\n{BLOCK}\n</file>',
    "tag in a fence": f'```xml\n<file path="calc.py">\n{CODE}</file>\n```',
    "other attribute and quotes": f"<file filename='calc.py'>{CODE.rstrip()}</file>",
    "no quotes": f"<file path=calc.py>\n{CODE}</file>",
    "made-up folder": f'<file path="your/project/calc.py">\n{CODE}</file>',
    "tags that overlap": f'<file path="calc.py">\n{CODE}<file path="main.py">\n{OTHER}</file></file>',
    "tag never closed": f'<file path="calc.py">\n{CODE}',
    "draft in reasoning": f"<think>\n```python\n{OTHER}```\n</think>\n{BLOCK}",
    "reasoning without its opening": f"perhaps\n```python\n{OTHER}```\nor not.</think>\n{BLOCK}",
    "tool call": json.dumps({"name": "write", "arguments": SAVE}),
    "tool call in a fence": f"```json\n{json.dumps({'name': 'write', 'parameters': SAVE}, indent=2)}\n```",
    "tool call in tags": f"<tool_call>\n{json.dumps({'name': 'w', 'arguments': json.dumps(SAVE)})}\n</tool_call>",
    "tool call, nested": json.dumps({"type": "function", "function": {"name": "write", "arguments": SAVE}}),
    "tool call after chatter": f"I will save it.\n```json\n{json.dumps({'name': 'write', 'arguments': SAVE})}\n```",
}


@pytest.mark.parametrize("kind", READ_AS_CODE)
def test_the_asked_file_is_found(kind):
    assert read_file(READ_AS_CODE[kind], "calc.py") == CODE


@pytest.mark.parametrize(
    ("path", "reply", "content"),
    [
        ("package.json", '<file path="package.json">\n```json\n{"name": "a"}\n```\n</file>', '{"name": "a"}\n'),
        ("README.md", f"```markdown\n{GUIDE}```", GUIDE),
        ("README.md", f"Here:\n````md\n{GUIDE}````\nDone.", GUIDE),
        ("README.md", GUIDE, GUIDE),
        ("run.sh", "```sh\necho hi\n```", "echo hi\n"),
        ("Makefile", "```make\nall:\n\tcc a.c\n```\nThen:\n```sh\nmake all install clean\n```", "all:\n\tcc a.c\n"),
        ("requirements.txt", "```text\nrich\n```\nThen:\n```sh\npip install -r requirements.txt\n```", "rich\n"),
        ("b/util.py", "a/util.py\n```python\nA = 100\n```\nb/util.py\n```python\nB = 1\n```", "B = 1\n"),
        ("pkg/__init__.py", "```python\n```", "\n"),
    ],
)
def test_files_of_other_kinds(path, reply, content):
    assert read_file(reply, path) == content


@pytest.mark.parametrize(
    "code",
    [
        MARKERS,
        "print('</think>')\n",
        "TAGS = '''\n<think>\n</think>\n'''\n",
        "PAGE = '''\n```\nshown\n```\n'''\nprint(PAGE)\n",
        "print('<file path=\"x.py\">')\nprint('</file>')\n",
        'CALL = {"name": "save", "arguments": {"content": "x"}}\n',
    ],
)
@pytest.mark.parametrize("wrapping", ["```python\n{}```", '<file path="quiz.py">\n{}</file>'])
def test_markers_inside_code_are_the_codes_own(code, wrapping):
    assert read_file(wrapping.format(code), "quiz.py") == code


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("I wrote calc.py, and it does all that you wanted.", "no code"),
        ("¡Listo! He creado el archivo.", "no code"),
        ("Done", "no code"),
        ("", "no code"),
        ("```python\n```", "no code"),
        (USAGE, "no code"),
        (f"<think>\n{BLOCK}\nhmm", "no code"),
        (f'<file path="main.py">\n{OTHER}</file>', "main.py instead of calc.py"),
    ],
)
def test_a_reply_without_the_file_is_refused(reply, complaint):
    with pytest.raises(Complaint, match=complaint):
        read_file(reply, "calc.py")


@pytest.mark.parametrize("reply", ["\n    return n / 2\n```\nThat is it.", "\n    return n / 2", BLOCK, CODE])
def test_a_started_answer_may_be_continued_or_begun_again(reply):
    assert read_file(reply, "calc.py", prefill="```python\ndef half(n):") == CODE


@pytest.mark.parametrize(
    "comment",
    [
        "# ... el resto no cambia",
        "// ... existing code ...",
        "// ...",
        "# ... (previous imports)",
    ],
)
def test_elision_is_found_unless_the_file_had_it(comment):
    content = f"{comment}\n{CODE}"
    assert find_elision(content)
    assert find_elision(content, original=content) is None


@pytest.mark.parametrize(
    "line", ["# the rest of the division", "# el resto de la división", "def stub(): ...", "# Existing users log in"]
)
def test_ordinary_comments_are_no_elision(line):
    assert find_elision(f"{line}\n{CODE}") is None


def test_any_dressing_gives_the_code_back():
    dice = random.Random(1)
    lines = ["x = 1", "", "# año", "print('```')", "s = '<think>'", "if x:\n\tx += 1", "d = {'name': 1}", "y = x < 2"]
    before = ["", "Sure:\n", "<think>a plan</think>\n", f"{USAGE}\n", f"**main.py**\n```python\n{OTHER}```\n"]
    wrappings = ["```python\n{}```", "~~~python\n{}~~~", "calc.py:\n```\n{}```", "<file path='calc.py'>\n{}</file>"]
    after = ["", "\nEnjoy!", f"\n{USAGE}", f"\n`main.py`\n```python\n{OTHER}```"]
    for _ in range(400):
        code = "\n".join(["import os", *dice.choices(lines, k=dice.randrange(6)), "print(os.name)\n"])
        reply = dice.choice(before) + dice.choice(wrappings).format(code) + dice.choice(after)
        assert read_file(reply, "calc.py") == code, reply


def test_any_noise_is_a_file_or_a_complaint():
    dice = random.Random(2)
    pieces = ["```", "```py", "~~~", "\n", "\n", " ", "<file path='a.py'>", "</file>", "<think>", "</think>", "x = 1"]
    pieces += ['{"name":', '"arguments":', '{"content":', '"x"', "}", "a.py", "# a.md", "\0", "\r", "\ud83d", "é"]
    outcomes = set()
    for _ in range(500):
        reply = "".join(dice.choices(pieces, k=dice.randrange(14)))
        try:
            outcomes.add(read_file(reply, dice.choice(["a.py", "a.md", "a.ts"]), dice.choice(["", "```"]))[-1])
        except Complaint:
            outcomes.add("refused")
    assert outcomes == {"\n", "refused"}


def test_a_document_that_ends_in_a_code_block_keeps_its_fence():
    document = "# Use\n\n```sh\nmake\n```\n"
    assert read_file(f"````markdown\n{document}````", "README.md") == document


@pytest.mark.parametrize("content", ["import { a } from 'a';\nimport b from 'b';\n", "{\n  a();\n}\n"])
@pytest.mark.parametrize("start", ["", "\n"])
def test_the_first_line_is_kept_where_a_server_trims_a_continued_answer(start, content):
    assert read_file(f"{start}{content}```", "a.js", "```javascript") == content


LENIENT_JSON = '{\n  "homepage": "http://año.test", // added\n  "private": true,\n}\n'


def test_a_comment_in_json_is_dropped_only_where_it_is_an_error():
    reply = f"```json\n{LENIENT_JSON}```"
    assert read_file(reply, "package.json") == '{\n  "homepage": "http://año.test",\n  "private": true\n}\n'
    assert read_file(reply, "tsconfig.json") == LENIENT_JSON


@pytest.mark.parametrize("broken", ['{"a": 1 "b": 2}\n', '{"a": NaN,}\n', '{"a": 1, "a": 2,}\n'])
def test_json_whose_meaning_is_in_doubt_is_left_for_the_model(broken):
    assert read_file(f"```json\n{broken}```", "package.json") == broken
