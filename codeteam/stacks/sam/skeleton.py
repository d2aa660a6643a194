"""Writes the template of functions behind an API, so that a model has only their handlers to write."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import yaml

from codeteam.plan import PlannedFile
from codeteam.spec import Endpoint, Spec
from codeteam.spec.languages import language_of
from codeteam.spec.text import affirms
from codeteam.stacks.files import sources
from codeteam.stacks.node.package import Json
from codeteam.stacks.project import Project

# What a description may ask of a template, beyond what is written here.
_MORE = (
    r"dynamo\w*|s3|buckets?|sqs|queues?|colas?|sns|topics?|schedul\w+|cron|programad[oa]"
    r"|every \w* ?(?:minute|hour|day)s?|event ?bridge|cloud(?:watch|front)|kinesis|cognito|authori[sz]ers?|layers?"
    r"|capas?|step functions|state machine|vpc|rds|aurora|tables?|tablas?|database|base de datos|cors|environment"
    r"|entorno|env vars?|polic(?:y|ies)|roles?|iam|api keys?|stages?|domain|dominio|websockets?|function urls?|alarms?"
    r"|log groups?|docker\w*|secrets?|ssm|ses|kms|tags|time ?out|memory ?size|\d+ ?MB|arm64|x-ray|tracing|concurrency"
    r"|throttl\w+|open ?api|swagger|globals|code ?uri|(?-i:Parameters|Conditions|Mappings)|template parameters?"
    r"|AWS::(?!Serverless::Function)[\w:]+"
)
_SHARED = re.compile(r"(?:^|/)(?:utils?|helpers?|types?|config|models?|lib|common|shared|stor(?:e|age)|services?)[./]")
_EXPORT = re.compile(r"(?<![\w/])([a-z]\w*(?:_handler|Handler))\b(?!\.\w)|function (?:called|named) `?([a-z]\w*)")
_VERBS = {"GET": "get list read", "POST": "post create add", "PUT": "put update", "PATCH": "patch update"}


@dataclass
class Handler:
    file: PlannedFile
    export: str
    routes: list[Endpoint] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.file.path))[0]


def handlers_of(spec: Spec, files: Sequence[PlannedFile]) -> list[Handler]:
    """Each with its routes. None where anything is in doubt, and the template is then the model's to write."""
    paths = sources([file.path for file in files])
    is_nested = any(file.path.endswith(("/package.json", "/requirements.txt")) for file in files)
    is_callable = all(language_of(path) in ("python", "javascript", "typescript") for path in paths)
    if not (spec.sam and spec.endpoints and is_callable) or is_nested or affirms(spec.prose, _MORE):
        return []
    imported = {name for file in files if file.path in paths for name in file.depends_on}
    code = [
        file for file in files if file.path in paths and file.path not in imported and not _SHARED.search(file.path)
    ]
    named = list(dict.fromkeys("".join(groups) for groups in _EXPORT.findall(spec.prose)))
    if len(named) > 1 or not code:
        return []
    usual = (
        "lambda_handler" if code[0].path.endswith(".py") and not re.search(r"`handler|handler\(", spec.prose) else ""
    )
    handlers = [Handler(file, next(iter(named), usual or "handler")) for file in code]
    for route in spec.endpoints:
        best, *others = sorted(handlers, key=lambda handler: -_fit(spec, handler, route))
        if others and _fit(spec, others[0], route) == _fit(spec, best, route):
            return []
        best.routes.append(route)
    is_counted = len(handlers) > 1 or not affirms(
        spec.prose, r"(?:two|three|four|dos|tres|\d) (?:lambda )?(?:func|lamb)\w+"
    )
    return handlers if is_counted and all(handler.routes for handler in handlers) else []


def brief_handlers(spec: Spec, files: Sequence[PlannedFile]) -> bool:
    """Puts in the plan what the template will expect of each file. Whether there will be such a template."""
    handlers = handlers_of(spec, files)
    for handler in handlers:
        file, signature = handler.file, f"{handler.export}(event{', context' * handler.file.path.endswith('.py')})"
        file.exports = [signature]
        file.purpose = f"Exports {signature}, the Lambda handler for {', '.join(map(str, handler.routes))}"
    return bool(handlers)


def template(project: Project) -> str:
    spec, handlers = project.spec, handlers_of(project.spec, project.plan.files)
    kind = "HttpApi" if affirms(spec.prose, "http ?api") else "Api"
    asked = list(dict.fromkeys(re.findall(r"(?<!::)\b[A-Z]\w+Function\b", spec.prose)))
    functions: Json = {}
    for handler in handlers:
        stem = handler.stem if sum(it.stem == handler.stem for it in handlers) == 1 else handler.file.path
        name = _pascal(handler.routes[0].path if len(handlers) == 1 else stem) + "Function"
        fitting = [it for it in asked if len(handlers) == 1 or it.startswith(_pascal(handler.stem))]
        functions[fitting[0] if len(fitting) == 1 else name] = _function(project, handler, kind)
    api, stage = ("ServerlessRestApi", "Prod/") if kind == "Api" else ("ServerlessHttpApi", "")
    url = f"https://${{{api}}}.execute-api.${{AWS::Region}}.${{AWS::URLSuffix}}/{stage}"
    outputs: Json = {"ApiUrl": {"Description": "The address of the API", "Value": {"Fn::Sub": url}}}
    outputs |= {f"{name}Arn": {"Value": {"Fn::GetAtt": f"{name}.Arn"}} for name in functions}
    head = {"AWSTemplateFormatVersion": "2010-09-09", "Transform": "AWS::Serverless-2016-10-31"}
    sections = (head, {"Resources": functions}, {"Outputs": outputs})
    return "\n".join(yaml.safe_dump(section, sort_keys=False, width=200) for section in sections)


def _function(project: Project, handler: Handler, kind: str) -> Json:
    spec, path = project.spec, handler.file.path
    folder, module, metadata = ".", posixpath.splitext(path)[0], {}
    if path.endswith(".py"):
        version = re.search(r"python ?(3\.\d+)", spec.prose, re.I)
        runtime = f"python{version[1] if version else '3.13'}"
        # `sam build` looks for the requirements in CodeUri.
        if path.startswith("src/") and "requirements.txt" not in project.expected:
            folder, module = "src", module.removeprefix("src/")
        module = module.replace("/", ".")
    else:
        version = re.search(r"node(?:\.?js)? ?(\d\d)\b", spec.prose, re.I)
        runtime = f"nodejs{version[1] if version else 22}.x"
        if language_of(path) == "typescript" or spec.mentions("esbuild"):
            module = handler.stem
            metadata = {"Metadata": {"BuildMethod": "esbuild", "BuildProperties": {"EntryPoints": [path]}}}
    events = {
        _pascal(f"{method} {route.path}"): {"Type": kind, "Properties": {"Path": route.path, "Method": method}}
        for route in handler.routes
        for method in map(str.lower, route.methods or ("ANY",))
    }
    properties = {"CodeUri": folder, "Handler": f"{module}.{handler.export}", "Runtime": runtime, "Events": events}
    return {"Type": "AWS::Serverless::Function", "Properties": properties} | metadata


def _fit(spec: Spec, handler: Handler, route: Endpoint) -> int:
    """What the description says counts most, then what the architect says, then the file's name."""
    path = re.sub(r"\\\{\w+\\\}", r"[{:<]\\w+[}>]?", re.escape(route.path))
    written = re.compile(rf"(?:{'|'.join(route.methods)}) `?{path}(?![\w/])")
    clauses = [it for it in re.split(r"\n|[.;] |, and ", spec.prose) if posixpath.basename(handler.file.path) in it]
    verbs = " ".join(_VERBS.get(method, "delete remove") for method in route.methods)
    words = _words(handler.file.path.rpartition(".")[0])
    shared = len(words & _words(f"{verbs} {route.path}")) - ("list" in words and "{" in route.path)
    shared += "list" in words and route.methods == ("GET",) and "{" not in route.path
    return 100 * any(map(written.search, clauses)) + 10 * bool(written.search(handler.file.purpose)) + shared


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall(r"[A-Za-z][a-z]*", text)}


def _pascal(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text)) or "Root"
