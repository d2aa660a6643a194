"""Mends for Go sources. Each one changes only what cannot compile as it stands."""

import re
from collections.abc import Callable

from codeteam.stacks.go.known import is_standard, standard_package
from codeteam.stacks.go.layout import Layout, is_go_test
from codeteam.stacks.go.source import Edit, GoFile, Import, parse, specs, text
from codeteam.stacks.go.variables import unused_variables
from codeteam.stacks.project import Mending

_Change = tuple[str, str] | None  # the new text, and what was done


def mend_sources(mending: Mending) -> None:
    mends: list[Callable[[Layout, str], _Change]]
    mends = [_package_clause, _import_paths, _own_package, _variables, _unused_imports, _missing_imports]
    # An import that is added may show a doubtful one to be unused.
    for mend in [*mends, _unused_imports]:
        layout = Layout(mending.project)
        for path, file in layout.files.items():
            sound = mending.may_touch(path) and not file.root.has_error and file.root.named_children
            if sound and (change := mend(layout, path)) and not parse(change[0]).root.has_error:
                mending.write(path, *change)


def _package_clause(layout: Layout, path: str) -> _Change:
    file, package = layout.files[path], layout.package_of(path)
    entry = any("main" in other.functions and not other.constrained for other in package.code.values())
    main_file = f"{package.folder}/main.go".lstrip("/")
    wanted = "main" if entry and main_file in package.files else package.name
    if file.constrained or not wanted.isidentifier() or file.package in (wanted, f"{wanted}_test"):
        return None
    if not file.package_name:
        return f"package {wanted}\n\n{file.source}", f"added `package {wanted}`"
    # Which of two library names is right shows only where one of them is the folder's, or the other is a test's.
    certain = wanted in ("main", package.folder.rpartition("/")[2]) or is_go_test(path)
    if not certain or not any(other.package == wanted or entry for other in package.code.values()):
        return None
    edit = (file.package_name.start_byte, file.package_name.end_byte, wanted)
    return file.edited([edit]), f"changed `package {file.package}` to `package {wanted}`, as its folder needs"


def _import_paths(layout: Layout, path: str) -> _Change:
    file, module = layout.files[path], layout.module_of(path)
    edits, notes = [], []
    for item in file.imports:
        if package := layout.meant(path, item):
            right = layout.import_path(package) if module.name else None
        else:  # such as "json"
            right = None if layout.local(item.path) else standard_package(item.path, set())
        if right and right != item.path and (literal := item.node.child_by_field_name("path")):
            edits.append((literal.start_byte, literal.end_byte, f'"{right}"'))
            notes.append(f'"{item.path}" to "{right}"')
    return (file.edited(edits), f"corrected the import {', '.join(notes)}") if edits else None


def _own_package(layout: Layout, path: str) -> _Change:
    """Models import a file of the same folder as if it were a package."""
    file, package = layout.files[path], layout.package_of(path)
    edits: list[Edit] = []
    dropped = []
    for item in file.imports:
        name = item.alias or item.path.rpartition("/")[2].removesuffix(".go")
        real = is_standard(item.path) or layout.provider(item.path, layout.module_of(path))
        if real or layout.local(item.path) not in (None, package) or file.package.endswith("_test"):
            continue
        uses = [(owner, member) for owner, member, _ in file.selections if text(owner) == name]
        # A name that this file declares too would turn a wrapper into a call to itself.
        if uses and all(member in package.declared and member not in file.declared for _, member in uses):
            edits += [(owner.start_byte, owner.end_byte + 1, "") for owner, _ in uses]
            dropped.append(item)
    if not dropped:
        return None
    return file.edited(edits + _removals(file, dropped)), f"dropped the import of its own package, {_list(dropped)}"


def _variables(layout: Layout, path: str) -> _Change:
    file = layout.files[path]
    found = list(unused_variables(file, layout.package_of(path).declared.keys() | file.declared))
    names = ", ".join(name for names, _ in found for name in names)
    return (file.edited(edit for _, edits in found for edit in edits), f"discarded unused {names}") if found else None


def _unused_imports(layout: Layout, path: str) -> _Change:
    file = layout.files[path]
    declared = layout.package_of(path).declared if not (file.constrained or file.package.endswith("_test")) else {}
    unexplained = file.members.keys() - set(map(layout.name_of, file.imports)) - declared.keys() - file.declared
    unused, seen = [], set()
    for item in file.imports:
        name, local = layout.name_of(item), layout.local(item.path)
        if name in ("_", ".") or item.path == "C":
            continue
        # An outside package's name is only a guess from its path.
        named_surely = item.alias or is_standard(item.path) or (local and local.code)
        clashes = name in declared and is_standard(item.path) and all(p != path for p in declared[name])
        if (name, item.path) in seen or (name not in file.qualifiers and (named_surely or not unexplained)):
            unused.append(item)
        elif clashes and not any(layout.files[other].constrained for other in declared[name]):
            unused.append(item)  # added while the file that declares this name was still unwritten
        seen.add((name, item.path))
    return (file.edited(_removals(file, unused)), f"removed the unused import {_list(unused)}") if unused else None


def _missing_imports(layout: Layout, path: str) -> _Change:
    file, own = layout.files[path], layout.package_of(path)
    peers = [other for other in own.files.values() if other.package == file.package]
    taken = {*map(layout.name_of, file.imports), *(name for other in peers for name in other.declared)}
    if any(item.alias == "." for item in file.imports) or not file.package_name:
        return None
    added = []
    for name in sorted(file.members.keys() - taken):
        local = [
            package
            for package in layout.packages.values()
            if package.name == name != "main"
            and (package is not own or file.package.endswith("_test"))
            and (file.members[name] <= package.declared.keys() or not package.complete)
        ]
        if len(local) == 1 and local[0].complete and layout.module_of(path).name:
            added.append(layout.import_path(local[0]))
        elif not local and (found := standard_package(name, file.members[name], serves_http="http" in file.members)):
            added.append(found)
    return (_with_imports(file, added), "imported " + ", ".join(f'"{name}"' for name in added)) if added else None


def _with_imports(file: GoFile, paths: list[str]) -> str:
    lines = [f'"{path}"' for path in paths]
    declarations = [node for node in file.top("import_declaration") if '"C"' not in text(node)]
    if not declarations:
        end = file.data.index(b"\n", file.top("package_clause")[0].end_byte)
        return file.edited([(end, end, f"\n\n{_declaration(lines)}")])
    first = declarations[0]
    body = re.sub(r"^import\s*\(?|\)$", "", text(first)).strip()
    group, gap, rest = re.sub(r"^[ \t]+|\r", "", body, flags=re.MULTILINE).partition("\n\n")
    block = _declaration(lines + group.splitlines(), sort="/*" not in group and "\n//" not in f"\n{group}")
    if gap:
        block = block.removesuffix(")") + re.sub(r"^(?=.)", "\t", f"\n{rest}\n", flags=re.MULTILINE) + ")"
    return file.edited([(first.start_byte, first.end_byte, block)])


def _declaration(lines: list[str], sort: bool = True) -> str:
    ordered = sorted(lines, key=lambda line: line.partition('"')[2]) if sort else lines
    return f"import {lines[0]}" if len(lines) == 1 else "import (\n" + "".join(f"\t{line}\n" for line in ordered) + ")"


def _removals(file: GoFile, items: list[Import]) -> list[Edit]:
    gone = [item.node for item in items]
    edits = []
    for declaration in file.top("import_declaration"):
        mine = [spec for spec in specs(declaration) if spec in gone]
        if mine and mine == specs(declaration):
            start, end, _ = file.removal(declaration)
            edits.append((start, end + (file.data[start - 2 : start] == b"\n\n" and file.data[end:][:1] == b"\n"), ""))
        else:
            edits += map(file.removal, mine)
    return edits


def _list(items: list[Import]) -> str:
    return ", ".join(f'"{item.path}"' for item in items)
