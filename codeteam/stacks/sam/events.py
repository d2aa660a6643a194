"""What triggers a function, and a sample of what AWS then sends."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

Json = dict[str, Any]

_RECORDS: dict[str, Json] = {
    "SQS": {"eventSource": "aws:sqs", "messageId": "1", "body": "{}", "attributes": {}, "messageAttributes": {}},
    "SNS": {"EventSource": "aws:sns", "Sns": {"MessageId": "1", "Subject": "sample", "Message": "{}"}},
    "S3": {"eventSource": "aws:s3", "s3": {"bucket": {"name": "sample"}, "object": {"key": "sample.txt", "size": 1}}},
    "DynamoDB": {"eventName": "INSERT", "dynamodb": {"Keys": {"id": {"S": "1"}}, "NewImage": {"id": {"S": "1"}}}},
}


class Event(NamedTuple):
    kind: str  # Api, HttpApi, SQS, Schedule and so on
    method: str = ""
    path: str = ""

    @property
    def is_http(self) -> bool:
        return self.kind in ("Api", "HttpApi")

    @property
    def sample_method(self) -> str:
        return "GET" if self.method == "ANY" else self.method

    def serves(self, method: str, path: str) -> bool:
        parts = (".+" if it.endswith("+}") else "[^/]+" if "{" in it else re.escape(it) for it in self.path.split("/"))
        at_path = not self.path or re.fullmatch("/".join(parts).rstrip("/") or "/", path)
        return self.is_http and bool(at_path) and self.method in ("ANY", method)


def sample(event: Event, target: str = "", method: str = "", body: str | None = None) -> Json:
    """`target` is a path, a query after `?`, or both. What is not given is made up."""
    if event.kind in _RECORDS:
        return {"Records": [_RECORDS[event.kind]]}
    if not event.is_http:
        return {"id": "1", "source": "aws.events", "time": "2024-01-01T00:00:00Z", "detail": {}}
    path, _, query = target.partition("?")
    method, path = method or event.sample_method, path or re.sub(r"\{[^}]*\}", "1", event.path or "/")
    pairs = zip(event.path.split("/"), path.split("/", event.path.count("/")), strict=False)
    request: Json = {
        "headers": {"content-type": "application/json", "host": "localhost"},
        "isBase64Encoded": False,
        "requestContext": {"requestId": "1", "stage": "Prod", "identity": {"sourceIp": "127.0.0.1"}},
        "queryStringParameters": dict(parse_qsl(query)) or None,
        "pathParameters": {name.strip("{+}"): value for name, value in pairs if "{" in name} or None,
        "body": body or "{}" if method in ("POST", "PUT", "PATCH") else None,
    }
    if event.kind == "Api":
        return request | {"httpMethod": method, "path": path, "resource": event.path, "multiValueHeaders": {}}
    # An HTTP API leaves out what a REST API sends as null.
    request["requestContext"]["http"] = {"method": method, "path": path, "sourceIp": "127.0.0.1"}
    request |= {"version": "2.0", "routeKey": f"{method} {event.path}", "rawPath": path, "rawQueryString": query}
    return {key: value for key, value in request.items() if value is not None}
