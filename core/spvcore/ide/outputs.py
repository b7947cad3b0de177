"""Converts a document to WGSL or to a binary, and a binary to text."""

import importlib
from collections.abc import Iterator
from typing import NamedTuple

from .. import binary
from ..analysis import Analysis
from ..config.options import Options
from ..support.cancellation import CancellationCheck
from .document import Document, OperationRejected
lazy from ..wgsl import Translation


class DisassemblyResult(NamedTuple):
    text: str
    truncation_message: str | None
    """Set if the binary is truncated. `text` then has its complete instructions."""


def preload_translator() -> None:
    """Import the WGSL translator, which the first hover would otherwise wait for."""
    importlib.import_module("..wgsl", __package__)


def iter_translation_steps(document: Document, is_cancelled: CancellationCheck) -> Iterator[None]:
    """Do the work of `translate_document` in steps. Abandon the iterator after an edit."""
    return document.analysis.iter_translation_steps(is_cancelled)


def translate_document(document: Document, is_cancelled: CancellationCheck) -> Translation:
    """Translate as much as possible, even of an invalid module. Raises Cancelled."""
    return document.analysis.to_wgsl(True, document.encoding, is_cancelled, is_read_only=True)


def assemble_document(document: Document) -> bytes:
    """Raises Error for a syntax error. An invalid module still assembles."""
    return document.analysis.assemble()


def assemble_disassembly(text: str, options: Options) -> bytes:
    """Assemble a binary's edited text. Raises Error or OperationRejected. Only the grammar of `options` applies."""
    analysis = Analysis(text, Options(grammar=options.grammar))
    data = analysis.assemble()
    if not analysis.module.instructions:
        raise OperationRejected("The text has no instructions")
    return data


def disassemble_binary(data: bytes, options: Options) -> DisassemblyResult:
    """Return a round-trip disassembly. Raises Error if `data` is not SPIR-V. Only the grammar of `options` applies."""
    text = binary.disassemble(data, Options(grammar=options.grammar, round_trip=True))
    truncation = binary.find_truncation(data)
    return DisassemblyResult(text, truncation.diagnostics[0].message if truncation else None)
