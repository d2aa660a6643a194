"""Mends for Go sources. Each changes only what cannot compile as it stands, and leaves the layout to gofmt."""

import posixpath
import re

from codeteam.stacks.go.modules import Module, is_remote, usual_name
from codeteam.stacks.go.toolchain import Toolchain
from codeteam.stacks.trees import text

Edit = tuple[int, int, str, str]  # start byte, end byte, new text, and what that does


def edited(source: str, edits: list[Edit]) -> str:
    data = source.encode()
    for start, end, new, _ in sorted(set(edits), reverse=True):
        data = data[:start] + new.encode() + data[end:]
    return data.decode()


def header_edits(module: Module, tools: Toolchain, path: str) -> list[Edit]:
    """For what stops the go command before it compiles: the package clause, and imports that lead nowhere."""
    file, own = module.files[path], module.import_path(path)
    plain = {it: peer for it, peer in module.files.items() if it in module.packages[own] and not peer.has_build_tag}
    names = [peer.package for peer in plain.values()]
    is_program = any(posixpath.basename(it) == "main.go" and "main" in peer.declared for it, peer in plain.items())
    wanted = "main" if is_program else usual_name(own) if usual_name(own) in names else next(filter(None, names), "")
    edits: list[Edit] = []
    if wanted and not file.has_build_tag and file.package not in (wanted, f"{wanted}_test"):
        start, end = file.clause.byte_range if file.clause else (0, 0)
        edits.append((start, end, f"package {wanted}" + "\n\n" * (not end), f"put it in `package {wanted}`"))
    for imported, node in file.imports.items():
        is_real = imported in (*tools.standard, "C") or module.provider(imported) or "go.work" in module.project.paths
        if is_real or (imported in module.packages and (imported != own or file.package.endswith("_test"))):
            continue
        name = text(node.child_by_field_name("name")) or usual_name(imported.removesuffix(".go"))
        uses = _uses(module, path, name)
        members = {use[1].decode() for use in uses}
        if name != "_" and name.isidentifier() and members <= module.declared(own) - file.declared:
            # Models import a file of the same folder as if it were a package.
            edits += [(use.start(), use.start(1), "", f"used the names of {name} directly") for use in uses]
            edits.append(_without_import(module, path, imported))
        elif right := _package_with(
            module, tools, path, usual_name(imported), members, standard=not is_remote(imported)
        ):
            edits.append((*node.children[-1].byte_range, f'"{right}"', f'changed the import "{imported}" to "{right}"'))
    return edits


def compiler_edits(module: Module, tools: Toolchain, path: str, errors: list[tuple[int, int, str]]) -> list[Edit]:
    """For missing and unused imports and unused variables. Each error has its line, column and message."""
    file, data = module.files[path], module.project.texts[path].encode()
    edits: list[Edit] = []
    missing = set()
    for row, column, said in errors:
        start = sum(len(line) + 1 for line in data.split(b"\n")[: row - 1])
        at, line = start + column - 1, data[start:].partition(b"\n")[0]
        if (unused := re.match(r'"(.+)" imported (?:as \w+ )?and not used', said)) and unused[1] in file.imports:
            edits.append(_without_import(module, path, unused[1]))
        elif undefined := re.fullmatch(r"undefined: (\w+)", said):
            missing.add(undefined[1])
        elif said.startswith("no new variables") and (sign := data.find(b":=", at, start + len(line))) >= 0:
            edits.append((sign, sign + 1, "", "changed a `:=` that declares nothing to `=`"))
        elif "declared and not used" in said and (word := re.match(rb"(\w+)( *:= *(?=.*\.\(type\)))?", data[at:])):
            # A name that is in use already may be a `:=` that was meant to be `=`, which is for the model to say.
            name, before = word[1].decode(), data[:at].rpartition(b"\nfunc ")[2]
            is_known = re.search(rb'(?<![\w."/])%s *(?:[,:=]| \w)' % word[1], before)
            if word[2] or b"range " in line or not (is_known or name in module.declared(module.import_path(path))):
                edits.append((at, at + word.end(), "" if word[2] else "_", f"discarded the unused {name}"))
    members = {name: {use[1].decode() for use in _uses(module, path, name)} for name in sorted(missing)}
    found = [f'"{it}"' for name in members if (it := _package_with(module, tools, path, name, members[name]))]
    if found and file.clause:
        block, lines = re.search(rb"^import \(", data, re.M), "".join(f"\n{it}" for it in found)
        new = lines if block else f"\n\nimport ({lines}\n)" if found[1:] else f"\n\nimport {found[0]}"
        end = block.end() if block else file.clause.end_byte
        edits.append((end, end, new, f"imported {', '.join(found)}"))
    return edits


def with_whole_package(module: Module, makefile: str) -> str:
    """`go run main.go` sees none of the other files of its package."""
    is_split = len(module.packages.get(module.name, ())) > 1 and module.programs == ["main.go"]
    return re.sub(r"(?m)^(\t@?go (?:run|build(?: -o \S+)?) )main\.go$", r"\1.", makefile) if is_split else makefile


def _uses(module: Module, path: str, qualifier: str) -> list[re.Match[bytes]]:
    """Each `qualifier.Name` in the code, and none in a string or a comment."""
    root, data = module.files[path].root, module.project.texts[path].encode()
    uses = re.finditer(rb"(?:(?<![\w.])|(?<=\.\.\.))%s\.(\w+)" % re.escape(qualifier.encode()), data)
    return [it for it in uses if text(root.descendant_for_byte_range(it.start(), it.start() + 1)) == qualifier]


def _package_with(
    module: Module, tools: Toolchain, path: str, name: str, members: set[str], *, standard: bool = True
) -> str | None:
    """The import path of a package of this name that exports all these. The project's own come first."""
    if not members or not all(member[0].isupper() for member in members):
        return None
    for candidate, files in module.packages.items():
        is_named = name == usual_name(candidate) or any(
            module.files[it].package == name for it in files if it in module.files
        )
        is_whole = all(it in module.files for it in files)
        if is_named and path not in files and (not is_whole or members <= module.declared(candidate)):
            return candidate if module.name else None
    return next(
        (it for it in tools.standard if standard and usual_name(it) == name and members <= tools.exports(it)), None
    )


def _without_import(module: Module, path: str, imported: str) -> Edit:
    """With its line, and with its declaration where that holds no other."""
    node, source = module.files[path].imports[imported], module.project.texts[path]
    while node.parent and node.parent.type != "source_file" and node.parent.named_child_count == 1:
        node = node.parent
    rest = re.match(rb"[ \t;]*(?://.*)?\r?\n?", source.encode()[node.end_byte :])
    return node.start_byte, node.end_byte + (rest.end() if rest else 0), "", f'removed the import "{imported}"'
