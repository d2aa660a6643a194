"""The tsconfig.json scaffold. It finds real mistakes, and minds style only where the description asks for that."""

import posixpath
import re

from codeteam.spec.text import affirms
from codeteam.stacks.node.layout import TSCONFIG, Json, Layout, is_configuration, table
from codeteam.stacks.node.syntax import TYPESCRIPT
from codeteam.stacks.project import is_test

_FLAGS = (
    *("declaration", "sourceMap", "noImplicitAny", "strictNullChecks", "noUnusedLocals", "noUnusedParameters"),
    *("noImplicitReturns", "experimentalDecorators", "emitDecoratorMetadata"),
)
_IS = r"""["'`]?(?: *[:=] *| (?:is|to|of|en|a|set to) | )["'`]?"""
_STRICT = (
    r"strict(?! (?:validation|schema|input|limit)|\W{1,4}false| (?:mode )?(?:off|disabled))|(?:modo|tipado) estricto"
)


def scaffold_tsconfig(layout: Layout, *, esm: bool) -> Json:
    description = layout.project.spec.text
    own_lines = "\n".join(line for line in description.splitlines() if "tsconfig" in line.lower())
    sources = [path for path in layout.sources if path.endswith(TYPESCRIPT)]
    compiled = [path for path in sources if not is_test(path) and not is_configuration(path)]
    common = posixpath.commonpath([posixpath.dirname(path) for path in compiled] or [""])
    root = "src" if f"{common}/".startswith("src/") else "."
    target = re.search(rf"(?:\btarget(?:ing|s)?{_IS}|tsconfig.*\b)(es(?:20[12]\d|next|6))\b", description, re.I)
    output = re.search(rf"\boutDir{_IS}(?:\./)?(\w[\w-]*)", description, re.I)
    output = output or re.search(r"\b(?:to|into|en|a) `?(?:\./)?(build|out|lib)\b", own_lines)
    existing = layout.json(TSCONFIG)
    options = table(existing, "compilerOptions") | {
        "target": target[1].upper().replace("NEXT", "Next") if target else "ES2022",
        "module": "NodeNext" if esm else "commonjs",
        "moduleResolution": "NodeNext" if esm else "node",
        # Else files with no import or export share one scope, and their names collide.
        "moduleDetection": "force",
        "rootDir": root,
        "outDir": output[1] if output else "dist",
        "strict": affirms(description, _STRICT),
        "esModuleInterop": True,
        "resolveJsonModule": True,
        "skipLibCheck": True,
    }
    # Without the DOM, a forgotten `name` or `event` is an error, and the compiler has half as much to read.
    in_browser = any(layout.is_for_browser(path) for path in compiled)
    uses_fetch = any("fetch" in module.free for module in layout.modules.values())  # its json() is `any` in the DOM
    options["lib"] = ["ES2023", "DOM", "DOM.Iterable"] if in_browser or uses_fetch else ["ES2023"]
    if layout.is_sam:
        options |= {"noEmit": True, "module": "ES2022", "moduleResolution": "bundler"}
    if any(path.endswith(".tsx") for path in compiled):
        options["jsx"] = "react-jsx"
    for flag in _FLAGS:
        if re.search(rf"\b{flag}\b(?!\W{{1,4}}false)", description if flag != "declaration" else own_lines):
            options[flag] = True
    declarations = [path for path in sources if path.endswith(".d.ts") and not path.startswith(f"{root}/")]
    configurations = [path for path in sources if is_configuration(path) and not path.endswith(".d.ts")]
    return existing | {
        "compilerOptions": options,
        "include": ["src", *declarations] if root == "src" else ["**/*"],
        "exclude": ["node_modules", options["outDir"], *filter(is_test, sources), *configurations],
    }
