"""Folding ranges for sections, functions and structured constructs."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model import Module
from .common.ranges import get_token_range
from .common.structure import InstructionRange, get_function_range, iter_sections, list_functions
from .document import Document, Stream


class FoldingRange(NamedTuple):
    first_line: int
    last_line: int


def iter_folding_ranges(document: Document) -> Stream[FoldingRange]:
    """Yield sections, then functions, then constructs, so that a truncated result keeps the outermost ranges."""
    for first, last in _iter_foldable_ranges(document.module):
        start, end = get_token_range(document.module, first, last)
        yield FoldingRange(start.line, end.line) if start.line < end.line else None


def _iter_foldable_ranges(module: Module) -> Iterator[InstructionRange]:
    for _, instructions in iter_sections(module):
        yield InstructionRange(instructions[0], instructions[-1])
    functions = list_functions(module)
    yield from (get_function_range(module, function) for function in functions)
    for function in functions:
        cfg = module.get_cfg(function)
        for header in cfg.blocks:
            # A construct folds from its merge instruction, because the rest of the header block runs before it.
            if (
                header.merge
                and (merge_block := cfg.get_merge_block(header))
                and (last := module.get_neighbor(merge_block.label, -1))
            ):
                yield InstructionRange(header.merge, last)
