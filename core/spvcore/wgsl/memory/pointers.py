"""Resolves a pointer, texture or sampler to an lvalue.

None of them is kept in a local. Each use spells out the whole access path, from indexes that are SSA values and so
cannot have changed. A phi or OpSelect of pointers into one variable becomes a phi or `select` of each index.
"""

from collections.abc import Sequence

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Instruction, Symbol, Type
from ...model.pointers import iter_index_steps
from ..analysis.pointers import (
    NULL_POINTER_OPS,
    VARIABLE_POINTER_CLASSES,
    ElementOffset,
    is_pointer_phi,
    trace_pointer,
)
from ..ast.constructors import cast_signedness, make_call, make_concrete, make_conversion, make_i32
from ..ast.expressions import Expression
from ..ast.types import I32, U32, Scalar, ScalarKind
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError, make_malformed_error
from ..globals.types import check_array_lengths, get_type_id
from ..operators.folding import build_operation
from ..operators.integers import convert_integer, convert_signedness
from .emitter import AccessPath, Emitter
from .lvalues import DynamicLValue, LValue, ReferenceLValue
from .operands import get_index_operand, get_typed_operand
from .variables import declare_global_variable


def resolve_lvalue(emitter: Emitter, pointer: Symbol) -> LValue:
    if pointer in emitter.root_lvalues and pointer not in emitter.pointer_aliases:
        return emitter.root_lvalues[pointer]
    root, indexes = resolve_access_path(emitter, pointer)
    return apply_indexes(emitter, get_root_lvalue(emitter, root), indexes)


def apply_indexes(emitter: Emitter, lvalue: LValue, indexes: Sequence[Expression]) -> LValue:
    for index in indexes:
        lvalue = lvalue.select_part(emitter, index)
    return lvalue


def resolve_access_path(emitter: Emitter, pointer: Symbol) -> AccessPath:
    """Return the path of `pointer`, with pointer aliases replaced and element offsets added to their indexes."""
    derivation = trace_pointer(emitter.database, pointer)
    emitter.sources += derivation.instructions
    root = derivation.root
    indexes: list[Expression] = []
    if root in emitter.pointer_aliases or root not in emitter.root_lvalues:
        root, indexes[:] = _resolve_alias(emitter, root)
    for index in derivation.indexes:
        if isinstance(index, ElementOffset):
            _add_element_offset(emitter, index.chain, root, indexes)
        else:
            indexes.append(get_index_operand(emitter, index) if isinstance(index, Symbol) else make_i32(index))
    return AccessPath(root, indexes)


def get_root_lvalue(emitter: Emitter, root: Symbol) -> LValue:
    if lvalue := emitter.root_lvalues.get(root):
        return lvalue
    inst = emitter.database.find_definition(root)
    if inst is None or (inst.function is None and inst.op == Op.Variable):
        lvalue = declare_global_variable(emitter.database, root)
    elif inst.op == Op.Variable and inst.function is emitter.function:
        lvalue = _declare_function_variable(emitter, inst, root)
    elif inst.op == Op.SampledImage:
        return resolve_lvalue(emitter, inst.operands[0])
    elif inst.op == Op.Select:
        return _select_lvalues(emitter, inst)
    else:
        raise make_malformed_error(f"{root.name} does not point to a variable here")
    emitter.root_lvalues[root] = lvalue
    return lvalue


def _declare_function_variable(emitter: Emitter, inst: Instruction, variable: Symbol) -> LValue:
    pointee = variable.type.pointee
    type = emitter.translate_type(pointee)
    check_array_lengths(emitter.database, type, pointee.symbol)
    initializer = emitter.get_operand(inst.operands[1]) if len(inst.operands) > 1 else None
    return ReferenceLValue(type, emitter.create_variable(variable, type, initializer, True, [inst]))


# Element offsets.


def _get_indexed_types(root: Symbol, index_values: Sequence[int | None]) -> list[Type]:
    """Return the composite type that each index selects a part of."""
    return [step.composite for step in iter_index_steps(root.type.pointee, index_values, lambda value: value)]


def _add_element_offset(emitter: Emitter, chain: Instruction, root: Symbol, indexes: list[Expression]) -> None:
    """Add the Element of the OpPtrAccessChain `chain` to the last of `indexes`."""
    element = convert_signedness(emitter.database, get_typed_operand(emitter, chain.operands[1]), ScalarKind.SIGNED)
    offset = convert_integer(emitter.database, element, Scalar.I32)
    if offset.value == 0:
        return
    # In an array of arrays, an offset may be meant to cross into the next row.
    if any(outer.is_array for outer in _get_indexed_types(root, [index.value for index in indexes])[-2:-1]):
        raise _make_element_error(chain)
    check_element_stride(emitter, chain, AccessPath(root, indexes))
    start = cast_signedness(indexes.pop(), Scalar.I32)
    indexes.append(offset if start.value == 0 else build_operation(emitter.database, "+", I32, start, offset))


def _make_element_error(inst: Instruction) -> TranslationError:
    message = f"WGSL supports {inst.op} only within a one-dimensional array that it is known to point into"
    return TranslationError(UNSUPPORTED_INSTRUCTION, f"{message}; use OpAccessChain with an index", inst)


def check_element_stride(emitter: Emitter, inst: Instruction, path: AccessPath) -> None:
    """Require that `path`, the first operand of `inst`, is an array element whose stride its pointer type has."""
    composites = _get_indexed_types(path.root, [index.value for index in path.indexes])
    if not composites or not composites[-1].is_array:
        raise _make_element_error(inst)
    pointer_stride, array_stride = (
        emitter.database.get_decorations(get_type_id(type)).get_value(Decoration.ArrayStride)
        for type in (inst.operands[0].type, composites[-1])
    )
    # Only the array can give the unit of a difference between pointers that have no stride.
    if pointer_stride != array_stride and not (inst.op == Op.PtrDiff and pointer_stride is None):
        message = f"WGSL supports {inst.op} only by the ArrayStride of its array; give the pointer type that stride"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message, inst)


# Phis and selections of pointers.


def _get_member_indexes(root: Symbol, index_values: Sequence[int | None]) -> list[int | None]:
    """Return each index that selects a struct member, and None for each that may be computed."""
    composites = _get_indexed_types(root, index_values)
    return [value if composite.is_struct else None for value, composite in zip(index_values, composites, strict=True)]


def get_path_shape(path: AccessPath) -> tuple[Symbol, list[int | None]]:
    """Paths with equal shapes differ only in array indexes."""
    return path.root, _get_member_indexes(path.root, [index.value for index in path.indexes])


def _resolve_alias(emitter: Emitter, root: Symbol) -> AccessPath:
    inst = emitter.database.find_definition(root)
    if inst is None or root in emitter.pointer_aliases:
        return emitter.pointer_aliases.get(root) or AccessPath(root, ())
    # An excerpt may use an OpSelect that it does not contain.
    if inst.op == Op.Select and emitter.is_excerpt and (selected := _select_indexes(emitter, inst)):
        return selected
    if is_pointer_phi(inst):
        variable, index_values = _find_first_source(emitter, root)
        prefix = _get_index_prefix(emitter, root)
        indexes = [
            emitter.create_variable(prefix, I32, is_loop_carried=True) if member is None else make_i32(member)
            for member in _get_member_indexes(variable, index_values)
        ]
        emitter.pointer_aliases[root] = AccessPath(variable, indexes)
    return emitter.pointer_aliases.get(root) or AccessPath(root, ())


def _has_selected_root(emitter: Emitter, pointers: Sequence[Symbol]) -> bool:
    """Return whether one of `pointers` derives from an OpSelect that has no single path."""
    roots = (trace_pointer(emitter.database, pointer).root for pointer in pointers)
    return any(
        emitter.database.get_id_info(root).op == Op.Select for root in roots if root not in emitter.pointer_aliases
    )


def _get_index_prefix(emitter: Emitter, pointer: Symbol) -> str:
    return f"{emitter.names.get_name(pointer).rstrip('_')}_index"


def bind_selected_pointer(emitter: Emitter) -> None:
    """Evaluate the indexes of the current OpSelect, if its pointers differ only in those."""
    result = emitter.inst.result
    if result and (path := _select_indexes(emitter, emitter.inst)):
        prefix = _get_index_prefix(emitter, result)
        indexes = [emitter.spill_to_let(index, prefix) for index in path.indexes]
        emitter.pointer_aliases[result] = AccessPath(path.root, indexes)


def _select_indexes(emitter: Emitter, select: Instruction) -> AccessPath | None:
    """Return the path of the result of `select`, if its two pointers differ only in array indexes."""
    if select.type.storage_class not in VARIABLE_POINTER_CLASSES:
        return None
    condition, pointers = select.operands[0], _get_incoming_pointers(emitter, select)
    if not pointers or _has_selected_root(emitter, pointers):
        return None
    if_true, if_false = (resolve_access_path(emitter, pointers[position]) for position in (0, -1))
    root, members = get_path_shape(if_true)
    if (root, members) != get_path_shape(if_false):
        return None
    indexes: list[Expression] = []
    for member, *pair in zip(members, if_false.indexes, if_true.indexes, strict=True):
        false_index, true_index = (cast_signedness(index, Scalar.I32) for index in pair)
        if member is not None or false_index == true_index:
            indexes.append(true_index)
        else:
            indexes.append(
                make_call("select", I32, make_concrete(false_index), true_index, emitter.get_operand(condition))
            )
    return AccessPath(root, indexes)


def _get_incoming_pointers(emitter: Emitter, inst: Instruction) -> list[Symbol]:
    """Return the operands of a phi or OpSelect that can be accessed."""
    pointers = inst.operands[1:] if inst.op == Op.Select else inst.operands[::2]
    return [pointer for pointer in pointers if emitter.database.get_id_info(pointer).op not in NULL_POINTER_OPS]


def _select_lvalues(emitter: Emitter, select: Instruction) -> LValue:
    condition, if_true, if_false = select.operands
    if _has_selected_root(emitter, (if_true, if_false)):
        message = "A pointer to one of several variables or members can pass through only one OpSelect"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, f"{message}; select the loaded values instead", select)
    options = [resolve_lvalue(emitter, pointer) for pointer in (if_false, if_true)]
    return DynamicLValue(options[0].type, make_conversion(U32, emitter.get_operand(condition)), options)


def _find_first_source(emitter: Emitter, phi: Symbol) -> tuple[Symbol, list[int | None]]:
    """Return the root and index values of one pointer that `phi` may be, which give the shape of them all."""
    database, root, values = emitter.database, phi, list[int | None]()
    while root not in emitter.pointer_aliases and (inst := database.get_definition(root)).op in (Op.Phi, Op.Select):
        derivations = [trace_pointer(database, pointer) for pointer in _get_incoming_pointers(emitter, inst)]
        earlier = [one for one in derivations if database.get_definition(one.root) < inst]
        if not earlier:
            raise _make_mixed_phi_error(inst)
        root = earlier[0].root
        indexes = (index for index in earlier[0].indexes if not isinstance(index, ElementOffset))
        values[:0] = [database.get_id_info(index).value if isinstance(index, Symbol) else index for index in indexes]
    path = emitter.pointer_aliases.get(root) or AccessPath(root, ())
    return path.root, [*(index.value for index in path.indexes), *values]


def _make_mixed_phi_error(phi: Instruction | None) -> TranslationError:
    message = "WGSL supports an OpPhi of pointers only if they differ in nothing but array indexes"
    return TranslationError(UNSUPPORTED_INSTRUCTION, f"{message}; merge the loaded values instead", phi)


def get_phi_index_moves(emitter: Emitter, phi: Symbol, pointer: Symbol) -> list[tuple[Expression, Expression]]:
    """Return each index variable of the pointer `phi`, with the value that makes it equal to `pointer`."""
    target = _resolve_alias(emitter, phi)
    if emitter.database.get_id_info(pointer).op in NULL_POINTER_OPS:
        return []
    source = resolve_access_path(emitter, pointer)
    if get_path_shape(source) != get_path_shape(target):
        raise _make_mixed_phi_error(emitter.database.find_definition(phi))
    return [
        (variable, cast_signedness(index, Scalar.I32))
        for variable, index in zip(target.indexes, source.indexes, strict=True)
        if variable.value is None
    ]
