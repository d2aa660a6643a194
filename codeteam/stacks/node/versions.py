"""Well-known packages, at versions whose API small models know and that load with both `require` and `import`."""

import re

# A name, its version, and the version of its @types package where it brings no types of its own.
_LIBRARIES = """
    express 4.21.2 4.17.21; cors 2.8.5 2.8.17; helmet 7.1.0; morgan 1.10.0 1.9.9; body-parser 1.20.3 1.19.5
    cookie-parser 1.4.6 1.4.7; compression 1.7.4 1.7.5; multer 2.0.0 1.4.12; express-validator 7.2.0
    express-rate-limit 7.4.0; express-session 1.18.0 1.18.0; express-async-handler 1.2.0; http-errors 2.0.0 2.0.4
    swagger-ui-express 5.0.1 4.1.6; fastify 4.28.1; koa 2.15.3 2.15.0; @koa/router 12.0.1 12.0.4; hono 4.6.0
    @hono/node-server 1.13.0; ws 8.18.0 8.5.12; socket.io 4.7.5; ejs 3.1.10 3.1.5; handlebars 4.7.8; dotenv 16.4.5
    uuid 9.0.1 9.0.8; nanoid 3.3.7; zod 3.23.8; joi 17.13.3; ajv 8.17.1; validator 13.12.0 13.12.0
    jsonwebtoken 9.0.2 9.0.7; bcryptjs 2.4.3 2.4.6; bcrypt 6.0.0 5.0.2; axios 1.7.7; node-fetch 2.7.0 2.6.11
    lodash 4.17.21 4.17.7; dayjs 1.11.13; date-fns 3.6.0; moment 2.30.1; commander 12.1.0; yargs 17.7.2 17.0.33
    minimist 1.2.8 1.2.5; chalk 4.1.2; inquirer 8.2.6 8.2.10; readline-sync 1.4.10 1.4.8; winston 3.14.2; pino 9.4.0
    js-yaml 4.1.0 4.0.9; yaml 2.5.1; csv-parse 5.5.6; csv-parser 3.0.0; papaparse 5.4.1 5.3.14; marked 12.0.2
    cheerio 1.0.0; fs-extra 11.2.0 11.0.4; glob 10.4.5; node-cron 3.0.3 3.0.11; nodemailer 6.9.15 6.4.16
    pg 8.13.0 8.11.10; mysql2 3.11.3; mongoose 8.7.0; mongodb 6.9.0; redis 4.7.0; ioredis 5.4.1; sequelize 6.37.3
    better-sqlite3 13.0.0 7.6.13; sqlite3 5.1.7; aws-sdk 2.1691.0; serverless-http 3.2.0
    react 18.3.1 18.3.11; react-dom 18.3.1 18.3.0; react-router-dom 6.28.0
"""
_TOOLS = """
    typescript 5.6.3; tsx 4.19.1; ts-node 10.9.2; ts-node-dev 2.0.0; nodemon 3.1.7; esbuild 0.25.0
    vite 6.3.5; @vitejs/plugin-react 4.3.4
    jest 29.7.0 29.5.13; ts-jest 29.2.5; @jest/globals 29.7.0; vitest 3.2.4; mocha 10.7.3 10.0.8; chai 4.5.0 4.3.20
    supertest 6.3.4 6.0.2; sinon 17.0.1 17.0.3; eslint 8.57.1; prettier 3.3.3
    jsdom 25.0.1 21.1.7; @testing-library/react 16.1.0; @testing-library/user-event 14.5.2
    @testing-library/jest-dom 6.6.3; @types/node 20.17.0; @types/aws-lambda 8.10.145
"""
# What to take before each major version of Node. These must be compiled; the current one brings its binaries.
_ON_OLDER_NODE = {"better-sqlite3": {20: "^11.10.0", 22: "^12.2.0"}}
_AWS_CLIENTS = "client-dynamodb lib-dynamodb util-dynamodb client-s3 s3-request-presigner client-sqs client-sns"


def _versions(listing: str) -> dict[str, str]:
    found = {}
    for name, version, *types in (entry.split() for entry in re.split(r"[;\n]", listing) if entry.strip()):
        found[name] = f"^{version}"
        found |= {types_of(name): f"^{number}" for number in types}
    return found


def types_of(package: str) -> str:
    return "@types/" + package.removeprefix("@").replace("/", "__")


TOOLS = frozenset(_versions(_TOOLS))
VERSIONS = _versions(_LIBRARIES + _TOOLS) | {f"@aws-sdk/{name}": "^3.670.0" for name in _AWS_CLIENTS.split()}


def version_for(name: str, node: int) -> str:
    """Of a package that is to run on this major version of Node."""
    older = [version for before, version in _ON_OLDER_NODE.get(name, {}).items() if node < before]
    return older[0] if older else VERSIONS.get(name, "latest")


def is_development_only(name: str) -> bool:
    return name in TOOLS or name.startswith("@types/")
