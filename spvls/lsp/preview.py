"""Serializes a document's WGSL previews, each at the cost of what differs from the one before."""

import json
from functools import lru_cache
from typing import Any
from uuid import uuid4

from spvcore import Diagnostic, ide

from .protocol import EncodedJson, Json

_encode_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False).encode


class _ObjectEncoder:
    """Reuses the text of each member whose value is the same object as in the last call, and so is unmodified."""

    def __init__(self) -> None:
        self._members: dict[str, tuple[Any, str]] = {}

    def encode_object(self, members: Json) -> EncodedJson:
        self._members = {name: (value, self._encode_member(name, value)) for name, value in members.items()}
        return EncodedJson(f"{{{','.join(text for _, text in self._members.values())}}}")

    def _encode_member(self, name: str, value: Any) -> str:
        if name in self._members and self._members[name][0] is value:
            return self._members[name][1]
        return f'"{name}":{value if isinstance(value, EncodedJson) else _encode_json(value)}'


@lru_cache(maxsize=2**12)
def _encode_diagnostic(diagnostic: Diagnostic) -> str:
    return _encode_json(diagnostic.to_json())


class PreviewSerializer:
    def __init__(self) -> None:
        self._result_encoder = _ObjectEncoder()
        self._interface_encoder = _ObjectEncoder()
        self._snapshot = ide.WgslSnapshot()
        self._result_id: str | None = None
        """That of `_snapshot`."""

    def encode_translation(self, members: Json, interface: Json, diagnostics: list[Diagnostic]) -> EncodedJson:
        """Return the result of `spvls.showWgsl`, whose other keys are in `members`."""
        encoded = {
            "interface": self._interface_encoder.encode_object(interface),
            "diagnostics": EncodedJson.from_items(map(_encode_diagnostic, diagnostics)),
        }
        return self._result_encoder.encode_object(members | encoded)

    def serialize_delta(self, snapshot: ide.WgslSnapshot, previous_result_id: object) -> Json:
        """Return the edits from the last snapshot if `previous_result_id` names it, or else from an empty one."""
        is_full = previous_result_id is None or previous_result_id != self._result_id
        shift, edits = ide.diff_wgsl_snapshots(ide.WgslSnapshot() if is_full else self._snapshot, snapshot)
        self._snapshot, self._result_id = snapshot, str(uuid4())
        return {
            "resultId": self._result_id,
            "isFull": is_full,
            "shift": shift._asdict(),
            "edits": [
                {"start": start, "deleteCount": delete_count, "lines": lines, "sourceMap": source_map}
                for start, delete_count, lines, source_map in edits
            ],
        }
