"""Which variables share a binding, and what kind of WebGPU buffer binding each block needs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from ...grammar import Op
from ...grammar.names import Decoration, ExecutionModel, StorageClass
from ...model import Instruction, Symbol
from ..errors import UNSUPPORTED_RESOURCE, TranslationError
from ..opcodes import WRITING_OPS
from ..query import QueryDatabase, eager_query, query
from .usage import collect_user_opcodes, find_atomic_targets


class BufferKind(StrEnum):
    """WebGPU's GPUBufferBindingType."""

    UNIFORM = "uniform"
    READ_ONLY = "read-only-storage"
    READ_WRITE = "storage"


def get_set_and_binding(database: QueryDatabase, variable: Symbol) -> tuple[int, int]:
    decorations = database.get_decorations(variable)
    if not decorations.has(Decoration.Binding):
        message = f"{variable.name} has no Binding decoration, which WGSL requires; add one"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, database.find_definition(variable))
    return decorations.get_value(Decoration.DescriptorSet) or 0, decorations.get_value(Decoration.Binding)


@eager_query
def _group_variables_by_binding(database: QueryDatabase) -> dict[tuple[int, int], list[Symbol]]:
    groups = defaultdict(list)
    for variable in database.find_variables():
        if database.get_decorations(variable).has(Decoration.Binding):
            groups[get_set_and_binding(database, variable)].append(variable)
    return groups


@eager_query
def get_binding_aliases(database: QueryDatabase, variable: Symbol) -> Sequence[Symbol]:
    """Return the variables with the set and binding of `variable`, itself included, in text order."""
    aliases = _group_variables_by_binding(database).get(get_set_and_binding(database, variable), [])
    return aliases if variable in aliases else [variable]


def are_used_together(database: QueryDatabase, variables: Iterable[Symbol]) -> bool:
    """Return whether some entry point uses more than one of `variables`."""
    users = [database.get_entry_points(database.get_referrers(variable)) for variable in variables]
    return sum(map(len, users)) > len(set().union(*users))


def is_storage_buffer(database: QueryDatabase, variable: Symbol) -> bool:
    pointer = database.get_type(variable)
    is_buffer_block = pointer.pointee.innermost.decorations.has(Decoration.BufferBlock)
    return pointer.storage_class == StorageClass.StorageBuffer or is_buffer_block


def is_declared_read_only(database: QueryDatabase, variable: Symbol) -> bool:
    block = database.get_type(variable).pointee.innermost
    members = [block.decorations.has(Decoration.NonWritable, index) for index in range(len(block.members))]
    return database.get_decorations(variable).has(Decoration.NonWritable) or (bool(members) and all(members))


@query
def _find_vertex_entry_points(database: QueryDatabase) -> set[Instruction]:
    return {entry for entry in database.find_by_opcode(Op.EntryPoint) if entry.operands[0] == ExecutionModel.Vertex}


def get_buffer_kind(database: QueryDatabase, variable: Symbol) -> BufferKind:
    if not is_storage_buffer(database, variable):
        return BufferKind.UNIFORM
    has_atomics = variable in find_atomic_targets(database).variables
    if is_declared_read_only(database, variable) and not has_atomics:
        return BufferKind.READ_ONLY
    vertex_shaders = _find_vertex_entry_points(database)
    if not vertex_shaders or vertex_shaders.isdisjoint(database.get_entry_points(database.get_referrers(variable))):
        return BufferKind.READ_WRITE
    if has_atomics or not WRITING_OPS.isdisjoint(collect_user_opcodes(database, variable)):
        message = f"A WGSL vertex shader cannot use a storage buffer that is written, as {variable.name} is"
        advice = "move the writes and atomics to a compute shader"
        raise TranslationError(UNSUPPORTED_RESOURCE, f"{message}; {advice}", database.find_definition(variable))
    return BufferKind.READ_ONLY
