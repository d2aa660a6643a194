"""What a description says of a Node project's package.json and tsconfig.json."""

import re
from dataclasses import dataclass

from codeteam.spec.text import affirms

_ESM = r"""esm|es ?6? ?modules?|ecmascript modules?|m[oó]dulos (?:de )?(?-i:ES)6?|type["'`]?: *["'`]?module"""
_NAME = re.compile(r"""(?:"name": *|(?:named|called|llamad[oa]) )["'`]([a-z][a-z0-9-]*)["'`]""")
_SCRIPT = re.compile(
    r"""["'`]?\b(start|dev|build|test|lint|format|watch)["'`]?(?: script)?(?:: *| \(| = | runs | que ejecuta )["'`]"""
    r"""((?:node|nodemon|tsx?|tsc|ts-node|jest|vitest|mocha|eslint|prettier|esbuild)\b[^"`\n]*?)["'`](?!\S*\w)"""
)
_DEV_SCRIPT = re.compile(r"npm run dev\b|\bdev\b.{0,40}\bscripts?\b|\bscripts?\b.{0,40}\bdev\b")
_PACKAGE = r"packages?|library|libraries|dependenc\w+|npm (?:install|i)|paquetes?|librer[ií]as?|bibliotecas?"
_USING = r"using|uses?|with|usando|usa|utiliza(?:ndo)?|con"
_VERSION = r"([\^~]?)(\d{1,2}(?:\.\d+){0,2})(?:\.x)?(?![\w-]|\.\d| (?:routes|endpoints|tests|files|rutas))"
_IS = r"""["'`]?(?: *[:=] *| (?:is|to|of|en|a|set to) | )["'`]?"""
_STRICT = (
    r"strict(?! (?:validation|schema|input|limit)|\W{1,4}false| (?:mode )?(?:off|disabled))|(?:modo|tipado) estricto"
)
_FLAG = re.compile(
    r"\b(sourceMap|noImplicit(?:Any|Returns)|strictNullChecks|noUnused(?:Locals|Parameters)|experimentalDecorators"
    r"|emitDecoratorMetadata)\b(?!\W{1,4}false)"
)


@dataclass(frozen=True)
class NodeSpec:
    text: str

    @property
    def esm(self) -> bool | None:
        """True for ES modules, False for CommonJS, and None where it does not say."""
        return False if affirms(self.text, "common ?js") else affirms(self.text, _ESM) or None

    @property
    def name(self) -> str | None:
        match = _NAME.search(self._about("package.json"))
        return match[1] if match else None

    @property
    def oldest_node(self) -> int | None:
        """The major version in "Node 22" or "Node.js 18+". A later one will do too."""
        match = re.search(r"\b(?:(?-i:Node)|node\.?js) (?:v|versi[oó]n |>= ?)?(1[468]|2\d)(?![\w:])", self.text, re.I)
        return int(match[1]) if match else None

    @property
    def scripts(self) -> dict[str, str]:
        """Those that it spells out."""
        return dict(_SCRIPT.findall(self.text))

    @property
    def wants_dev_script(self) -> bool:
        return bool(_DEV_SCRIPT.search(self.text))

    @property
    def compiler_options(self) -> dict[str, str | bool]:
        options: dict[str, str | bool] = {"strict": affirms(self.text, _STRICT)}
        about = self._about("tsconfig")
        if target := re.search(rf"(?:\btarget(?:ing|s)?{_IS}|tsconfig.*\b)(es(?:20[12]\d|next|6))\b", self.text, re.I):
            options["target"] = target[1].upper().replace("NEXT", "Next")
        output = re.search(rf"\boutDir{_IS}(?:\./)?(\w[\w-]*)", self.text, re.I)
        if output := output or re.search(r"\b(?:to|into|en|a) `?(?:\./)?(build|out|lib)\b", about):
            options["outDir"] = output[1]
        flags = _FLAG.findall(self.text) + re.findall(r"\bdeclaration\b(?!\W{1,4}false)", about)
        return options | dict.fromkeys(flags, True)

    def rejects(self, name: str) -> bool:
        """Whether a package or a file is named only to be ruled out, as in "no helmet"."""
        word = re.escape(name)
        return bool(re.search(rf"(?<![\w-]){word}(?![\w-])", self.text, re.I)) and not affirms(self.text, word)

    def lists_dependency(self, name: str) -> bool:
        """Whether it names the package where it speaks of package.json."""
        return affirms(self._about("package.json"), re.escape(name))

    def asks_for_package(self, name: str) -> bool:
        """An everyday word, such as "users", is not a request for the package of that name."""
        word = re.escape(name)
        forms = [rf"(?:{_PACKAGE}):? (?:[\w`@/.-]+(?:,| and| y) )*[`'\"]?{word}|{word}[`'\"]? (?:npm )?(?:{_PACKAGE})"]
        if "-" in name or f"`{name}`" in self.text:
            forms.append(rf"(?:{_USING}) (?:the )?`?{word}")
        return affirms(self.text, word) and (name.startswith("@") or affirms(self.text, "|".join(forms)))

    def version_of(self, name: str) -> str | None:
        """The range meant by "Express 5", "express@4.18.2" or `"express": "^4.18"`."""
        match = re.search(rf"(?<![\w/-]){re.escape(name)}(?:@|\": *\"| v| versi[oó]n | ){_VERSION}", self.text, re.I)
        return (match[1] or "^" * (match[2].count(".") < 2)) + match[2] if match else None

    def _about(self, file: str) -> str:
        return "\n".join(line for line in self.text.splitlines() if file in line.lower())
