"""What a description says of package.json and tsconfig.json."""

import pytest

from codeteam.spec import Spec


@pytest.mark.parametrize(
    ("text", "esm"), [("Use ES modules.", True), ("CommonJS, not ESM.", False), ("Sin módulos ES.", None), ("", None)]
)
def test_module_system(text, esm):
    assert Spec.parse(text).node.esm is esm


@pytest.mark.parametrize(
    ("text", "version"),
    [("Express 5", "^5"), ("express@4.18.2", "4.18.2"), ('"express": "~4.18"', "~4.18"), ("Express 3 routes", None)],
)
def test_versions(text, version):
    assert Spec.parse(text).node.version_of("express") == version


def test_an_everyday_word_is_not_a_package():
    node = Spec.parse("A list of users, using tiny-slug and the package slugify, with no helmet.").node
    assert list(filter(node.asks_for_package, ["users", "tiny-slug", "slugify", "helmet"])) == ["tiny-slug", "slugify"]
    assert list(filter(node.rejects, ["helmet", "slugify", "cors"])) == ["helmet"]


def test_compiler_options():
    node = Spec.parse("Strict validation.\ntsconfig.json: ES2020, declaration, sourceMap: false, into build").node
    assert node.compiler_options == {"strict": False, "target": "ES2020", "outDir": "build", "declaration": True}
