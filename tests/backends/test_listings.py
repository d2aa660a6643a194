import random

import pytest

from codeteam.backends.aider.listings import mend_path, read_blocks, read_listings, write_listings
from codeteam.store.workspace import is_safe_path


@pytest.mark.parametrize(
    "line",
    [
        *("src/a.ts", "`src/a.ts`", "**`src/a.ts`**", "### `src/a.ts`", "1. `src/a.ts`", "File: `src/a.ts`"),
        *("### **src/a.ts**", "`src/a.ts` (entry)", "- src/a.ts:", "./src/a.ts", "path/to/src/a.ts", "`src/a.ts"),
        *("**Archivo: src/a.ts**", "2) src/a.ts (the entry)"),
    ],
)
def test_decoration_is_taken_off(line):
    assert mend_path(line) == "src/a.ts"


@pytest.mark.parametrize(
    "line",
    ["path/to/filename.js", "npm i", "Then run:", "", "../a.py", "/etc/a.conf", ".git/a.sh", "python main.py", "```"],
)
def test_junk_and_ways_out_are_dropped(line):
    assert mend_path(line) is None


def test_listings_survive_any_order_chatter_and_cut():
    files = {
        "README.md": "# A\n\n```sh\nnpm i\n```\n\nRun:\n```\nnode a.js\n```\n",
        "docs/plain.md": "# Plain\n",
        "src/a.js": "const a = `\n| x\n`;\n",
        "Makefile": "all:\n\ttrue\n",
    }
    chance = random.Random(1)
    for _ in range(200):
        paths = chance.sample(list(files), chance.randint(1, 4))
        chatter = chance.choice(["", "\n", "Next comes this one.\n\n"])
        reply = "".join(f"{chatter}{path}\n```{chance.choice(['', 'text'])}\n{files[path]}```\n" for path in paths)
        assert read_listings(reply) == {path: files[path] for path in paths}
        cut = read_listings(reply[: chance.randrange(len(reply))])
        assert all(is_safe_path(path) and (path.endswith(".md") or cut[path] == files[path]) for path in cut)


def test_aider_is_handed_no_file_that_it_would_cut():
    files = {"a.md": "a\n```\nb\n```\n", "b.py": "b = '```'\n"}
    assert read_listings(write_listings(files, ("```", "```"))) == {"b.py": files["b.py"]}
    assert read_listings(write_listings(files, ("````", "````"))) == files
    assert not write_listings({"a.py": "a = 1\f```\n"}, ("```", "```"))  # Aider ends a line at a form feed too


@pytest.mark.parametrize(
    "opening",
    ["a.ts\n```", "Here is all of `src/a.ts`, as you asked:\n\n```ts", "```ts:src/a.ts", "```ts\n// src/a.ts"],
)
def test_a_wanted_file_is_found_however_it_is_named(opening):
    reply = f"{opening}\nexport const a = 1;\n```\nRun `src/a.ts`:\n```\nnode a\n```\ntest/a.ts\n```\nb\n```\n"
    files = read_listings(reply, ["src/a.ts", "src/b.ts"])
    assert files["src/a.ts"].endswith("export const a = 1;\n") and files.keys() == {"src/a.ts", "test/a.ts"}


def test_a_package_marker_may_be_empty():
    assert read_listings("a/__init__.py\n```\n```\nb.py\n```\n```\n") == {"a/__init__.py": "\n"}


def test_a_block_may_be_opened_twice():
    reply = "1. a/__init__.py\n````\n````\n\n2. package.json\n````\n````\n{\n}\n````\n\nThat is all.\n"
    assert read_listings(reply) == {"a/__init__.py": "\n", "package.json": "{\n}\n"}


@pytest.mark.parametrize(
    "form",
    [
        "```typescript\n{path}\n````\n{code}````\n",
        "```\n{path}\n````\n{code}````\n```\n",
        "```\n{path}\n````\n```typescript\n{code}````\n",
        "```\n{path}\n````\n````typescript\n{code}````\n",
        "{path}\n````\n```typescript\n{code}```\n````\n",
    ],
)
def test_a_fence_too_many_is_no_part_of_the_file(form):
    files = {"src/a.ts": "export const a = 1;\n", "src/b.ts": "export const b = 2;\n"}
    reply = "\n".join(form.format(path=path, code=code) for path, code in files.items())
    assert read_listings(f"Here it is:\n\n{reply}", list(files)) == files
    assert all(read_listings(reply[:end], list(files)).items() <= files.items() for end in range(len(reply)))


def test_a_block_that_only_names_a_file_or_begins_a_document_is_left_alone():
    files = {"ignored.txt": "out.log\n", "README.md": "```sh\nnpm i\n```\n"}
    assert read_listings(write_listings(files, ("````", "````"))) == files


def test_each_block_gets_its_path_and_none_hides_another():
    block = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n"
    nested = block.replace("b\n", "=======\n../c.py\n<<<<<<< SEARCH\n")
    headings = ["", "### `b.py`", "And one more edit:", "../c.py"]
    reply = "".join(f"{heading}\n```python\n{block}```\n" for heading in headings) + f"b.py\n{nested}{block[:-9]}"
    assert read_blocks(reply, "a.py") == [(path, block) for path in ("a.py", "b.py", "b.py", "../c.py")]
