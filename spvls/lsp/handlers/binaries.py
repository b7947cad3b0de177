"""The commands that write, disassemble and navigate .spv files."""

import hashlib
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from spvcore import OptionError, Options, ide

from ... import files, project
from ..protocol import Json, RequestFailed
from ..region import OpenRegion
from ..registry import register_command
from ..session import Session
from .common import convert_errors

_WRITE_SPV_COMMAND = "spvls.writeSpv"
_WRITE_FAILURE = "The .spv was not written"


def build_write_command(region: OpenRegion) -> Json:
    location = [] if region.document.host.is_plain else [None, *region.command_location]
    return {"title": "Write .spv", "command": _WRITE_SPV_COMMAND, "arguments": [region.document.uri, *location]}


@register_command(_WRITE_SPV_COMMAND)
async def write_spv(session: Session, uri: str, path: str | None = None, line: int | None = None) -> Json:
    region = await session.wait_for_module(uri, line)
    written_digests = region.document.written_digests.setdefault(region.source, {})
    target = _resolve_target(region.document.path, path)
    if region.document.project_error:
        raise RequestFailed(f"{_WRITE_FAILURE}: {region.document.project_error}")
    with convert_errors(_WRITE_FAILURE, region.serialize_line(0)):
        if region.document.path and _is_same_file(target, region.document.path):
            raise RequestFailed(f"Writing {target} would overwrite the source; choose another path")
        data = ide.assemble_document(region.content)
        error_count = ide.count_errors(region.content)
        warning = f"; the module is invalid ({ide.pluralize(error_count, 'error')})" if error_count else ""
        digest = hashlib.sha256(data).digest()
        needs_confirmation = _has_other_content(target, digest, written_digests.get(target.resolve()))
        question = f"{target} already exists{warning}. Replace it?"
        if needs_confirmation and not await session.client.confirm_action(question, "Replace"):
            raise RequestFailed(f"{_WRITE_FAILURE}: {target} exists, and replacing it was not confirmed")
        files.write_atomically(target, data)
        written_digests[target.resolve()] = digest
    if not session.client.has_own_views:
        message_type = types.MessageType.Warning if warning else types.MessageType.Info
        session.client.show_message(message_type, f"Wrote {target}{warning}")
    return {"path": str(target)} | ({"errors": error_count} if error_count else {})


@register_command("spvls.disassemble")
async def disassemble_file(session: Session, uri: str) -> Json:
    """For a truncated binary, return the complete instructions and show an error message."""
    path = _parse_path(uri)
    with convert_errors(f"{path.name} cannot be disassembled"):
        _require_regular_file(path)
        disassembly = ide.disassemble_binary(files.read_bytes(str(path.absolute())), _load_options(session, path))
    if disassembly.truncation_message:
        session.client.show_message(types.MessageType.Error, disassembly.truncation_message)
    return {"text": disassembly.text}


@register_command("spvls.saveBinary")
async def save_binary(session: Session, uri: str, text: str) -> None:
    """Replace the file `uri` with the binary of `text`. The client checks for a change on disk, as for any file."""
    path = _parse_path(uri)
    if not isinstance(text, str):
        raise JsonRpcInvalidParams("The text argument must be a string")
    with convert_errors(f"{path.name} was not saved"):
        if path.exists():
            _require_regular_file(path)
        files.write_atomically(path, ide.assemble_disassembly(text, _load_options(session, path)))


@register_command("spvls.locate")
async def locate_in_binary(session: Session, uri: str, query: str, line: int | None = None) -> Json:
    """Return the range of the instruction that has the id number or byte offset `query`."""
    region = await session.wait_for_module(uri, line)
    return region.serialize_range(ide.find_binary_location(region.content, str(query)))


def _load_options(session: Session, path: Path) -> Options:
    options = session.client.settings.options
    # The document that shows the disassembly reports an invalid spvls.toml.
    with suppress(OptionError):
        options = project.load_options(path).with_defaults(options)
    return options


def read_module_text(session: Session, uri: str) -> str:
    """Return the text of the file `uri`, or its disassembly. Raises OSError, or Error for a malformed binary."""
    path = _parse_path(uri)
    _require_regular_file(path)
    data = files.read_bytes(str(path.absolute()))
    if not files.is_binary(path.name, data):
        return files.decode_text(data)
    disassembly = ide.disassemble_binary(data, _load_options(session, path))
    if disassembly.truncation_message:
        raise RequestFailed(f"{path.name}: {disassembly.truncation_message}")
    return disassembly.text


def _resolve_target(source: Path | None, argument: object) -> Path:
    """Return the output path. `argument` is relative to the directory of `source`, and defaults to beside it."""
    path = None if argument is None else _parse_path(argument)
    if source:
        # The text copy of x.frag.spv is x.frag.spv.spvasm.
        return source.parent / (path or source.stem.removesuffix(".spv") + ".spv")
    if path and path.is_absolute():
        return path
    raise RequestFailed("Save this file first: the .spv is written beside it")


def _is_same_file(first: Path, second: Path) -> bool:
    """Unlike `Path.samefile`, this accepts paths that do not exist."""
    return first.resolve() == second.resolve() or (first.exists() and second.exists() and first.samefile(second))


def _has_other_content(path: Path, *digests: bytes | None) -> bool:
    """Whether `path` exists, and its SHA-256 digest is none of `digests`."""
    if not path.exists():
        return False
    _require_regular_file(path)
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest() not in digests


def _require_regular_file(path: Path) -> None:
    """Reading a pipe or a device could block the server indefinitely."""
    if not path.is_file():
        raise RequestFailed(f"{path} is not a file")


def _parse_path(argument: object) -> Path:
    path = to_fs_path(argument) if isinstance(argument, str) and argument.startswith("file:") else argument
    if not isinstance(path, str) or not path or "\0" in path:
        raise JsonRpcInvalidParams(f"{argument!r} is not a path or a file URI")
    return Path(path)
