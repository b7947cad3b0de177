"""The callers and callees of a function."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..grammar import Op
from ..model import Function, Instruction, Symbol, get_function, get_order_key
from ..support.diagnostics import Position, Range
from .common.descriptions import summarize_symbol
from .common.ranges import get_name_range, get_token_range, iter_id_ranges
from .common.structure import get_function_range
from .document import Document


class FunctionItem(NamedTuple):
    name: str
    detail: str
    range: Range
    name_range: Range


class CallGroup(NamedTuple):
    """The calls to or from one function."""

    function: FunctionItem
    callee_ranges: list[Range]
    """The Function operand of each OpFunctionCall."""


def find_function_item(document: Document, position: Position) -> FunctionItem | None:
    """Return the function whose id is at `position`, or else the function that contains `position`."""
    if (cursor := document.find_cursor(position)) is None:
        return None
    function = (get_function(cursor.symbol) if cursor.symbol else None) or cursor.instruction.function
    return _build_item(document, function) if function and function.header.result else None


def iter_incoming_calls(document: Document, function_name: str) -> Iterator[CallGroup]:
    symbol = document.module.symbols.get(function_name)
    users = sorted(symbol.occurrences, key=get_order_key) if symbol else []
    return _group_calls(document, ((inst.function, inst) for inst in users if _get_callee(inst) is symbol))


def iter_outgoing_calls(document: Document, function_name: str) -> Iterator[CallGroup]:
    symbol = document.module.symbols.get(function_name)
    function = get_function(symbol) if symbol else None
    body = document.module.get_body(function) if function else []
    return _group_calls(document, ((get_function(callee), inst) for inst in body if (callee := _get_callee(inst))))


def _get_callee(inst: Instruction) -> Symbol | None:
    return inst.get_symbol(inst.template.operands[0]) if inst.op == Op.FunctionCall and inst.template.operands else None


def _group_calls(document: Document, calls: Iterable[tuple[Function | None, Instruction]]) -> Iterator[CallGroup]:
    calls_by_function: dict[Function, list[Instruction]] = {}
    for function, call in calls:
        if function and function.header.result:
            calls_by_function.setdefault(function, []).append(call)
    for function, group in calls_by_function.items():
        ranges: list[Range] = []
        for call in group:
            if callee := _get_callee(call):
                ranges += map(document.encode_range, iter_id_ranges(document.module, call, callee))
        yield CallGroup(_build_item(document, function), ranges)


def _build_item(document: Document, function: Function) -> FunctionItem:
    module = document.module
    symbol = function.header.result
    assert symbol
    entry_points = (inst for inst in symbol.annotations if inst.op == Op.EntryPoint and inst.operands)
    return FunctionItem(
        symbol.name,
        ", ".join(f"{inst.operands[0]} entry point" for inst in entry_points) or summarize_symbol(symbol),
        document.encode_range(get_token_range(module, *get_function_range(module, function))),
        document.encode_range(get_name_range(module, function.header)),
    )
