"""The WGSL and control-flow graph commands. A client without its own views is shown a temporary file."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from lsprotocol import types

from spvcore import ide

from ... import files
from ..protocol import EncodedJson, Json, RequestFailed
from ..region import OpenRegion
from ..registry import register_command
from ..session import Session
from ..slicing import wait_for_items, watch_document
from .common import convert_errors

_VIEW_TITLES = {"wgsl": "Show WGSL", "cfg": "Show control flow"}


def build_view_command(region: OpenRegion, view: Literal["wgsl", "cfg"], line: int) -> Json:
    name = f"spvls.view.{view}" if region.client.has_own_views else f"spvls.open{view.title()}"
    return {"title": _VIEW_TITLES[view], "command": name, "arguments": [region.document.uri, line]}


@register_command("spvls.showWgsl")
async def show_wgsl(session: Session, uri: str, line: int | None = None) -> EncodedJson:
    region, translation = await _translate_module(session, uri, line, ide.translate_document)
    source_map = ide.shift_source_map(translation.source_map, ide.LineShift(0, region.serialize_line(0)))
    return region.document.preview_serializer.encode_translation(
        _describe_module(region) | {"code": translation.code, "sourceMap": source_map},
        translation.interface,
        [region.map_diagnostic(one)._replace(severity=one.severity) for one in translation.diagnostics],
    )


@register_command("spvls.showWgslDelta")
async def show_wgsl_delta(
    session: Session, uri: str, line: int | None = None, previous_result_id: str | None = None
) -> Json:
    region, snapshot = await _translate_module(session, uri, line, ide.take_wgsl_snapshot)
    return _describe_module(region) | region.document.preview_serializer.serialize_delta(snapshot, previous_result_id)


def _describe_module(region: OpenRegion) -> Json:
    first_line = region.serialize_line(0)
    extent = {"moduleLines": [first_line, first_line + region.content.line_count - 1]}
    return ({} if region.document.host.is_plain else extent) | {"version": region.document.version}


async def _translate_module[Result](
    session: Session, uri: str, line: int | None, build_result: Callable[[ide.Document, Callable[[], int]], Result]
) -> tuple[OpenRegion, Result]:
    """Edits have priority: after each one, the translation resumes with the new text."""
    while True:
        region = await session.wait_for_module(uri, line)
        with suppress(ide.Cancelled):
            await _run_translation_steps(session, region)
            return region, build_result(region.content, session.client.has_pending_edit)
        await asyncio.sleep(0)


async def _run_translation_steps(session: Session, region: OpenRegion) -> None:
    is_stale = watch_document(region.document)
    with session.gc_policy.suspend_collection():
        for _ in ide.iter_translation_steps(region.content, session.client.has_pending_edit):
            await asyncio.sleep(0)
            if is_stale():
                raise ide.Cancelled


@register_command("spvls.findUseLines")
async def find_use_lines(session: Session, uri: str, line: int) -> list[int]:
    region = await session.wait_for_module(uri, line)
    return list(map(region.serialize_line, ide.find_use_lines(region.content, region.parse_line(line))))


@register_command("spvls.showCfg")
async def show_cfg(session: Session, uri: str, line: int | None = None) -> Json:
    region = await session.wait_for_module(uri, line)
    view = ide.get_cfg_view(region.content, region.parse_line(line or 0))
    blocks = await wait_for_items(region.document, view.blocks)
    return {
        "function": view.function_name,
        "blocks": [
            {
                "id": block.name,
                "line": region.serialize_line(block.line),
                "lines": block.instructions,
                "reachable": block.is_reachable,
            }
            for block in blocks
        ],
        "edges": [
            {"from": edge.source, "to": edge.target, "kind": edge.kind, "label": edge.label} for edge in view.edges
        ],
        "constructs": [construct._asdict() for construct in view.constructs],
        "dot": ide.format_dot(view, blocks),
    }


@register_command("spvls.openWgsl")
async def open_wgsl(session: Session, uri: str, line: int | None = None) -> Json:
    region, translation = await _translate_module(session, uri, line, ide.translate_document)
    # An error need not leave a gap in the code, and this file may be copied without the diagnostics.
    error_count = sum(diagnostic.severity == "error" for diagnostic in translation.diagnostics)
    notice = f"// Preview only: the module has {ide.pluralize(error_count, 'error')}.\n" if error_count else ""
    nearest_line = _find_nearest_line(translation.source_map, region.parse_line(line or 0))
    wgsl_line = nearest_line + notice.count("\n") if line else 0
    return await _show_temporary_file(session, uri, ".wgsl", notice + translation.code, wgsl_line)


@register_command("spvls.openCfg")
async def open_cfg(session: Session, uri: str, line: int | None = None) -> Json:
    graph = await show_cfg(session, uri, line)
    return await _show_temporary_file(session, uri, ".dot", graph["dot"], 0)


def _find_nearest_line(source_map: list[list[int]], source_line: int) -> int:
    """Return the WGSL line whose source is nearest to `source_line`."""
    distances = (
        (abs(source - source_line), wgsl_line) for wgsl_line, sources in enumerate(source_map) for source in sources
    )
    return min(distances, default=(0, 0))[1]


async def _show_temporary_file(session: Session, uri: str, suffix: str, text: str, line: int) -> Json:
    document = session.get_document(uri)
    stem = document.path.stem if document.path else "untitled"
    with convert_errors("The view was not written"):
        path = session.get_temporary_directory(uri) / f"{stem}{suffix}"
        files.write_atomically(path, text.encode(errors="replace"))
    client = session.client
    if client.get_capability("window.show_document.support"):
        position = {"line": line, "character": 0}
        selection = {"start": position, "end": position}
        params = {"uri": path.as_uri(), "external": False, "takeFocus": True, "selection": selection}
        failure = f"Wrote {path}, but the editor did not open it"
        with convert_errors(failure):
            result = await client.connection.fetch_result(types.WINDOW_SHOW_DOCUMENT, params)
        if isinstance(result, dict) and not result.get("success"):
            raise RequestFailed(failure)
    else:
        client.show_message(types.MessageType.Info, f"Wrote {path}")
    return {"path": str(path)}
