"""Translates type and constant definitions. They are mutually recursive: a constant has a type, and an array type has
a constant length.
"""

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import SPEC_CONSTANT_OPS, Instruction, Symbol, Type, get_order_key
from ..analysis.spec_ids import SPECIALIZABLE_OPS, find_required_dependency, make_required_value_error
from ..analysis.unsupported_instructions import make_unsupported_error
from ..ast.constructors import make_composite, make_zero
from ..ast.expressions import Expression
from ..ast.types import VOID, Member, WgslType, make_array_type, make_matrix_type, make_opaque_type, make_vector_type
from ..errors import (
    BAD_SPEC,
    LIMIT,
    RECOVERABLE_ERRORS,
    UNSUPPORTED_INSTRUCTION,
    UNSUPPORTED_TYPE,
    TranslationError,
    make_malformed_error,
)
from ..operators import OPERATORS
from ..operators.integers import build_operator, get_known_scalar, restore_emulated_type
from ..query import QueryDatabase, query
from .constants import declare_if_complex, translate_scalar_constant, translate_spec_constant
from .names import derive_name, get_global_name, get_member_names
from .types import (
    can_place_members,
    check_array_lengths,
    declare_struct,
    get_type_id,
    is_exact_member,
    make_unsupported_type_error,
    translate_scalar_type,
)

_MAX_TYPE_DEPTH = 32
_MAX_TYPE_SIZE = 2**31 - 1
_MAX_CONSTANT_LENGTH = 32767

_REPLICATING_OPS = (Op.ConstantCompositeReplicateEXT, Op.SpecConstantCompositeReplicateEXT)
_COMPOSITE_OPS = (Op.ConstantComposite, Op.SpecConstantComposite, *_REPLICATING_OPS)


def translate_type(database: QueryDatabase, type: Type) -> WgslType:
    """Return the WGSL type of a value of `type`. Raises TranslationError if WGSL lacks any part of it."""
    translated = translate_type_partially(database, get_type_id(type))
    if translated.error:
        raise TranslationError(*translated.error)
    return translated


@query
def translate_type_partially(database: QueryDatabase, symbol: Symbol) -> WgslType:
    """Record an unsupported type in `error`, so that a buffer is rejected only where it accesses such a member."""
    try:
        inst, type = database.get_definition(symbol), symbol.declared_type
        if not type or inst.op == Op.Function:
            raise make_malformed_error(f"{symbol.name} is not a valid type")
        if (type.is_array or type.members) and _is_too_deep(type):
            raise TranslationError(LIMIT, f"{symbol.name} nests over {_MAX_TYPE_DEPTH} types deep; flatten it", inst)
        translated = _build_type(database, symbol, type)
        if translated.size > _MAX_TYPE_SIZE:
            message = f"{symbol.name} is too large for WGSL, at {translated.size:,} bytes; use a runtime-sized array"
            raise TranslationError(LIMIT, message, inst)
        return translated
    except RECOVERABLE_ERRORS as failure:
        reason = database.describe_failure(failure)
        return make_opaque_type(
            symbol.name, error=reason._replace(inst=reason.inst or database.find_definition(symbol))
        )


def _is_too_deep(type: Type) -> bool:
    level = {type}
    for _ in range(_MAX_TYPE_DEPTH):
        level = {inner for outer in level for inner in ([outer.element] if outer.is_array else outer.members)}
        if not level:
            return False
    return True


def _build_type(database: QueryDatabase, symbol: Symbol, type: Type) -> WgslType:
    if type.is_void:
        return VOID
    if type.is_scalar:
        return translate_scalar_type(type)
    if type.op in (Op.TypeVector, Op.TypeMatrix):
        element, count = translate_type(database, type.element), type.count or 0
        if count not in (2, 3, 4):
            message = f"WGSL's vectors and matrices are 2, 3 or 4 wide, not {count}; use an array"
            raise TranslationError(UNSUPPORTED_TYPE, message)
        if type.is_vector:
            return make_vector_type(element.source_scalar, count)
        return make_matrix_type(element.scalar, count, element.length)
    if type.is_array:
        length = get_array_length(database, symbol) if type.op == Op.TypeArray else 0
        element = translate_type_partially(database, get_type_id(type.element))
        return make_array_type(element, length, type.decorations.get_value(Decoration.ArrayStride))
    if type.is_struct:
        return _build_struct(database, symbol, type)
    raise make_unsupported_type_error(type)


def get_array_length(database: QueryDatabase, array: Symbol) -> int:
    inst = database.get_definition(array)
    length: Symbol = inst.operands[1]
    if database.get_definition(length).order_key > inst.order_key:
        raise make_malformed_error(f"{length.name} is used before it is defined", inst)
    info = database.get_id_info(length)
    count = info.value if info.op == Op.Constant else get_known_scalar(translate_constant(database, length))
    if count is None and (spec_id := find_required_dependency(database, length)) is not None:
        raise make_required_value_error(spec_id, f"the length of {array.name}", inst)
    if info.op in SPEC_CONSTANT_OPS and (count is None or (isinstance(count, int) and count < 1)):
        message = f"{array.name} has no positive length with these specialization constants; set them with --spec"
        raise TranslationError(BAD_SPEC, message, inst)
    if not isinstance(count, int) or count < 1:
        raise make_malformed_error(f"The length of {array.name} is not a positive integer", inst)
    return count


def _build_struct(database: QueryDatabase, symbol: Symbol, type: Type) -> WgslType:
    names, decorations = get_member_names(database, symbol), type.decorations
    members = [
        Member(
            names[index],
            translate_type_partially(database, get_type_id(member)),
            index,
            decorations.get_value(Decoration.Offset, index),
            decorations.get_value(Decoration.MatrixStride, index),
            decorations.has(Decoration.RowMajor, index),
        )
        for index, member in enumerate(type.members)
    ]
    first_offset = members[0].offset if members else None
    is_exact = first_offset == 0 and all(map(is_exact_member, members)) and can_place_members(members)
    name = get_global_name(database, symbol)
    if not is_exact and type.is_block and first_offset is not None:
        # The author's name goes to the struct that the buffer is declared with.
        name = derive_name(database, name, "value")
    error = next((member.type.error for member in members if member.type.error), None)
    return declare_struct(database, symbol, name, members, is_exact)._replace(is_exact=is_exact, error=error)


@query
def translate_constant(database: QueryDatabase, symbol: Symbol) -> Expression:
    """`symbol` is a module-level constant, specialization constant or OpUndef."""
    inst = database.get_definition(symbol)
    parts = [operand for operand in inst.operands if isinstance(operand, Symbol)]
    last_operand = max(map(database.get_definition, (*parts, get_type_id(inst.type))), key=get_order_key)
    if inst.function or last_operand.order_key >= inst.order_key:
        raise make_malformed_error(f"{symbol.name} is not a valid constant")
    type = translate_type(database, inst.type)
    if inst.op in (Op.ConstantNull, Op.Undef):
        check_array_lengths(database, type, symbol)
        return make_zero(type)
    if inst.op in (Op.Constant, Op.ConstantTrue, Op.ConstantFalse):
        return translate_scalar_constant(database, inst, type)
    if inst.op in SPECIALIZABLE_OPS:
        return translate_spec_constant(database, symbol)
    if inst.op in _COMPOSITE_OPS:
        if type.length > _MAX_CONSTANT_LENGTH:
            message = f"A WGSL constant has at most {_MAX_CONSTANT_LENGTH:,} elements; put the data in a buffer"
            raise TranslationError(LIMIT, message, inst)
        repeat_count = type.part_count if inst.op in _REPLICATING_OPS else 1
        value = make_composite(type, [translate_constant(database, part) for part in parts] * repeat_count)
    elif inst.op == Op.SpecConstantOp:
        value = _translate_spec_constant_op(database, inst, type)
    else:
        raise TranslationError(*make_unsupported_error(database, inst).reason._replace(inst=inst))
    return declare_if_complex(database, symbol, value)


def _translate_spec_constant_op(database: QueryDatabase, inst: Instruction, type: WgslType) -> Expression:
    op = inst.template.extended.name if inst.template.extended else ""
    if op not in OPERATORS:
        message = f"{op} in OpSpecConstantOp is not supported in WGSL; compute the value in a function"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message, inst)
    operands = [translate_constant(database, one) if isinstance(one, Symbol) else one for one in inst.operands[1:]]
    return restore_emulated_type(build_operator(database, op, type, operands), type)


def translate_initializer(database: QueryDatabase, variable: Symbol) -> Expression | None:
    """Return the Initializer of a module-level `variable`, if it has one."""
    inst = database.get_definition(variable)
    return translate_constant(database, inst.operands[1]) if len(inst.template.operands) > 1 else None
