"""The refactorings at the cursor. Their edits are computed only when the user picks one."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from spvcore import ide

from ..protocol import Json, RequestFailed
from ..region import OpenRegion
from ..registry import SESSION_REQUEST_HANDLERS, register_command
from ..session import Session
from ..slicing import wait_for_items
from .common import apply_edits, build_workspace_edit

REFACTOR_KIND = types.CodeActionKind.RefactorRewrite.value
_REFACTOR_COMMAND = "spvls.refactor"


def iter_refactoring_commands(region: OpenRegion, position: types.Position) -> ide.Stream[tuple[str, Json]]:
    """Yield the code action kind and the command of each refactoring that is available at `position`."""
    document, cursor = region.document, region.parse_position(position)
    for item in ide.iter_refactorings(region.content, cursor):
        if item is None:
            yield None
            continue
        refactoring, offer = item
        kind = types.CodeActionKind.QuickFix.value if refactoring.is_quick_fix else REFACTOR_KIND
        arguments = [
            document.uri,
            document.version,
            refactoring.name,
            region.serialize_position(cursor),
            offer.argument,
        ]
        yield kind, {"title": offer.title, "command": _REFACTOR_COMMAND, "arguments": arguments}


async def _compute_edits(session: Session, arguments: object) -> tuple[OpenRegion, list[Json]]:
    match arguments:
        case [str(uri), int(version), str(name), {"line": int(line), "character": int(character)}, str(argument)]:
            if min(line, character) < 0:
                raise JsonRpcInvalidParams(f"The position {line}:{character} must not be negative")
        case _:
            raise JsonRpcInvalidParams(f"{_REFACTOR_COMMAND} takes a uri, a version, a name, a position and an id")
    region = await session.wait_for_module(uri, line)
    if region.document.version != version:
        raise RequestFailed("The text has changed since this refactoring was offered")
    cursor = region.parse_position(types.Position(line, character))
    edits = ide.iter_refactoring_edits(region.content, name, cursor, argument)
    return region, await wait_for_items(region.document, (edit and region.serialize_edit(edit) for edit in edits))


async def resolve_code_action(session: Session, action: types.CodeAction) -> types.CodeAction | Json:
    """Editors also resolve the actions that are already complete, which have no `data`."""
    if action.data is None:
        return action
    region, edits = await _compute_edits(session, action.data)
    edit = build_workspace_edit(region.document, edits)
    return {"title": action.title, "kind": action.kind, "data": action.data, "edit": edit}


SESSION_REQUEST_HANDLERS[types.CODE_ACTION_RESOLVE] = resolve_code_action


@register_command(_REFACTOR_COMMAND)
async def run_refactoring(
    session: Session, uri: str, version: int, name: str, position: Json, argument: str = ""
) -> None:
    region, edits = await _compute_edits(session, [uri, version, name, position, argument])
    await apply_edits(region.document, "Refactor", edits)
