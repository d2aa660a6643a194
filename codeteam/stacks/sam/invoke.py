"""Calls a handler as Lambda would, and judges its answer."""

import json
import re

from codeteam.report import Problem
from codeteam.sandbox import Outcome, Response
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.sam.events import Event, Json, sample
from codeteam.stacks.sam.template import Function
from codeteam.stacks.scratch import Scratch

_ANSWER = "codeteam-answer:"
_NODE = f"""
const [file, name] = process.argv.splice(1);
const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const context = {{ functionName: 'sample', awsRequestId: '1', getRemainingTimeInMillis: () => 3000 }};
import(require('url').pathToFileURL(file)).then((loaded) => new Promise((resolve, reject) => {{
  const handler = loaded[name] ?? loaded.default?.[name];
  if (!handler) throw new ReferenceError(`the template names it, so this file must export ${{name}}`);
  const result = handler(event, context, (error, answer) => (error ? reject(error) : resolve(answer)));
  if (result instanceof Promise) result.then(resolve, reject);
  process.on('beforeExit', () => resolve(null));  // Lambda ignores what a handler returns without a promise
}})).then((answer) => process.stdout.write(`\\n{_ANSWER}${{JSON.stringify(answer ?? null)}}\\n`, () => process.exit()));
"""
_PYTHON = f"""
import json, sys, types
context = types.SimpleNamespace(function_name="sample", aws_request_id="1", get_remaining_time_in_millis=lambda: 3000)
exec("from %s import %s as handler" % (sys.argv[1].replace("/", "."), sys.argv[2]))
print("\\n{_ANSWER}" + json.dumps(handler(json.load(sys.stdin), context)))
"""
# With no credentials and no metadata service, the SDK fails at once.
_ENV = {"AWS_REGION": "us-east-1", "AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
_NEEDS_AWS = re.compile(r"Could not load credentials|Unable to locate credentials|Missing credentials")
_LACKS_SDK = re.compile(r"(?:Cannot find (?:module|package)|No module named) '(?:@aws-sdk/|boto)")
_USES_SDK = re.compile(r"aws-sdk|\bboto3\b")
_ALWAYS_A_BUG = re.compile(r"ReferenceError|NameError|is not a function|ImportError|ModuleNotFound|Cannot find module")


def answer(scratch: Scratch, function: Function, payload: Json) -> Response:
    """As API Gateway would pass it on."""
    outcome = _call(scratch, function, payload)
    printed = re.findall(rf"^{_ANSWER}(.*)$", outcome.stdout, re.M)
    try:
        given = json.loads(printed[-1])
        given = given if "statusCode" in given else {"statusCode": 200, "body": printed[-1]}
        headers = {str(name).lower(): str(it) for name, it in (given.get("headers") or {}).items()}
        return Response(int(given["statusCode"]), str(given.get("body") or ""), headers)
    except (ValueError, LookupError, TypeError, AttributeError):
        return Response(502, excerpt(outcome.stderr))


def _call(scratch: Scratch, function: Function, payload: Json) -> Outcome:
    if function.is_python:
        argv, cwd = ["python", "-c", _PYTHON, function.module, function.export], function.folder
    else:
        argv, cwd = ["node", "-e", _NODE, "--", function.built, function.export], ""
    return scratch.run(argv, cwd=cwd, env=function.environment | _ENV, stdin=json.dumps(payload), timeout=20)


def invoke(scratch: Scratch, function: Function, event: Event, query: str) -> Problem | None:
    project, source = function.project, function.source
    outcome = _call(scratch, function, sample(event, f"?{query}"))
    request = f"{event.sample_method} {event.path}" + (f"?{query}" if query else "")
    occasion = request if event.is_http else f"a sample {event.kind} event"
    answered = re.findall(rf"^{_ANSWER}(.*)$", outcome.stdout, re.M)
    if answered:
        fault = _misanswer(event, answered[-1])
    else:
        thrown = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", outcome.stderr, re.M)
        cause = thrown[-1 if function.is_python else 0][:300] if thrown else excerpt(outcome.stderr, 3)
        fault = outcome.breach or f"crashed: {cause}"
    if not fault:
        return None
    hid_its_error = "status 5" in fault and any(map(_USES_SDK.search, project.sources(".py", "js", "ts").values()))
    is_bug = _ALWAYS_A_BUG.search(outcome.stderr) and not _LACKS_SDK.search(outcome.stderr)
    if not is_bug and (hid_its_error or _NEEDS_AWS.search(outcome.stderr) or _LACKS_SDK.search(outcome.stderr)):
        return unverified("handlers", function.name, "it calls AWS, which a check cannot reach")
    if not is_bug and not event.is_http and not outcome.breach:  # what such an event holds is our guess
        return unverified("handlers", function.name, f"on {occasion} it {fault}")
    frames = re.findall(r"""([\w./-]+\.\w+)(?::|", line )(\d+)""", outcome.stderr)
    own = [(path, int(line)) for path, line in frames if path in project.texts]
    file, line = own[-1 if function.is_python else 0] if own else (source, None)
    if re.search(r"of (?:null|undefined)|NoneType", fault) and event.is_http and not query:
        fault += ". Where a request has none, queryStringParameters, pathParameters and body are null"
    suspects = [source] if source and file != source else []
    return Problem(
        check="handlers", file=file, line=line, message=f"On {occasion} the handler {fault}.", suspects=suspects
    )


def _misanswer(event: Event, printed: str) -> str | None:
    if not event.is_http:
        return None
    try:
        answer = json.loads(printed)
    except ValueError:
        answer = None
    status = answer.get("statusCode") if isinstance(answer, dict) else None
    if status is None and event.kind == "HttpApi" and answer is not None:
        return None
    if not str(status).isdecimal():
        return f"answered {printed[:120]}. It must be async, and return an object with a statusCode and a body"
    if not isinstance(answer.get("body") or "", str):
        return "answered with a body that is not a string. Serialise it as JSON text"
    return f"answered with status {status}: {str(answer.get('body'))[:160]}" if int(str(status)) >= 500 else None
