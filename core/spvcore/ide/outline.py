"""The outline: sections with their declarations, and functions with their blocks."""

from enum import Enum, auto
from typing import NamedTuple

from ..grammar import Op
from ..model import CONSTANT_OPS, VARIABLE_OPS, Instruction
from ..model.sections import FUNCTION_START_OPS
from ..support.diagnostics import Range
from ..support.messages import truncate_text
from ..syntax.strings import quote_string
from .common.descriptions import get_debug_name, is_numeric_id, summarize_symbol
from .common.ranges import get_name_range, get_token_range
from .common.structure import InstructionRange, get_function_range, iter_block_ranges, iter_sections, list_functions
from .document import Document, Stream


class OutlineKind(Enum):
    SECTION = auto()
    FUNCTION = auto()
    BLOCK = auto()
    ENTRY_POINT = auto()
    CONSTANT = auto()
    VARIABLE = auto()
    STRUCT = auto()
    TYPE = auto()
    IMPORT = auto()
    STRING = auto()


class OutlineItem(NamedTuple):
    name: str
    kind: OutlineKind
    detail: str | None
    range: Range
    name_range: Range
    is_child: bool
    """Whether it belongs to the last item before it that is not a child."""


_KINDS_BY_OPCODE: dict[str, OutlineKind] = {
    **dict.fromkeys(FUNCTION_START_OPS, OutlineKind.FUNCTION),
    **dict.fromkeys(CONSTANT_OPS, OutlineKind.CONSTANT),
    **dict.fromkeys(VARIABLE_OPS, OutlineKind.VARIABLE),
    Op.Label: OutlineKind.BLOCK,
    Op.TypeStruct: OutlineKind.STRUCT,
    Op.ExtInstImport: OutlineKind.IMPORT,
    Op.String: OutlineKind.STRING,
}


def iter_outline(document: Document) -> Stream[OutlineItem]:
    """Yield every section and then every function, each followed by its children."""
    module = document.module
    for section, members in iter_sections(module):
        title = section.name.replace("_", " ").capitalize()
        extent = InstructionRange(members[0], members[-1])
        yield _build_item(document, title, OutlineKind.SECTION, None, extent, is_child=False)
        for inst in members:
            yield _describe_declaration(document, inst)
    for function in list_functions(module):
        extent = get_function_range(module, function)
        item = _describe_definition(document, extent, is_child=False)
        yield item
        for block in iter_block_ranges(module, function) if item else ():
            yield _describe_definition(document, block, is_child=True)


def _describe_declaration(document: Document, inst: Instruction) -> OutlineItem | None:
    extent = InstructionRange(inst, inst)
    if inst.op == Op.EntryPoint and not inst.template.is_malformed and len(inst.operands) > 2:
        execution_model, _, name, *_ = inst.operands
        title = truncate_text(quote_string(name))
        return _build_item(document, title, OutlineKind.ENTRY_POINT, execution_model, extent, is_child=True)
    if inst.op in _KINDS_BY_OPCODE or inst.declares_type:
        return _describe_definition(document, extent, is_child=True)
    return None


def _describe_definition(document: Document, extent: InstructionRange, *, is_child: bool) -> OutlineItem | None:
    if (symbol := extent.first.result) is None:
        return None
    details = []
    if is_numeric_id(symbol.name):
        details.append(truncate_text(get_debug_name(symbol) or ""))
    if symbol.type or symbol.declared_type:
        details.append(summarize_symbol(symbol))
    kind = _KINDS_BY_OPCODE.get(extent.first.op, OutlineKind.TYPE)
    return _build_item(document, symbol.name, kind, ": ".join(filter(None, details)), extent, is_child=is_child)


def _build_item(
    document: Document, name: str, kind: OutlineKind, detail: str | None, extent: InstructionRange, *, is_child: bool
) -> OutlineItem:
    span = document.encode_range(get_token_range(document.module, *extent))
    name_span = document.encode_range(get_name_range(document.module, extent.first))
    return OutlineItem(name, kind, detail, span, name_span, is_child)
