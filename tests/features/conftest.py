from itertools import count
from pathlib import Path

import pytest

from tests.support.lsp import LspClient

CAPABILITIES = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
    "workspace": {"applyEdit": True},
    "window": {"showDocument": {"support": True}},
}
_document_numbers = count()


@pytest.fixture(scope="session")
def lights():
    return Path(__file__).with_name("lights.spvasm").read_text("utf-8")


@pytest.fixture(scope="module")
def editor():
    with LspClient() as client:
        yield client.initialize(capabilities=CAPABILITIES)


@pytest.fixture
def shader(editor, lights):
    """Opens the sample shader, or another text, with each old piece of it replaced by the new one that follows."""
    buffers = []

    def open_shader(*changes, text=lights, uri=None):
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        buffers.append(editor.open_document(text, uri or f"untitled:{next(_document_numbers)}"))
        return buffers[-1]

    yield open_shader
    for buffer in buffers:
        buffer.close()
