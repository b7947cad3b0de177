"""Reads modules from files, converts between bytes and text, and writes a single output file."""

from pathlib import Path

import spvcore
from spvcore import binary
from spvcore.support import limits

from .outputs import write_outputs
from .stdio import STDIO_NAME, get_stdin


def read_bytes(name: str) -> bytes:
    """Return the content of the file `name`. Raises OSError, or spvcore.Error if it exceeds the size limit."""
    with get_stdin().buffer if name == STDIO_NAME else Path(name).open("rb") as stream:
        data = stream.read(limits.MAX_FILE_SIZE + 1)
    if error := limits.find_input_error(len(data)):
        raise error
    return data


def is_binary(name: str, data: bytes) -> bool:
    """Whether the file is a binary module, by its magic number or its suffix."""
    return binary.is_binary(data) or name.endswith(".spv")


def decode_text(data: bytes) -> str:
    """Drop any byte order mark. Bytes that are not UTF-8 become surrogates, which `encode_text` restores."""
    return data.decode("utf-8-sig", "surrogateescape")


def decode_module(data: bytes) -> str:
    """Return the assembly of a module in either form. Raises spvcore.Error for a malformed binary."""
    return spvcore.disassemble(data) if binary.is_binary(data) else decode_text(data)


def encode_text(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def write_atomically(path: Path, data: bytes) -> None:
    """Write one file, with the guarantees of `write_outputs`. Raises OSError."""
    write_outputs([(str(path.absolute()), data)])
