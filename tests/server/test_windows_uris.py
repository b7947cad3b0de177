"""The URIs that editors send on Windows. On POSIX, a Windows path is one file name in the working directory."""

import sys

import pytest

from tests.support.hosts import MODULE
from tests.support.lsp import LspClient

LAUNCHER = (
    "import os, runpy, sys, pygls.uris; pygls.uris.IS_WIN = True; os.chdir(sys.argv.pop());"
    "runpy.run_module('spvls', run_name='__main__')"
)
STEM_BY_URI = {
    "file:///c%3A/My%20Shaders/vscode.spvasm": r"c:\My Shaders\vscode",
    "file:///C:/My%20Shaders/neovim.spvasm": r"c:\My Shaders\neovim",
    "file:///D%3a/%C3%A9t%C3%A9/a%23b%25.SPVASM": r"d:\été\a#b%",
    "file://server/share%24/unc.spvasm": r"\\server\share$\unc",
}


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    with LspClient((sys.executable, "-c", LAUNCHER, str(tmp_path_factory.mktemp("drive")))) as client:
        yield client.initialize()


@pytest.mark.parametrize(("uri", "stem"), STEM_BY_URI.items())
def test_uri_is_returned_unchanged_and_binary_is_written_beside_source(editor, uri, stem):
    buffer = editor.open_document(MODULE.replace("\n", "\r\n"), uri)
    assert buffer.wait_for_errors() == []
    position = buffer.find_cursor("%sev|en")
    assert [location["uri"] for location in buffer.request_feature("definition", position=position)] == [uri]
    assert list(buffer.request_feature("rename", position=position, newName="%lucky")["changes"]) == [uri]

    assert editor.execute_command("spvls.writeSpv", uri) == {"path": f"{stem}.spv"}
    binary_uri = f"{uri.rpartition('.')[0]}.spv"
    assert "OpCapability Shader" in editor.execute_command("spvls.disassemble", binary_uri)["text"]
