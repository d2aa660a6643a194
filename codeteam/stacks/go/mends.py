"""Mends for Go sources. Each one changes only what cannot compile as it stands, and leaves the layout to gofmt."""

from dataclasses import replace

from codeteam.stacks.go.catalogue import is_standard, standard_package
from codeteam.stacks.go.modules import Module, find_modules
from codeteam.stacks.go.syntax import GoFile, Import, find, line, parse, text
from codeteam.stacks.go.unused_variables import unused_variables
from codeteam.stacks.project import Mending

_Change = tuple[str, str] | None  # the new text, and what was done


def mend_sources(mending: Mending) -> None:
    for mend in (_package_clause, _own_package, _variables, _imports):
        for module in find_modules(mending.project):
            for path, file in module.files.items():
                is_readable = mending.may_touch(path) and not file.root.has_error and file.root.named_children
                if is_readable and (change := mend(module, path)) and not parse(change[0]).root.has_error:
                    mending.write(path, *change)


def _package_clause(module: Module, path: str) -> _Change:
    file, package = module.files[path], module.package_of(path)
    has_entry = any("main" in other.functions and not other.has_build_tag for other in package.code.values())
    wanted = "main" if has_entry and f"{package.folder}/main.go".lstrip("/") in package.files else package.name
    if file.has_build_tag or not wanted.isidentifier() or file.package in (wanted, f"{wanted}_test"):
        return None
    if not file.clause:
        return f"package {wanted}\n\n{file.source}", f"added `package {wanted}`"
    # Which of two library names is right shows only where one of them is the folder's, or the other is a test's.
    is_certain = wanted in ("main", package.folder.rpartition("/")[2]) or path not in package.code
    if not is_certain or not package.code:
        return None
    edit = (file.clause.start_byte, file.clause.end_byte, f"package {wanted}")
    return file.edited([edit]), f"changed `package {file.package}` to `package {wanted}`, as its folder needs"


def _own_package(module: Module, path: str) -> _Change:
    """Models import a file of the same folder as if it were a package. With no qualifier left, the import goes."""
    file, package = module.files[path], module.package_of(path)
    # A name that this file declares too would turn a wrapper into a call to itself.
    siblings = set() if file.package.endswith("_test") else package.declared - file.declared
    names = set()
    for it in file.imports:
        name = it.alias or it.path.rpartition("/")[2].removesuffix(".go")
        is_real = is_standard(it.path) or module.provider(it.path) or module.intended(path, it)
        if not is_real and module.importable.get(it.path, package) is package and file.selected(name) <= siblings:
            names.add(name)
    edits = [(owner.start_byte, owner.end_byte + 1, "") for owner, _ in file.selectors if text(owner) in names]
    return (file.edited(edits), "used the names of its own package directly") if edits else None


def _variables(module: Module, path: str) -> _Change:
    file = module.files[path]
    found = list(unused_variables(file, module.package_of(path).declared | file.declared))
    names = ", ".join(name for names, _ in found for name in names)
    return (file.edited(edit for _, edits in found for edit in edits), f"discarded unused {names}") if found else None


def _imports(module: Module, path: str) -> _Change:
    """What goimports does, and wrong paths too, in a module that may be half written."""
    file = module.files[path]
    if not file.clause or any(it.path == "C" for it in file.imports):  # the comment above that import is code
        return None
    peers = [it for it in module.package_of(path).files.values() if it.package == file.package and not it.has_build_tag]
    declared = set().union(*(it.declared for it in peers)) - file.declared
    imports = [replace(it, path=_right_path(module, path, it)) for it in file.imports]
    unknown = file.members.keys() - declared - file.declared - set(map(module.qualifier, imports))
    if all(it.alias != "." for it in imports):
        imports += [Import(found) for name in sorted(unknown) if (found := _path_for(module, path, name))]
    unknown -= set(map(module.qualifier, imports))

    def is_needed(it: Import) -> bool:
        name = module.qualifier(it)
        # An external package's name is only a guess from its path.
        may_be_unknown = unknown and not (it.alias or is_standard(it.path) or it.path in module.importable)
        is_hidden = name in declared and is_standard(it.path)  # added before the file that declares it was written
        return name in ("_", ".") or bool(may_be_unknown or (file.selected(name) and not is_hidden))

    wanted = list(dict.fromkeys(filter(is_needed, imports)))
    notes = [f'imported "{it.path}"' for it in wanted if it not in file.imports]
    notes += [f'removed the import "{it.path}"' for it in file.imports if it not in wanted]
    if wanted == file.imports:
        return None
    return _with_imports(file, wanted), ", ".join(notes) or "removed a repeated import"


def _right_path(module: Module, path: str, it: Import) -> str:
    if module.name and (package := module.intended(path, it)):
        return package.import_path
    return it.path if it.path in module.importable else standard_package(it.path, set()) or it.path  # such as "json"


def _path_for(module: Module, path: str, name: str) -> str | None:
    members = module.files[path].members
    own = [it for it in module.packages_named(name, path) if members[name] <= it.declared or not it.is_complete]
    if not own:
        return standard_package(name, members[name], serves_http="http" in members)
    return own[0].import_path if len(own) == 1 and own[0].is_complete and own[0].name == name and module.name else None


def _with_imports(file: GoFile, imports: list[Import]) -> str:
    """One declaration, with the standard library first. Each import keeps the comment on its line."""
    comments = {line(it): text(it) for node in file.top("import_declaration") for it in find(node, "comment")}
    groups: tuple[list[str], list[str]] = ([], [])
    for it in sorted(imports, key=lambda it: it.path):
        words = [it.alias, f'"{it.path}"', comments.get(it.line or 0)]
        groups[not is_standard(it.path)].append(" ".join(filter(None, words)))
    block = "\n".join("".join(f"\t{entry}\n" for entry in group) for group in groups if group)
    declaration = f"\n\nimport (\n{block})" if len(imports) > 1 else f"\n\nimport {block.strip()}" * len(imports)
    header = file.top("package_clause", "import_declaration")
    return file.edited([(header[0].end_byte, header[-1].end_byte, declaration)])
