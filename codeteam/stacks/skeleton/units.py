"""A unit: one function that a skeleton leaves to the model. It is read from a reply, and put in its stub's place."""

from dataclasses import dataclass

from codeteam.stacks.skeleton.dialect import Definition, Dialect

STUB_MARK = "not implemented"


@dataclass(frozen=True)
class Code:
    """The unit, after those of the reply's helpers and constants that it uses."""

    text: str
    imports: list[str]


def is_open(dialect: type[Dialect], source: str, name: str) -> bool:
    return STUB_MARK in source and any(it.name == name and STUB_MARK in it.code for it in dialect.definitions(source))


def extract(dialect: type[Dialect], reply: str, name: str, existing: set[str]) -> Code | None:
    """A model adds demonstrations, and its own copies of what the project has. Those are left behind."""
    definitions = dialect.definitions(reply)
    by_name = {it.name: it for it in reversed(definitions) if it.name and not it.is_import}
    if name not in by_name:
        return None
    kept: list[Definition] = [by_name[name]]
    for definition in kept:
        kept += [by_name[it] for it in sorted(definition.uses - existing) if it in by_name and by_name[it] not in kept]
    used = {word for definition in kept for word in definition.uses} - existing
    imports = [it.code for it in definitions if it.is_import and it.uses & used]
    helpers = sorted(kept[1:], key=definitions.index)
    return Code("\n\n".join(it.code for it in [*helpers, kept[0]]), imports)


def fill(dialect: type[Dialect], source: str, name: str, code: Code) -> str:
    stub = next(it for it in dialect.definitions(source) if it.name == name)
    imports = [line for line in code.imports if line not in source]
    return dialect.tidy(dialect.with_imports(source.replace(stub.code, code.text, 1), imports))
