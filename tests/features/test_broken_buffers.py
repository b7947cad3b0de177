"""Every feature answers, with places that exist, whatever state the text is in."""

import random
import re

import pytest

import spvls.lsp.handlers  # noqa: F401 (registers the handlers)
from spvls.lsp.protocol import RequestFailed
from spvls.lsp.registry import REQUEST_HANDLERS
from tests.support.edits import generate_edit
from tests.support.lsp import CODECS, FULL_RANGE, LspClient, ResponseError

COMMANDS = [
    "showWgsl",
    "showWgslDelta",
    "showCfg",
    "sortSections",
    "nameIds",
    "removeUnused",
    "deleteUnreachableBlocks",
    "deleteDeadInstructions",
    "deleteUncalledFunctions",
    "renumberIds",
    "stripDebugInfo",
]


def iter_positions(answer):
    if isinstance(answer, dict) and "character" in answer:
        yield answer["line"], answer["character"]
    elif isinstance(answer, dict | list):
        for part in answer.values() if isinstance(answer, dict) else answer:
            yield from iter_positions(part)


def ignore_rejection(request, *arguments):
    try:
        return request(*arguments)
    except ResponseError as error:
        if error.code != RequestFailed.CODE:
            raise


def iter_results(buffer, offset):
    params = {
        "textDocument": {"uri": buffer.uri},
        "position": buffer.get_position(offset),
        "range": FULL_RANGE,
        "newName": "fresh",
        "previousResultId": "1",
        "options": {"tabSize": 4, "insertSpaces": True},
        "context": {"includeDeclaration": False, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
    }
    for method in REQUEST_HANDLERS:
        if method.startswith("textDocument/"):
            yield ignore_rejection(buffer.editor.send_request, method, params)
    for item in buffer.editor.send_request("textDocument/prepareCallHierarchy", params) or ():
        yield from (
            buffer.editor.send_request(f"callHierarchy/{way}Calls", {"item": item}) for way in ("incoming", "outgoing")
        )
    for command in COMMANDS:
        ignore_rejection(buffer.editor.execute_command, f"spvls.{command}", buffer.uri)


@pytest.mark.parametrize("encoding", CODECS)
def test_features_return_valid_positions_after_random_edits(lights, encoding):
    rng, (codec, size) = random.Random(encoding), CODECS[encoding]
    with LspClient() as editor:
        buffer = editor.initialize(encoding, {"workspace": {"applyEdit": True}}).open_document(lights)
        for step in range(60):
            start, end, new = generate_edit(buffer.text, lights, rng) if step % 12 else (0, len(buffer.text), lights)
            buffer.send_changes((start, end, new))
            lengths = [len(line.encode(codec)) // size for line in re.split(r"\r\n|\r|\n", buffer.text)]
            for line, character in iter_positions([*iter_results(buffer, start + len(new) * rng.randrange(2))]):
                assert character <= lengths[line]
            editor.unhandled_messages.clear()
