"""Inlay hints: debug names, constant values, member names, id numbers, and each statement's WGSL."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

from ..grammar import Op
from ..model import CONSTANT_OPS, MEMBER_DECORATE_OPS, NO_TYPE, Instruction, Symbol, Type
from ..model.pointers import TYPED_ACCESS_CHAIN_OPS, get_base_position, get_indexes_position, iter_index_steps
from ..support.diagnostics import Position, Range
from ..support.messages import escape_unprintable, truncate_text
from ..syntax.templates import ParsedOperand
from .binary_locations import BinaryIndex
from .common.descriptions import format_constant_value, get_debug_name, get_member_debug_names, is_numeric_id
from .common.ranges import find_instructions_on_lines, get_line_end
from .document import Document, Stream

type _TokenLabels = Iterator[tuple[int, str]]
"""Each label, with the index of the token that it follows."""
type _LabelProvider = Callable[[Instruction], _TokenLabels]

MAX_WGSL_LENGTH = 100
_COMPONENT_NAMES = "xyzw"

# The operand positions of the composite and of the first index into it.
_INDEXING_OPERANDS: dict[str, tuple[int, int]] = {
    **{op: (get_base_position(op), get_indexes_position(op)) for op in TYPED_ACCESS_CHAIN_OPS},
    Op.ArrayLength: (0, 1),
    Op.CompositeExtract: (0, 1),
    Op.CompositeInsert: (1, 2),
    **dict.fromkeys(MEMBER_DECORATE_OPS, (0, 1)),
}


class InlayHint(NamedTuple):
    position: Position
    label: str


def iter_inlay_hints(document: Document, span: Range, disabled_kinds: Collection[str] = ()) -> Stream[InlayHint]:
    """Yield the hints on the lines of `span`. The kinds are "names", "values", "members", "numbers" and "wgsl"."""
    lines = document.decode_lines(span)
    # Where two kinds label the same token, the later kind wins.
    providers: dict[str, _LabelProvider] = {
        "numbers": partial(_iter_number_labels, document),
        "values": _iter_value_labels,
        "names": _iter_name_labels,
        "members": partial(_iter_member_labels, cache(get_member_debug_names)),
    }
    enabled = [provider for kind, provider in providers.items() if kind not in disabled_kinds]
    for inst in find_instructions_on_lines(document.module, lines):
        for position, label in _collect_hints(document, inst, enabled, "wgsl" not in disabled_kinds):
            if position.line in lines:
                yield InlayHint(document.encode_position(position), label)
        yield None


def _collect_hints(
    document: Document, inst: Instruction, providers: list[_LabelProvider], has_wgsl: bool
) -> list[tuple[Position, str]]:
    module = document.module
    labels = {index: label for iter_labels in providers for index, label in iter_labels(inst)}
    wgsl = (
        document.analysis.translator.summarize_instruction(inst)
        if inst.function and not document.is_fragment and has_wgsl
        else None
    )
    tokens = module.source.get_tokens(inst) if labels or wgsl else []
    hints = [(tokens[index].range.end, truncate_text(label)) for index, label in sorted(labels.items())]
    if wgsl:
        text = wgsl if len(wgsl) <= MAX_WGSL_LENGTH else wgsl[:MAX_WGSL_LENGTH] + "…"
        hints.append((get_line_end(module, tokens[-1].range.end.line), f"⇒ {escape_unprintable(text)}"))
    return hints


def _iter_number_labels(document: Document, inst: Instruction) -> _TokenLabels:
    """Label functions and blocks with their byte offsets, and the uses of named ids with their numbers."""
    if not (document.can_translate and (binary_index := document.get_cache(BinaryIndex)).has_header):
        return
    if inst.op in (Op.Function, Op.Label):
        yield inst.template.opcode_token_index, f"@{binary_index.format_offset(inst)}"
    for index, symbol in inst.get_id_tokens():
        definition = symbol.definition
        # Nearly every line has a type or a constant, whose numbers would obscure the rest.
        is_labeled = definition and not (
            definition is inst or definition.declares_type or definition.op in CONSTANT_OPS
        )
        if is_labeled and (number := binary_index.commented_numbers.get(symbol)):
            yield index, f"id {number}"


def _iter_name_labels(inst: Instruction) -> _TokenLabels:
    if inst.op != Op.Name:
        for index, symbol in inst.get_id_tokens():
            if is_numeric_id(symbol.name) and (name := get_debug_name(symbol)):
                yield index, name


def _iter_value_labels(inst: Instruction) -> _TokenLabels:
    for index, symbol in inst.get_id_tokens():
        if symbol is not inst.result and (value := format_constant_value(symbol)) and not _is_named_for(symbol, value):
            is_default = symbol.definition and symbol.definition.op.startswith(Op.SpecConstant)
            yield index, f"default {value}" if is_default else f"= {value}"


def _is_named_for(symbol: Symbol, value: str) -> bool:
    """Whether the name of `symbol` already contains `value`, as `%int_n1` and `%true` do."""
    return f"_{symbol.name[1:]}".endswith("_" + value.replace("-", "n").replace(".", "_").replace("+", "_"))


def _iter_member_labels(get_member_names: Callable[[Type], dict[int, str]], inst: Instruction) -> _TokenLabels:
    if inst.op not in _INDEXING_OPERANDS:
        return
    composite_index, start = _INDEXING_OPERANDS[inst.op]
    stop = start + 1 if inst.op in MEMBER_DECORATE_OPS else None
    if not (index_operands := inst.template.operands[start:stop]):
        return
    base = inst.get_symbol(inst.template.operands[composite_index])
    type = (base.type.pointee or base.type or base.declared_type) if base else NO_TYPE

    def get_index_value(operand: ParsedOperand) -> int | None:
        value = symbol.info.value if (symbol := inst.get_symbol(operand)) else operand.value
        return value if isinstance(value, int) else None

    for composite, operand, index, _ in iter_index_steps(type, index_operands, get_index_value):
        if index is None or not 0 <= index < (composite.count or 0):
            continue
        if composite.is_struct and (name := get_member_names(composite).get(index)):
            yield operand.token_index, f".{name}"
        elif composite.is_vector and index < len(_COMPONENT_NAMES):
            yield operand.token_index, f".{_COMPONENT_NAMES[index]}"
