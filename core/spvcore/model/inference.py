"""Computes the IdInfo of an instruction's result id.

An IdInfo depends only on ids that are defined earlier in the text. IdInfos therefore form no cycles, and one pass in
text order computes them all.
"""

from typing import Any

from ..grammar import Op, get_extended_set
from ..syntax.templates import OperandContext
from .nodes import NO_DECORATIONS, NO_NAMES, UNKNOWN, IdInfo, Instruction, Symbol, Type
from .opcodes import CONSTANT_OPS, VARIABLE_OPS

_OPCODE_TRACKED_OPS = CONSTANT_OPS | VARIABLE_OPS | {Op.Undef, Op.Function}
_IMPLIED_VALUES = {
    Op.ConstantTrue: 1,
    Op.SpecConstantTrue: 1,
    Op.ConstantFalse: 0,
    Op.SpecConstantFalse: 0,
    Op.ConstantNull: 0,
}
# A type is UNKNOWN unless its id operands are all types (first set), or one type followed by non-types (second set).
_TYPE_OPERAND_OPS = frozenset(
    {Op.TypeVector, Op.TypeMatrix, Op.TypeImage, Op.TypeSampledImage, Op.TypeRuntimeArray, Op.TypeStruct}
    | {Op.TypePointer, Op.TypeFunction}
)
_TYPE_AND_CONSTANT_OPERAND_OPS = frozenset(
    {Op.TypeArray, Op.TypeVectorIdEXT, Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV, Op.TypeTensorARM}
)

_untyped_infos: dict[tuple[str, object, bool], IdInfo] = {}


def get_preceding_info(symbol: Symbol, inst: Instruction) -> IdInfo:
    """Return the IdInfo of `symbol` if it is defined before `inst`, and otherwise UNKNOWN."""
    definition = symbol.definition
    return symbol.info if definition is not None and definition.order_key < inst.order_key else UNKNOWN


def get_operand_context(inst: Instruction, id_index: int) -> OperandContext:
    """Return the extended instruction set or number type, from `inst.ids[id_index]`, that parsing `inst` needs."""
    info = get_preceding_info(inst.ids[id_index], inst)
    if inst.op in (Op.ExtInst, Op.ExtInstWithForwardRefsKHR):
        return info.imported_set
    if inst.op != Op.Switch and info.op == Op.Function:
        return None
    type = info.type if inst.op == Op.Switch else info.declared_type
    return None if type is None else type.number_type


def compute_id_info(inst: Instruction, result: Symbol) -> IdInfo:
    template, op = inst.template, inst.op
    if template.is_malformed:
        return UNKNOWN
    result_type = template.result_type
    # No rule can tell which uses of an added type or constant are valid.
    if template.spec and template.spec.is_added and (result_type is None or inst.function is None):
        return UNKNOWN
    if result_type is None:
        return _compute_type_info(inst, result) if inst.declares_type else _compute_untyped_info(inst, result)
    type_info = get_preceding_info(inst.ids[result_type.id_index or 0], inst)
    type = type_info.declared_type
    if type is None or type_info.type is not None:
        return UNKNOWN
    names = result.decorations.names if result.annotations else NO_NAMES
    if op not in _OPCODE_TRACKED_OPS:
        if type.is_plain_data:
            return type.runtime_value_info if names == NO_NAMES else type.get_value_info(None, names)
        return type.get_value_info(op, names)
    if op == Op.Function:
        signature = get_preceding_info(inst.operands[1], inst)
        if (
            signature.op != Op.TypeFunction
            or signature.declared_type is None
            or signature.declared_type.element != type
        ):
            return UNKNOWN
        return signature.declared_type.get_value_info(op, names, is_global=True)
    if op in VARIABLE_OPS:
        return type.get_value_info(op, names, is_global=inst.function is None)
    return type.get_value_info(op, names, _get_constant_value(inst) if type.is_int or type.is_bool else None)


def _get_constant_value(constant: Instruction) -> int | None:
    if constant.op in (Op.Constant, Op.SpecConstant):
        return int(constant.template.operands[0].value)
    return _IMPLIED_VALUES.get(constant.op)


def _compute_untyped_info(inst: Instruction, result: Symbol) -> IdInfo:
    imported = get_extended_set(inst.template.operands[0].value) if inst.op == Op.ExtInstImport else None
    if inst.op == Op.ExtInstImport and imported is None:
        return UNKNOWN
    # An import is often %1, which is typed on the way to other ids. Its many users should not see that as a change.
    is_decorated = imported is not None or (bool(result.annotations) and result.decorations is not NO_DECORATIONS)
    key = inst.op, imported, is_decorated
    if key not in _untyped_infos:
        _untyped_infos[key] = IdInfo(
            inst.op, decoration_names=None if is_decorated else NO_NAMES, imported_set=imported
        )
    return _untyped_infos[key]


def _compute_type_info(inst: Instruction, result: Symbol) -> IdInfo:
    operands: list[Any] = []
    for index, operand in enumerate(inst.operands):
        if isinstance(operand, Symbol):
            info = get_preceding_info(operand, inst)
            if info is UNKNOWN:
                operand = _make_forward_pointer(operand, inst)
            else:
                is_type = info.declared_type is not None and info.type is None
                operand = info.declared_type if is_type else info
            if operand is None or not _is_valid_operand_kind(operand, inst.op, index):
                return UNKNOWN
        operands.append(operand)
    old = result.info.declared_type
    is_unchanged = (
        old is not None
        and (result.info.op, old.decorations, len(old.operands)) == (inst.op, result.decorations, len(operands))
        and all(map(_is_same_operand, old.operands, operands, strict=False))
    )
    return result.info if is_unchanged else Type(inst.op, result, tuple(operands), result.decorations).info


def _is_valid_operand_kind(operand: Type | IdInfo, op: str, index: int) -> bool:
    if op in _TYPE_AND_CONSTANT_OPERAND_OPS:
        return isinstance(operand, Type) == (index == 0)
    return isinstance(operand, Type) or op not in _TYPE_OPERAND_OPS


def _is_same_operand(old: object, new: object) -> bool:
    if isinstance(old, Type) and isinstance(new, Type):
        return old is new or (
            old.is_forward and new.is_forward and (old, old.storage_class) == (new, new.storage_class)
        )
    return old == new


def _make_forward_pointer(symbol: Symbol, user: Instruction) -> Type | None:
    """Return the incomplete type of `symbol` if only an OpTypeForwardPointer declares it before `user`."""
    if symbol.definition is not None and symbol.definition.order_key < user.order_key:
        return None
    for inst in symbol.annotations:
        if inst.op == Op.TypeForwardPointer and inst.order_key < user.order_key and not inst.template.is_malformed:
            return Type(Op.TypePointer, symbol, (inst.operands[1],))
    return None
