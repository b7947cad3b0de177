"""Navigation from an id to its definition, its type and its occurrences."""

from collections.abc import Iterator
from typing import NamedTuple

from ..model import Module, Symbol, get_order_key
from ..support.diagnostics import Position, Range
from .common.ranges import get_name_range, iter_id_ranges, iter_occurrence_ranges
from .document import Document

HIGHLIGHT_RADIUS = 250
"""In instructions. Editors request highlights on each cursor move, so those of an id with many uses are limited."""


class Highlight(NamedTuple):
    range: Range
    is_definition: bool


def find_definitions(document: Document, position: Position) -> list[Range]:
    return _locate_definitions(document, document.find_symbol(position))


def find_type_definitions(document: Document, position: Position) -> list[Range]:
    """Locate the type of a value, the pointee type of a pointer, or the element type of a type."""
    symbol = document.find_symbol(position)
    if symbol is None:
        return []
    if symbol.type:
        type = symbol.declared_type or symbol.type.pointee or symbol.type
    else:
        type = symbol.declared_type.element or symbol.declared_type
    return _locate_definitions(document, type.symbol or _get_result_type_operand(symbol))


def iter_references(document: Document, position: Position, *, include_definition: bool) -> Iterator[Range]:
    symbol = document.find_symbol(position)
    if symbol is None:
        return
    excluded = None
    if symbol.definition and not include_definition:
        excluded = get_name_range(document.module, symbol.definition)
    for span in iter_occurrence_ranges(document.module, symbol):
        if span != excluded:
            yield document.encode_range(span)


def iter_highlights(document: Document, position: Position) -> Iterator[Highlight]:
    symbol = document.find_symbol(position)
    if symbol is None:
        return
    module = document.module
    users = symbol.occurrences
    if len(users) > HIGHLIGHT_RADIUS:
        index = module.source.get_index_at_line(position.line)
        users = users.intersection(module.instructions[max(0, index - HIGHLIGHT_RADIUS) : index + HIGHLIGHT_RADIUS])
    definitions = _get_definition_ranges(module, symbol)
    for inst in sorted(users, key=get_order_key):
        for span in iter_id_ranges(module, inst, symbol):
            yield Highlight(document.encode_range(span), span in definitions)


def _get_result_type_operand(symbol: Symbol) -> Symbol | None:
    """The result of a malformed instruction has no type, but the instruction can still name one."""
    inst = symbol.definition
    return inst.get_symbol(inst.template.result_type) if inst and inst.template.result_type else None


def _locate_definitions(document: Document, symbol: Symbol | None) -> list[Range]:
    return [document.encode_range(span) for span in _get_definition_ranges(document.module, symbol)] if symbol else []


def _get_definition_ranges(module: Module, symbol: Symbol) -> list[Range]:
    return [get_name_range(module, inst) for inst in (symbol.definition, *symbol.redefinitions) if inst]
