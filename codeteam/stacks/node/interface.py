"""What another file needs in order to use this one: its exports, without their bodies."""

import re

from tree_sitter import Node

from codeteam.stacks.node.modules import analyse
from codeteam.stacks.node.syntax import Edit, bound_names, edited, parse, parts
from codeteam.stacks.trees import field, text, walk

_LONGEST_VALUE = 160
ROUTE = re.compile(r"""([\w$]+)\.(get|post|put|patch|delete|use)\(\s*['"`](/[^'"`]*)""")


def interface(path: str, source: str) -> str:
    module = analyse(path, source)
    exported = set(module.exports.values())
    lines = []
    for statement in parts(parse(path, source)):
        names = {name for name, declaration in module.declared.items() if declaration.start == statement.start_byte}
        is_type = any(module.declared[name].kind == "type" for name in names)
        is_export = statement.type == "export_statement" or re.match(r"(?:module\.)?exports\b", text(statement))
        if is_export or names & exported or (is_type and module.exports):
            lines.append(_outline(statement))
        elif (route := ROUTE.match(text(statement))) and route[1] in exported:
            # Whoever mounts a router must know which part of the path it has already.
            lines.append(f"// {route[1]} handles {route[2].upper().replace('USE', 'everything under')} {route[3]}")
    return "\n".join(lines)


def _outline(statement: Node) -> str:
    cuts: list[Edit] = []
    for node in walk(statement):
        body = node.child_by_field_name("body")
        if _is_private(node):
            cuts.append((node.start_byte, node.end_byte + (text(node.next_sibling) == ";"), ""))
        elif body and ("function" in node.type or node.type == "method_definition"):
            if node.type == "arrow_function":
                cuts.append((body.start_byte, body.end_byte, "{}"))
            else:
                end = (body.prev_sibling or body).end_byte
                cuts.append((end, body.end_byte, ";" if _stands_alone(node) else " {}"))
        elif node.type == "array" and parts(node)[1:] and len(text(node)) > _LONGEST_VALUE:
            cuts.append((parts(node)[0].end_byte, node.end_byte, " /* and more */]"))
        elif node.type in ("string", "template_string") and len(text(node)) > _LONGEST_VALUE:
            cuts.append((node.start_byte, node.end_byte, "'' /* a long text */"))
    offset = statement.start_byte
    outline = edited(text(statement), [(start - offset, end - offset, new) for start, end, new in cuts])
    return "\n".join(line for line in outline.splitlines() if line.strip())


def _stands_alone(function: Node) -> bool:
    in_class = bool(function.parent and function.parent.type == "class_body")
    return in_class or bool(function.type.endswith("declaration") and bound_names(function.child_by_field_name("name")))


def _is_private(node: Node) -> bool:
    if not node.parent or node.parent.type != "class_body" or field(node, "name") == "constructor":
        return False
    return text(node).startswith(("private ", "#"))
