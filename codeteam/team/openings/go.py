"""How a Go file starts. The mends keep its imports in step with what the model then uses."""

import posixpath
import re

from codeteam.team.openings.outline import Opening, Outline


class GoOpening(Opening):
    def opening(self, outline: Outline) -> str:
        folder = posixpath.basename(posixpath.dirname(outline.path))
        is_main = outline.is_entry or not folder or outline.path.startswith("cmd/")
        package = "package " + ("main" if is_main else re.sub(r"\W", "", folder))
        if any(posixpath.dirname(path) != posixpath.dirname(outline.path) for path in outline.imports):
            return package
        if outline.usage.source == "stdin":
            imports = 'import (\n\t"bufio"\n\t"fmt"\n\t"os"\n)'
            return f"{package}\n\n{imports}\n\nfunc main() {{\n\tscanner := bufio.NewScanner(os.Stdin)"
        if outline.usage.source:
            comment = f"\t// For example: {outline.example_of_arguments}\n" if outline.usage.arguments else ""
            return f'{package}\n\nimport (\n\t"fmt"\n\t"os"\n)\n\nfunc main() {{\n{comment}\targs := os.Args[1:]'
        if outline.is_helper and outline.exports:
            comment = f"// {example}\n" if (example := outline.example_of_result) else ""
            return f"{package}\n\n{comment}func {outline.exports[0].partition('(')[0]}("
        return package

    def stop(self, outline: Outline) -> tuple[str, ...]:
        is_beside_main = not outline.is_entry and not outline.path.endswith("main.go")
        # Once main is written, what follows is often a second copy of what another file has.
        theirs = re.findall(r"^func \w+\(", "\n".join(outline.imports.values()), re.M) if outline.usage.source else []
        return ("\nfunc main(",) if is_beside_main else tuple(f"\n{opening}" for opening in theirs)
