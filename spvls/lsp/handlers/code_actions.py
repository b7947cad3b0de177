"""Code actions, and the commands that edit a document."""

from functools import partial

from lsprotocol import types

from spvcore import ide

from ..diagnostics import serialize_diagnostic
from ..protocol import Json, RequestFailed
from ..region import OpenRegion
from ..registry import register_command, register_request
from ..session import Session
from ..slicing import MaybeAwaitable, collect_items, wait_for_items
from .common import apply_edits, build_workspace_edit, can_apply_edits
from .refactorings import REFACTOR_KIND, iter_refactoring_commands
from .views import build_view_command

_APPLY_FIX_COMMAND = "spvls.applyFix"
_QUICK_FIX = types.CodeActionKind.QuickFix.value
_SOURCE = types.CodeActionKind.Source.value
_CAPABILITIES = "text_document.code_action"


@register_request(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, REFACTOR_KIND, _SOURCE], resolve_provider=True),
)
def handle_code_actions(region: OpenRegion, params: types.CodeActionParams) -> MaybeAwaitable[list[Json]]:
    return collect_items(region.document, _iter_actions(region, params))


def _iter_actions(region: OpenRegion, params: types.CodeActionParams) -> ide.Stream[Json]:
    """Quick fixes come from the server's own diagnostics, because not every client returns a diagnostic's data."""
    requested_kinds = [getattr(kind, "value", kind) for kind in params.context.only or ()]

    def is_requested(kind: str) -> bool:
        return not requested_kinds or any(f"{kind}.".startswith(f"{prefix}.") for prefix in requested_kinds)

    yield from region.content.iter_validation_steps(region.client.has_pending_edit)
    if is_requested(_QUICK_FIX):
        for fix in ide.iter_quick_fixes(region.content, region.parse_range(params.range)):
            if isinstance(fix, ide.QuickFix):
                yield _serialize_fix(region, fix)
            elif can_apply_edits(region.document):
                yield _wrap_command(region, _QUICK_FIX, _build_action_command(region, fix))
    if not region.source.is_module:
        return
    if is_requested(REFACTOR_KIND) or is_requested(_QUICK_FIX):
        for item in iter_refactoring_commands(region, params.range.start):
            yield _serialize_refactoring(region, *item) if item and is_requested(item[0]) else None
    for view in ("wgsl", "cfg"):
        if is_requested(kind := f"{_SOURCE}.show{view.title()}"):
            line = max(params.range.start.line, region.serialize_line(0))
            yield _wrap_command(region, kind, build_view_command(region, view, line))
    for action in ide.SOURCE_ACTIONS if can_apply_edits(region.document) else ():
        is_offered = is_requested(kind := f"{_SOURCE}.{action.name}") and action.is_available(region.content)
        yield _wrap_command(region, kind, _build_action_command(region, action)) if is_offered else None


def _has_literal_support(region: OpenRegion) -> bool:
    """Whether the client accepts CodeAction objects, rather than only commands."""
    return bool(region.client.get_capability(f"{_CAPABILITIES}.code_action_literal_support"))


def _build_action_command(region: OpenRegion, action: ide.SourceAction) -> Json:
    return {
        "title": action.title,
        "command": f"spvls.{action.name}",
        "arguments": [region.document.uri, *region.command_location],
    }


def _wrap_command(region: OpenRegion, kind: str, command: Json) -> Json:
    return {"title": command["title"], "kind": kind, "command": command} if _has_literal_support(region) else command


def _serialize_refactoring(region: OpenRegion, kind: str, command: Json) -> Json | None:
    """A resolved edit is preferable to a command, because the editor can preview it."""
    resolvable = region.client.get_capability(f"{_CAPABILITIES}.resolve_support.properties") or ()
    if "edit" in resolvable and region.client.get_capability(f"{_CAPABILITIES}.data_support"):
        return {"title": command["title"], "kind": kind, "data": command["arguments"]}
    return _wrap_command(region, kind, command) if can_apply_edits(region.document) else None


def _serialize_fix(region: OpenRegion, fix: ide.QuickFix) -> Json | None:
    edits = [region.serialize_edit(edit) for edit in fix.edits]
    if not _has_literal_support(region):
        arguments = [region.document.uri, region.document.version, fix.title, edits]
        command = {"title": fix.title, "command": _APPLY_FIX_COMMAND, "arguments": arguments}
        return command if can_apply_edits(region.document) else None
    action: Json = {
        "title": fix.title,
        "kind": _QUICK_FIX,
        "diagnostics": [serialize_diagnostic(region.document, region.map_diagnostic(fix.diagnostic))],
        "edit": build_workspace_edit(region.document, edits),
    }
    if region.client.get_capability(f"{_CAPABILITIES}.is_preferred_support"):
        action["isPreferred"] = fix.is_preferred
    return action


@register_command(_APPLY_FIX_COMMAND)
async def apply_fix(session: Session, uri: str, version: int, title: str, edits: list[Json]) -> None:
    document = session.get_document(uri)
    if document.version != version:
        raise RequestFailed(f"{title}: the text has changed since this was offered")
    await apply_edits(document, title, edits)


@register_command("spvls.targets")
async def list_targets(session: Session) -> list[str]:
    return list(ide.ENVIRONMENTS)


@register_command("spvls.setTarget")
async def set_target(session: Session, uri: str, name: str, line: int | None = None) -> None:
    region = await session.wait_for_module(uri, line)
    edits = ide.set_target_environment(region.content, str(name))
    await apply_edits(region.document, f"Check for {name}", [region.serialize_edit(edit) for edit in edits])


async def _run_source_action(action: ide.SourceAction, session: Session, uri: str, line: int | None = None) -> None:
    region = await session.wait_for_module(uri, line)
    if blocker := action.find_blocker(region.content):
        session.client.show_message(types.MessageType.Warning, f"{action.title} is unavailable while {blocker}")
        return
    stream = (region.serialize_edit(edit) if edit else None for edit in action.iter_edits(region.content))
    if edits := await wait_for_items(region.document, stream):
        await apply_edits(region.document, action.title, edits)
    else:
        session.client.show_message(types.MessageType.Info, f"{action.title}: nothing to change")


for _action in ide.SOURCE_ACTIONS:
    register_command(f"spvls.{_action.name}")(partial(_run_source_action, _action))
