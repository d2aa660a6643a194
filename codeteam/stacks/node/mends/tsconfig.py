"""The tsconfig.json of a new project."""

from codeteam.stacks.node.entries import source_root
from codeteam.stacks.node.package import Json, Package, is_configuration
from codeteam.stacks.node.syntax import TYPESCRIPT
from codeteam.stacks.project import is_test


def scaffold_tsconfig(package: Package, *, esm: bool) -> Json:
    sources = [path for path in package.sources if path.endswith(TYPESCRIPT)]
    root = "src" if f"{source_root(package)}/".startswith("src/") else "."
    # Without the DOM, a forgotten `name` or `event` is an error, and the compiler has half as much to read.
    uses_fetch = any("fetch" in module.free for module in package.modules.values())  # its json() is `any` in the DOM
    needs_dom = uses_fetch or any(map(package.is_for_browser, sources))
    # Each version of TypeScript derives a moduleResolution from `module`. No one value suits CommonJS in them all.
    options = {name: it for name, it in package.options.items() if name != "moduleResolution"} | {
        "target": "ES2022",
        "module": "NodeNext" if esm else "commonjs",
        "moduleDetection": "force",  # else files with no import or export share one scope, and their names collide
        "rootDir": root,
        "outDir": "dist",
        "types": ["node"],  # from TypeScript 6, none is read unless it is listed
        "strict": True,
        "esModuleInterop": True,
        "resolveJsonModule": True,
        "skipLibCheck": True,
        "lib": ["ES2023", "DOM", "DOM.Iterable"] if needs_dom else ["ES2023"],
    }
    if package.is_sam or package.is_vite:
        options |= {"noEmit": True, "module": "ES2022", "moduleResolution": "bundler"}
    if package.is_vite:  # vite/client declares the imports of styles and images
        options |= {"types": ["node", "vite/client"], "allowImportingTsExtensions": True, "module": "ESNext"}
    if any(path.endswith(".tsx") for path in sources):
        options["jsx"] = "react-jsx"
    declarations = [path for path in sources if path.endswith(".d.ts") and not path.startswith(f"{root}/")]
    configurations = [path for path in sources if is_configuration(path) and not path.endswith(".d.ts")]
    return package.tsconfig | {
        "compilerOptions": options,
        "include": ["src", *declarations] if root == "src" else ["**/*"],
        "exclude": ["node_modules", options["outDir"], *filter(is_test, sources), *configurations],
    }
