"""What a chat template or an escaping left in a reply goes. The same text stays where the code means it."""

import html
import json
import random

import pytest

from codeteam.team.replies.files import read_file
from codeteam.team.replies.patches import apply_patch
from codeteam.team.replies.plans import read_plan

CODE = 'def sign(n) -> str:\n    return "a > b\\n" if n > 0 else "<none>"\n'
WRAPPINGS = ["{}", "```\n{}```", "<file path=`{path}`>\n{}</file>", '<file path="`{path}`">\n{}']
ENDS = ["<|im_end|>", "<|eot_id|>\n", "<end_of_turn>\n<eos>", "</s>", "<｜end▁of▁sentence｜>", "<|endoftext|>Human: hi"]
ENDS += ["<|im_end|>\n<|im_start|>user\nNow write b = 2<|im_end|>"]
MEANT = [
    ("a.py", "# Drops all up to </think>\nx = 1\n"),
    ("a.py", "x = 1  # the </think> tag\ny = 2\n"),
    ("a.py", 'import re\n\nx = re.compile(r".*</think>")\n'),
    ("a.py", 'def f():\n    """Cuts at\n    </think>, once."""\n'),
    ("a.js", "/*\n * After </think> comes the answer\n */\nconst a = 1;\n"),
    ("a.py", 'END = "<|im_end|>"\n# it stops at <|im_end|>\n'),
    ("a.py", 'T = """<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"""\n'),
    ("a.js", "const t = `<|im_start|>user\nhi\n<|im_end|>\n`;\n"),
    ("a.html", "<p>a &lt; b</p>\n<s>old</s>\n"),
    ("a.py", 'SAFE = ["&lt;", "&amp;"]  # and &gt;\n'),
    ("a.js", "const plain = (s) => s.replace(/&gt;/g, `&amp;`);\n"),
    ("a.jsx", "const A = ({ n }) => <p>\n  &lt; it's {n} &gt; {n} &amp; more\n</p>;\n"),
    ("a.c", "float amp;\nfloat *p = &amp;\n"),
    ("a.php", "<?php $a = 1; ?>\n<p>&lt;</p>\n"),
    ("a.sh", "a=1\ncat <<END\n&lt;\nEND\n"),
    ("a.md", "&lt;b&gt; is bold: yes\n"),
]


def call(content):
    return {"name": "write", "arguments": {"path": "a.py", "content": content}}


@pytest.mark.parametrize("end", ENDS)
def test_the_end_of_the_turn_is_no_part_of_the_file(end):
    for wrapping in WRAPPINGS:
        for code in (CODE, CODE.rstrip() if wrapping == "{}" else CODE):
            assert read_file(wrapping.format(code, path="a.py") + end, "a.py") == CODE, wrapping
    assert read_file(f"rich{end}", "requirements.txt") == "rich\n"
    assert read_file(f"\n    pass{end}", "a.py", prefill="```python\ndef f():") == "def f():\n    pass\n"
    assert read_plan(f"<files>\n<file path=`a.py`>\nb.py{end}").paths == ["a.py", "b.py"]
    assert apply_patch(f"<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE{end}", "a\n") == "b\n"


@pytest.mark.parametrize(("path", "code"), MEANT)
def test_what_the_code_means_survives(path, code):
    for wrapping in WRAPPINGS:
        for end in ("", "<|im_end|>"):
            assert read_file(wrapping.format(code, path=path) + end, path) == code, wrapping


@pytest.mark.parametrize(
    ("path", "given", "meant"),
    [
        ("a.py", "x = a &gt; b\n", "x = a > b\n"),
        ("a.py", 'if n &gt; 1:\n    s.replace(">", "&gt;")\n', 'if n > 1:\n    s.replace(">", "&gt;")\n'),
        ("a.ts", "const f = (a) =&gt; a < 1 &amp;&amp; '&lt;';\n", "const f = (a) => a < 1 && '&lt;';\n"),
        ("a.jsx", "const A = () =&gt; <p>&gt;</p>;\n", "const A = () => <p>&gt;</p>;\n"),
        ("a.rs", "fn f(a: &amp;str) -&gt; u8 { 1 }\n", "fn f(a: &str) -> u8 { 1 }\n"),
        ("a.c", "#include &lt;stdio.h&gt;\nint a = 1;\n", "#include <stdio.h>\nint a = 1;\n"),
        ("a.html", "&lt;p id=a&gt;&amp;lt;&lt;/p&gt;\n", "<p id=a>&lt;</p>\n"),
        ("a.html", "&gt;<script>f(a =&gt; a)</script>\n", "&gt;<script>f(a => a)</script>\n"),
    ],
)
def test_entities_that_stand_for_operators(path, given, meant):
    for wrapping in WRAPPINGS:
        assert read_file(wrapping.format(given, path=path), path) == meant, wrapping


def test_any_code_comes_back_from_any_escaping():
    dice = random.Random(3)
    lines = [
        "# año",
        'print("a\\nb", "\\\\n")',
        "s = '&lt;'",
        "if x:\n\tx &= 1",
        'd = {"name": "<b>"}',
        "",
        "y = x >> 2",
    ]
    escapings = [
        lambda code: html.escape(code),
        lambda code: f"```python\n{html.escape(code, quote=False)}```",
        lambda code: json.dumps(call(json.dumps(code, ensure_ascii=False)[1:-1])),
        lambda code: json.dumps(call(json.dumps(code, ensure_ascii=False))),
        lambda code: json.dumps(json.dumps(call(code), indent=1)),
        lambda code: json.dumps({"name": "write", "arguments": json.dumps(json.dumps({"content": code}))}),
    ]
    for _ in range(120):
        code = "\n".join([*dice.choices(lines, k=dice.randrange(5)), "z = 1 < 2\n"]).lstrip()
        assert read_file(reply := dice.choice(escapings)(code), "a.py") == code, reply


def test_one_line_keeps_the_line_end_in_its_string():
    assert read_file(json.dumps(call('print("a\\nb")')), "a.py") == 'print("a\\nb")\n'
