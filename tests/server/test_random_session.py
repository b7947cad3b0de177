"""Through a long run of half-typed nonsense, the server's text and diagnostics equal a fresh start's.

SPVLS_SESSION_EDITS sets the length; 100000 takes about 25 minutes.
"""

import os
import random
import sys
from pathlib import Path

import pytest

from spvcore import Analysis, embedding, ide
from tests.support.edits import generate_edit
from tests.support.fixtures import EXAMPLES, SQUARES, read_fixture
from tests.support.hosts import INVALID_MODULE, MODULE, SUFFIXES, build_host, generate_host_edit
from tests.support.large import generate_large_module
from tests.support.lsp import LspClient

EDITS = int(os.environ.get("SPVLS_SESSION_EDITS", "900"))
ENCODINGS = ["utf-8", "utf-16", "utf-32"]
EXECUTE, CONTENT_MODIFIED = "workspace/executeCommand", -32801

TEXT_REPORTING_SERVER = """
from spvls.lsp.registry import register_command
from spvls.lsp.server import Server

@register_command("text")
async def text(session, uri):
    return session.get_document(uri).host.text

Server().serve()
"""

POSITION_FEATURES = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "typeDefinition",
    "documentHighlight",
    "prepareCallHierarchy",
]
DOCUMENT_FEATURES = ["documentSymbol", "foldingRange", "semanticTokens/full", "codeLens"]


def generate_requests(buffer, rng):
    """The params of each feature."""
    start, end = (buffer.get_position(offset) for offset in sorted(rng.randint(0, len(buffer.text)) for _ in range(2)))
    span, tabs = {"start": start, "end": end}, {"tabSize": 2, "insertSpaces": True}
    return {
        **{feature: {"position": start} for feature in POSITION_FEATURES},
        **{feature: {} for feature in DOCUMENT_FEATURES},
        "references": {"position": start, "context": {"includeDeclaration": True}},
        "inlayHint": {"range": span},
        "semanticTokens/range": {"range": span},
        "codeAction": {"range": span, "context": {"diagnostics": []}},
        "formatting": {"options": tabs},
        "rangeFormatting": {"range": span, "options": tabs},
    }


def request_random_feature(buffer, rng):
    requests = generate_requests(buffer, rng)
    feature = rng.choice([*requests, "wgsl"])
    if feature == "wgsl":
        fresh = Analysis(buffer.text).to_wgsl(partial=True)
        assert buffer.editor.execute_command("spvls.showWgsl", buffer.uri)["code"] == fresh.code, buffer.text
    else:
        buffer.request_feature(feature, **requests[feature])


def apply_random_edits(buffer, original, rng):
    """One notification. Returns how many changes it held."""
    text, edits = buffer.text, []
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        start, end, new = (0, len(text), original) if rng.random() < 0.12 else generate_edit(text, original, rng)
        edits.append((start, end, new))
        text = text[:start] + new + text[end:]
    buffer.send_changes(*edits)
    return len(edits)


def get_resident_megabytes(editor):
    status = Path(f"/proc/{editor.process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_random_edits_match_fresh_analysis(encoding):
    rng = random.Random(encoding)
    originals = [read_fixture(path).replace('"main"', '"mäin😀"') for path in EXAMPLES]
    with LspClient([sys.executable, "-c", TEXT_REPORTING_SERVER]) as editor:
        editor.initialize(encoding)
        buffers = [editor.open_document(text, f"untitled:{n}") for n, text in enumerate(originals)]
        done, sizes = 0, []
        while done < EDITS / len(ENCODINGS):
            at = rng.randrange(len(buffers))
            buffer = buffers[at]
            done += apply_random_edits(buffer, originals[at], rng)
            request_random_feature(buffer, rng)
            assert editor.execute_command("text", buffer.uri) == buffer.text
            fresh = [serialize_diagnostic(diagnostic) for diagnostic in Analysis(buffer.text).diagnostics(encoding)]
            assert_diagnostics_equal(buffer, fresh)
            assert [message for message in editor.unhandled_messages if message["method"] == "window/showMessage"] == []
            editor.unhandled_messages.clear()
            sizes += [get_resident_megabytes(editor)] if sys.platform == "linux" else [0]
        assert sizes[-1] < sizes[len(sizes) // 2] + 15


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_random_edits_of_host_file_match_fresh_analysis(suffix):
    rng = random.Random(suffix)
    encoding = rng.choice(ENCODINGS)
    original = build_host(suffix, MODULE.replace('"main"', '"mäin😀"'), INVALID_MODULE, MODULE)
    with LspClient([sys.executable, "-c", TEXT_REPORTING_SERVER]) as editor:
        buffer = editor.initialize(encoding).open_document(original, f"untitled:test.{suffix}")
        for _ in range(EDITS // 15):
            is_reset = rng.random() < 0.12
            edit = (
                (0, len(buffer.text), original) if is_reset else generate_host_edit(suffix, buffer.text, original, rng)
            )
            buffer.send_changes(edit)
            feature, params = rng.choice([*generate_requests(buffer, rng).items()])
            if "ormatting" not in feature:
                buffer.request_feature(feature, **params)
            assert editor.execute_command("text", buffer.uri) == buffer.text
            fresh = embedding.check_text(buffer.uri, buffer.text, encoding=encoding).diagnostics
            assert_diagnostics_equal(buffer, [*map(serialize_diagnostic, fresh)])
            assert "window/showMessage" not in [message["method"] for message in editor.unhandled_messages]


@pytest.mark.parametrize("inlined", [False, True])
def test_interleaved_edits_and_requests_all_get_responses(inlined):
    original = generate_large_module(3_000, inlined).replace("OpCapability Int64", "; spvls: --target-env webgpu")
    rng = random.Random(inlined)
    with LspClient() as editor:
        buffer = editor.initialize().open_document(original)
        for _ in range(EDITS // 300):
            asked = []
            for _ in range(rng.randint(2, 8)):
                apply_random_edits(buffer, original, rng)
                for feature, params in rng.sample([*generate_requests(buffer, rng).items()], 3):
                    asked += [
                        editor.start_request(f"textDocument/{feature}", params | {"textDocument": {"uri": buffer.uri}})
                    ]
                asked += [editor.start_request(EXECUTE, {"command": "spvls.showWgsl", "arguments": [buffer.uri]})]
            fresh = Analysis(buffer.text)
            assert editor.wait_for_result(asked.pop())["code"] == fresh.to_wgsl(partial=True).code
            answers = [editor.wait_for_message(lambda message: "method" not in message) for _ in asked]
            assert sorted(answer["id"] for answer in answers) == asked
            assert {answer["error"]["code"] for answer in answers if "error" in answer} <= {CONTENT_MODIFIED}
            assert "window/showMessage" not in [message.get("method") for message in editor.unhandled_messages]
            buffer.send_changes((0, len(buffer.text), original))
            assert buffer.wait_for_errors() == []


def serialize_diagnostic(diagnostic):
    """Return what a client without capabilities receives."""
    related = [f"Line {span.start.line + 1}: {message}" for span, message in diagnostic.related]
    return {
        "range": diagnostic.range.to_json(),
        "severity": {"error": 1, "warning": 2, "hint": 4}[diagnostic.severity],
        "code": diagnostic.code,
        "message": "\n".join(map(ide.escape_unprintable, [diagnostic.message, *related])),
    }


def assert_diagnostics_equal(buffer, fresh):
    def normalize_diagnostics(diagnostics):
        return sorted(
            repr([d["range"], d["message"], d.get("relatedInformation")]) for d in diagnostics if d["severity"] < 3
        )

    assert "internal-error" not in [diagnostic["code"] for diagnostic in fresh], buffer.text
    assert normalize_diagnostics(buffer.wait_for_diagnostics()) == normalize_diagnostics(fresh), buffer.text


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's memory from /proc")
def test_memory_is_flat_over_200_opens_and_closes():
    texts, sizes = [SQUARES, generate_large_module(1_500)], []
    with LspClient() as editor:
        editor.initialize()
        for turn in range(200):
            buffer = editor.open_document(texts[turn % 2], f"untitled:{turn}")
            buffer.wait_for_diagnostics()
            buffer.close()
            sizes.append(get_resident_megabytes(editor))
    assert max(sizes[100:]) < max(sizes[:100]) + 5
