"""Follows a pointer, texture or sampler back to its root, within one function.

Terms:
    root: a variable, a parameter, or a phi, OpSelect or OpSampledImage of pointers or handles.
"""

from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Dim, StorageClass
from ...model import Instruction, Symbol, Type
from ...model.pointers import COPY_OPS, PTR_ACCESS_CHAIN_OPS, TYPED_ACCESS_CHAIN_OPS
from ..errors import LIMIT, UNSUPPORTED_INSTRUCTION, TranslationError, make_malformed_error
from ..query import QueryDatabase, query
from ..unsupported import STORED_POINTER_CAUSE, find_type_feature
from .unsupported_instructions import make_unsupported_error
from .usage import get_resource_type, get_source_pointers, is_handle_type

NULL_POINTER_OPS = (Op.Undef, Op.ConstantNull)
"""Nothing may be accessed through such a pointer, so any other can replace it."""
VARIABLE_POINTER_CLASSES = (StorageClass.StorageBuffer, StorageClass.Workgroup)
MAX_LISTED_INSTRUCTIONS = 16
"""The rest of a longer derivation is a query, so that the pointers along one chain share the work."""

_MAX_INDEX_COUNT = 256
_ROOT_OPS = frozenset({Op.Variable, Op.FunctionParameter, Op.Select, Op.SampledImage})
_HANDLE_EXTRACTING_OPS = frozenset({Op.Load, Op.Image, Op.CompositeExtract})
_OPAQUE_SOURCE_OPS = frozenset({Op.Phi, Op.Load, Op.FunctionCall, Op.CompositeExtract, *NULL_POINTER_OPS})


class ElementOffset(NamedTuple):
    """The Element operand of an OpPtrAccessChain, which is added to the index before it."""

    chain: Instruction


class PointerDerivation(NamedTuple):
    root: Symbol
    indexes: list[Symbol | int | ElementOffset]
    instructions: list[Instruction]
    """Those that lead from the pointer back to `root`, up to MAX_LISTED_INSTRUCTIONS."""


def is_pointer_phi(inst: Instruction) -> bool:
    return inst.op == Op.Phi and inst.type.storage_class in VARIABLE_POINTER_CLASSES


def may_be_null(database: QueryDatabase, pointer: Symbol) -> bool:
    """Return whether one of `NULL_POINTER_OPS` reaches `pointer` through phis, selects and calls."""
    worklist, visited = [pointer], {pointer}
    for symbol in worklist:
        inst = database.get_definition(symbol)
        if inst.op in NULL_POINTER_OPS:
            return True
        sources = set(get_source_pointers(database, inst)) - visited
        visited |= sources
        worklist += sources
    return False


def is_texel_buffer(type: Type) -> bool:
    """`type` may also be a pointer to one, or an array."""
    image = get_resource_type(type).image
    return image is not None and image.dim == Dim.Buffer


def trace_pointer(database: QueryDatabase, pointer: Symbol) -> PointerDerivation:
    indexes: list[Symbol | int | ElementOffset] = []
    instructions: list[Instruction] = []
    while len(instructions) < MAX_LISTED_INSTRUCTIONS:
        inst = database.get_definition(pointer)
        stored = _find_stored_handle(database, inst, pointer) if inst.op == Op.Variable and inst.function else None
        if (inst.op in _ROOT_OPS and not stored) or (inst.op == Op.Phi and is_pointer_phi(inst)):
            return PointerDerivation(pointer, indexes, instructions)
        instructions.append(inst)
        if stored:
            pointer = stored
        elif inst.op in TYPED_ACCESS_CHAIN_OPS:
            pointer, *operands = inst.operands
            indexes[:0] = [ElementOffset(inst), *operands[1:]] if inst.op in PTR_ACCESS_CHAIN_OPS else operands
        elif inst.op == Op.ImageTexelPointer and is_texel_buffer(inst.operands[0].type):
            pointer, indexes[:0] = inst.operands[0], inst.operands[1:2]
        elif inst.op in COPY_OPS or (inst.op in _HANDLE_EXTRACTING_OPS and is_handle_type(pointer.type)):
            pointer, *operands = inst.operands
            indexes[:0] = operands if inst.op == Op.CompositeExtract else ()
        else:
            raise _make_source_error(database, inst)
    if len(set(instructions)) < len(instructions):
        raise make_malformed_error(f"{pointer.name} is derived from itself")
    root, outer_indexes, _ = _trace_base_pointer(database, pointer)
    if len(outer_indexes) + len(indexes) > _MAX_INDEX_COUNT:
        message = f"A pointer is derived through more than {_MAX_INDEX_COUNT} indexes and offsets"
        raise TranslationError(LIMIT, f"{message}; merge them with spirv-opt --combine-access-chains")
    return PointerDerivation(root, outer_indexes + indexes, instructions)


_trace_base_pointer = query(trace_pointer)


def _make_source_error(database: QueryDatabase, inst: Instruction) -> TranslationError:
    if feature := find_type_feature(inst.type):
        return feature.make_error(inst)
    if inst.op == Op.ImageTexelPointer:
        message = "Atomic operations on images are not supported in WGSL; keep the values in a storage buffer"
    elif inst.op in _OPAQUE_SOURCE_OPS:
        message = (
            f"A pointer, image or sampler that comes from {inst.op} is not supported in WGSL; use an index instead"
        )
    else:
        return TranslationError(*make_unsupported_error(database, inst).reason._replace(inst=inst))
    is_stored = inst.op in (Op.Load, Op.FunctionCall, Op.CompositeExtract) and inst.type.is_pointer
    return TranslationError(UNSUPPORTED_INSTRUCTION, message, inst, cause=STORED_POINTER_CAUSE if is_stored else None)


def _find_stored_handle(database: QueryDatabase, inst: Instruction, variable: Symbol) -> Symbol | None:
    """Unoptimized code may pass a handle through a Function variable. One that is stored once is only an alias."""
    if not is_handle_type(variable.type):
        return None
    users = database.get_users(variable)
    stores = [user for user in users if user.op == Op.Store and user.ids[0] is variable]
    if len(stores) != 1 or any(user.op in TYPED_ACCESS_CHAIN_OPS for user in users):
        message = "A variable that holds an image or sampler is not supported in WGSL; run spirv-opt --legalize-hlsl"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message, inst)
    return stores[0].ids[1]


def split_sampled_image(database: QueryDatabase, handle: Symbol) -> tuple[Symbol, ...]:
    """Return the id that gives the image of `handle`, and the one that gives its sampler if that is another."""
    root = database.get_definition(trace_pointer(database, handle).root)
    if root.op == Op.SampledImage and handle.type.op == Op.TypeSampledImage:
        return handle, root.operands[1]
    return (handle,)
