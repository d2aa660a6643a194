"""The packages that a project's imports and scripts need, and whether its description allows them."""

import re

from codeteam.spec import Spec
from codeteam.spec.text import affirms
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.versions import VERSIONS, is_development_only

_PROGRAM = re.compile(
    r"(?:(?<![^\s&;|'\"])|(?<=node_modules/))(tsc|tsx|ts-node(?:-dev)?|nodemon|esbuild|jest|vite|vitest|mocha)(?![^\s/])"
)
_VIEW_ENGINE = re.compile(r"""['"]view engine['"], *['"](\w+)""")
_PART_OF = {"react-dom": "react"}
# The words of a request that imply a package, and the packages that would serve.
_SERVED_BY = {
    r"jwts?|json web tokens?": "jsonwebtoken jose express-jwt",
    r"bcrypt|passwords?|contraseñas?": "bcrypt bcryptjs argon2",
    r"sessions?|sesi[oó]n(?:es)?|cookies?": "express-session cookie-parser",
    r"sqlite3?": "better-sqlite3 sqlite3 sqlite",
    r"postgres(?:ql)?": "pg",
    r"mysql|mariadb": "mysql2",
    r"mongo(?:db)?": "mongoose mongodb",
    r"redis": "ioredis",
    r"\.env": "dotenv",
    r"websockets?": "ws socket.io",
    r"ya?ml": "js-yaml yaml",
    r"csv": "csv-parse csv-parser papaparse",
    r"markdown": "marked",
    r"upload\w*|multipart": "multer",
    r"rate.limit\w*": "express-rate-limit",
    r"swagger|openapi": "swagger-ui-express",
    r"uuids?": "uuid",
    r"react router": "react-router react-router-dom",
    r"hono": "@hono/node-server",
    r"koa": "@koa/router",
}


def imported_by(package: Package, module: Module) -> dict[str, int]:
    """What only the registry can give it, each with the line of its import."""
    own = package.manifest.get("name") if "exports" in package.manifest else None
    wanted = (item for item in module.imports if not item.optional and not package.resolve(module.path, item))
    found = {item.package: item.line for item in wanted if item.package and item.package != own}
    for match in _VIEW_ENGINE.finditer(module.source):
        found[match[1]] = module.source.count("\n", 0, match.start()) + 1
    if module.is_typescript and "aws-lambda" in found:  # only its types are meant; the package is an unrelated tool
        found["@types/aws-lambda"] = found.pop("aws-lambda")
    return found


def called_by(*commands: str) -> list[str]:
    return ["typescript" if word == "tsc" else word for command in commands for word in _PROGRAM.findall(command)]


def is_ruled_out(spec: Spec, name: str) -> bool:
    if _is_requested(spec, name) or is_development_only(name):
        return False
    return spec.forbids_packages or (name in VERSIONS and spec.node.rejects(name))


def may_declare(spec: Spec, name: str) -> bool:
    """An invented name may belong to a stranger."""
    return (name in VERSIONS and not is_ruled_out(spec, name)) or _is_requested(spec, name)


def is_implied(spec: Spec, name: str) -> bool:
    topics = (words for words, packages in _SERVED_BY.items() if name in packages.split())
    is_given = is_development_only(name) or (spec.sam and name.startswith("@aws-sdk/"))
    return is_given or _is_requested(spec, name) or any(affirms(spec.text, it) for it in topics)


def _is_requested(spec: Spec, name: str) -> bool:
    return spec.mentions(_PART_OF.get(name, name)) if name in VERSIONS else spec.node.asks_for_package(name)
