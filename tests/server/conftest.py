import pytest

from tests.support.lsp import LspClient


@pytest.fixture
def editor():
    """Not yet initialized."""
    with LspClient() as started:
        yield started
