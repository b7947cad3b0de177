"""Messages between the tests and the workers: a line of JSON each, with bytes as {"base64": ...}."""

import base64
import dataclasses
import json
import socket
import sys
import traceback
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any


def encode_message(message: Any) -> bytes:
    def to_json(value: Any) -> Any:
        return {"base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else dataclasses.asdict(value)

    return json.dumps(message, default=to_json).encode() + b"\n"


def decode_message(line: bytes) -> Any:
    def from_json(fields: dict[str, Any]) -> Any:
        return base64.b64decode(fields["base64"]) if "base64" in fields else SimpleNamespace(**fields)

    return json.loads(line, object_hook=from_json)


def serve_requests(**actions: Callable[..., Any]) -> None:
    """Respond to each request on stdin with the result of the function in `actions` that it names."""
    connection = socket.socket(fileno=sys.stdin.fileno())
    for line in connection.makefile("rb"):
        arguments = vars(decode_message(line))
        try:
            response = {"result": actions[arguments.pop("action")](**arguments)}
        except Exception:
            response = {"error": traceback.format_exc()}
        connection.sendall(encode_message(response))
