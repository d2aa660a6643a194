"""The files that are the same in every new React project."""

import html
import posixpath

from codeteam.stacks.node.package import Package, stem
from codeteam.stacks.project import is_test

_CONFIGURATION = """import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({ plugins: [react()] });
"""
_PAGE = """<!doctype html>
<html>
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>App</title>
  </head>
  <body>
    <div id="root"></div>
    <script type="module" src="/{main}"></script>
  </body>
</html>
"""
_MAIN = """import {{ createRoot }} from 'react-dom/client';
import App from '{app}';
{styles}
createRoot(document.getElementById('root'){certain}).render(<App />);
"""


def boilerplate(package: Package) -> dict[str, str]:
    """Those that the project neither has nor plans."""
    components = [path for path in package.sources if path.endswith((".jsx", ".tsx")) and not is_test(path)]
    if package.folder or package.spec.framework != "react" or not (components and package.is_vite):
        return {}
    app = min(components, key=lambda path: (posixpath.basename(stem(path)) != "App", path.count("/")))
    own = [path for path in components if stem(path) in ("src/main", "src/index", "main")]
    main = own[0] if own else f"src/main{app[-4:]}"
    styles = "".join(f"import '{_from_main(it)}';\n" for it in sorted(package.expected) if it.endswith(".css"))
    files = {
        "index.html": _PAGE.format(main=html.escape(main)),
        main: _MAIN.format(app=_from_main(stem(app)), styles=styles, certain="!" * main.endswith(".tsx")),
    }
    if "vite.config" not in map(stem, package.sources):
        files["vite.config.js"] = _CONFIGURATION
    return {path: text for path, text in files.items() if path not in package.expected}


def _from_main(path: str) -> str:
    return f"./{path.removeprefix('src/')}" if path.startswith("src/") else f"../{path}"
