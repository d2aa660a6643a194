import json
import re

import pytest

from codeteam.models.grammar import compact_grammar

NUMBER, FLAG = {"type": "integer"}, {"type": "boolean"}


def allows(schema, text):
    """The grammar as a regular expression, with its recursion cut at a depth that these cases do not reach."""
    rules = dict(line.split(" ::= ") for line in compact_grammar(schema).splitlines())

    def expanded(name, depth):
        def part(found):
            if found[0].startswith('"'):
                return f"(?:{re.escape(json.loads(found[0]))})"
            return expanded(found[0], depth + (name == "value")) if found[0] in rules else found[0].strip()

        words = r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|[a-z]\w+| '
        return "(?!)" if depth > 2 else f"(?:{re.sub(words, part, rules[name])})"

    return bool(re.fullmatch(expanded("root", 0), text))


@pytest.mark.parametrize(
    ("schema", "allowed", "refused"),
    [
        (
            {"type": "object", "properties": {"a": NUMBER, "b": FLAG, "c": NUMBER}, "required": ["b"]},
            ['{"a":-1,"b":true,"c":0}', '{"b":false}', '{"a": 1, "b": true}'],
            ['{"a":1}', '{"b":  true}', '{\n"b":true}', '{,"b":true}', '{"a":1.5,"b":true}'],
        ),
        ({"type": "object", "properties": {"a": NUMBER, "b": NUMBER}}, ["{}", '{"b":1}'], ['{"a":1,}']),
        ({"type": "object"}, ["{}", '{"a b":[1.5e3,null],"c":"\\n"}'], ["[]", '{"a":"\n"}']),
        ({"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 3}, ["[1,2]", "[1,2,3]"], ["[1]", "[1,2,3,4]"]),
        ({"type": "array", "items": FLAG, "maxItems": 1}, ["[]", "[true]"], ["[true,true]"]),
        ({"anyOf": [{"enum": ['a"\\\n', "ñ"]}, {"const": None}]}, ['"a\\"\\\\\\n"', '"ñ"', "null"], ['"a"']),
        ({"type": ["string", "null"]}, ['"x"', "null"], ["1"]),
    ],
)
def test_the_grammar_allows_what_the_schema_does_on_one_line(schema, allowed, refused):
    assert [text for text in allowed + refused if allows(schema, text)] == allowed


def test_any_other_keyword_is_left_to_the_server():
    assert compact_grammar({"type": "array", "items": {"$ref": "#/$defs/Step"}}) is None
