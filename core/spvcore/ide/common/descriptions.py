"""One-line descriptions of ids, constants and decorations, for hover, hints, completion and the outline."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import CONSTANT_OPS, DecorationInfo, Instruction, Symbol, Type
from ...model.type_text import abbreviate_type
from ...support.messages import MAX_ITEM_COUNT, escape_unprintable, join_items
from ...syntax.strings import quote_string

MAX_VALUE_DEPTH = 2


def is_numeric_id(name: str) -> bool:
    return name[1:].isdigit()


def get_debug_name(symbol: Symbol) -> str | None:
    """Return the name that OpName gives `symbol`."""
    return next((inst.operands[1] for inst in _iter_annotations(symbol, Op.Name)), None)


def get_member_debug_names(struct: Type) -> dict[int, str]:
    """Return the first name that OpMemberName gives each member of `struct`, by index."""
    operand_lists = [inst.operands for inst in _iter_annotations(struct.symbol, Op.MemberName)]
    return {member: name for _, member, name in reversed(operand_lists)}


def _iter_annotations(symbol: Symbol | None, op: str) -> Iterator[Instruction]:
    """Yield the well-formed `op` instructions that target `symbol`."""
    for inst in symbol.annotations if symbol else ():
        # Raw words can replace operands, so even a well-formed instruction can lack them.
        if inst.op == op and not inst.template.is_malformed and len(inst.template.operands) > 1:
            yield inst


def format_constant_value(symbol: Symbol, depth: int = MAX_VALUE_DEPTH) -> str | None:
    """Return the source text of a constant's value, or of a specialization constant's default."""
    inst = symbol.definition
    if inst is None or inst.op not in CONSTANT_OPS or inst.template.is_malformed:
        return None
    if inst.op in (Op.Constant, Op.SpecConstant):
        return escape_unprintable(" ".join(inst.template.tokens[inst.template.opcode_token_index + 2 :]))
    if inst.op in (Op.ConstantComposite, Op.SpecConstantComposite) and depth:
        constituents = inst.ids[2 : 3 + MAX_ITEM_COUNT]
        return f"({join_items(format_constant_value(part, depth - 1) or part.name for part in constituents)})"
    return next((suffix.lower() for suffix in ("True", "False", "Null") if inst.op.endswith(suffix)), None)


def summarize_symbol(symbol: Symbol) -> str:
    """Return the type and any value of `symbol`, or its defining opcode if it has no type."""
    if symbol.declared_type.is_struct:
        return "struct"
    type_text = abbreviate_type(symbol.declared_type or symbol.type)
    if value := format_constant_value(symbol):
        return f"{type_text} = {value}"
    return type_text or (symbol.definition.op if symbol.definition else "undefined")


def format_decoration(decoration: DecorationInfo) -> str:
    return " ".join([decoration.name, *(_format_parameter(decoration, value) for value in decoration.parameters)])


def _format_parameter(decoration: DecorationInfo, value: object) -> str:
    if isinstance(value, frozenset):
        return "|".join(sorted(value)) or "None"
    is_string_literal = isinstance(value, str) and quote_string(value) in decoration.instruction.template.tokens
    return quote_string(str(value)) if is_string_literal else str(value)
