"""The server publishes nothing for a version that a waiting edit has already replaced."""

import asyncio
import json
from contextlib import nullcontext
from types import SimpleNamespace

from lsprotocol import types

from spvls.lsp.client import Client
from spvls.lsp.document import OpenDocument
from spvls.lsp.scheduler import AnalysisScheduler
from tests.support.large import generate_large_module
from tests.support.lsp import TIMEOUT_SECONDS


def replay_queued_edits(queued_count, applied_count):
    """Apply the first `applied_count` of `queued_count` waiting edits. Return the published versions and errors."""
    published, queue = [], []
    connection = SimpleNamespace(post_notification=lambda _, params: published.append(json.loads(params)))
    client = Client(connection, queue.__len__)
    document = OpenDocument(client, "untitled:queued", 0, generate_large_module(50), "spvasm")
    scheduler = AnalysisScheduler(document, SimpleNamespace(suspend_collection=nullcontext))
    start = types.Position(2, 0)

    async def wait_until_published(version):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while not published or published[-1]["version"] != version:
                await asyncio.sleep(0)

    async def apply_edits():
        scheduler.start_analysis()
        await wait_until_published(0)
        queue.extend(range(queued_count))
        for _ in range(applied_count):
            queue.pop()
            document.version += 1
            scheduler.apply_change(types.TextDocumentContentChangePartial(types.Range(start, start), "OpCapability\n"))
            scheduler.start_analysis()
        await wait_until_published(applied_count)

    asyncio.run(apply_edits())
    return [(item["version"], sum(error["severity"] == 1 for error in item["diagnostics"])) for item in published]


def test_only_last_of_queued_edits_is_published():
    assert replay_queued_edits(20, 20) == [(0, 0), (20, 20)]


def test_waiting_edit_of_another_document_does_not_prevent_publication():
    assert replay_queued_edits(2, 1) == [(0, 0), (1, 1)]
