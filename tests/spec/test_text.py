import random
import unicodedata

import pytest

from codeteam.spec import Example, Spec, read_description
from codeteam.store.workspace import is_safe_path

TEXT = """Una API en Python, sin pruebas, en el puerto 8100. Don't use Redis.

- cálculo.py tiene la función año(n)
- main.py sirve GET /años

$ python main.py "José María"
¡Hola, José María!
"""
AS_SAVED = {
    "a byte order mark": lambda text: f"\ufeff{text}",
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "line separators": lambda text: text.replace("\n", "\u2028"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "typographic quotes": lambda text: text.replace(' "', " “").replace('"', "”").replace("'", "’"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "no last line end": str.rstrip,
    "indented as a whole": lambda text: "".join(f"    {line}" for line in text.splitlines(True)),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_every_way_of_saving_gives_the_same_spec(form, tmp_path):
    (tmp_path / "prompt.txt").write_bytes(AS_SAVED[form](TEXT).encode())
    spec = Spec.parse(read_description(str(tmp_path / "prompt.txt")))
    assert spec == Spec.parse(TEXT)
    assert (len(spec.sentences), list(map(str, spec.routes))) == (4, ["GET /años"])
    assert spec.examples == (Example('python main.py "José María"', "¡Hola, José María!"),)


@pytest.mark.parametrize("fence", ["```", "```console", "~~~sh"])
def test_markdown_gives_the_same_facts(fence):
    marked = "# Años\n\n" + TEXT.replace("$", f"{fence}\n$") + fence[:3]
    words = {"text": "", "numbered": ""}
    assert vars(Spec.parse(marked)) | words == vars(Spec.parse(TEXT)) | words


def test_any_text_gives_a_stable_spec_with_safe_paths():
    dice = random.Random(4)
    pieces = ["$ ", "\n", "\n", "  ", "```", "\\", "GET ", "/", ":id", "{", "a.py", "../", "src/", "├── ", "- ", "no "]
    pieces += ["CRUD ", "port ", "80", "python ", "\r", "\u00a0", "e\u0301", "`", "?", "> "]
    for _ in range(1500):
        spec = Spec.parse("".join(dice.choices(pieces, k=dice.randrange(25))))
        assert Spec.parse(spec.text) == spec
        assert all(map(is_safe_path, spec.files))
