"""Finds the vectors in shared memory whose components must be separate memory locations.

In SPIR-V, invocations may access different components of one vector without synchronization. In WGSL, a write to one
component may access the whole vector, which makes that a data race, so such a vector is stored as an array.

Terms:
    footprint: the components of one vector that an invocation accesses between two synchronization points. If two
        footprints conflict, a race-free module never applies them to one vector concurrently, so the vector is kept.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration, StorageClass
from ...model import Function, Instruction, Symbol
from ...model.pointers import TYPED_ACCESS_CHAIN_OPS, iter_access_chain_steps
from ..opcodes import ATOMIC_OPS, WRITING_OPS
from ..query import QueryDatabase, eager_query, query
from .usage import Holder, collect_user_opcodes, find_pointer_targets, iter_transitive_users

_SHARED_STORAGE_CLASSES = (StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.Uniform)
_REGION_ENDING_OPS = frozenset(
    {Op.Label, Op.FunctionCall, Op.ControlBarrier, Op.MemoryBarrier, Op.DemoteToHelperInvocation, *ATOMIC_OPS}
)


class _Footprint(NamedTuple):
    accessed: frozenset[int] = frozenset()
    """The components with a constant index that are always read or written."""
    written: frozenset[int] = frozenset()
    may_write: bool = False

    def can_race_with(self, other: _Footprint) -> bool:
        """Return whether the two are a data race in WGSL, but not in SPIR-V."""
        return self.may_write and self.written.isdisjoint(other.accessed) and other.written.isdisjoint(self.accessed)


@query
def find_split_holders(database: QueryDatabase) -> frozenset[Holder]:
    """Return the union of `find_racing_holders` over all variables."""
    variables = database.find_variables(*_SHARED_STORAGE_CLASSES)
    return frozenset(holder for variable in variables for holder in find_racing_holders(database, variable))


@query
def find_racing_holders(database: QueryDatabase, variable: Symbol) -> frozenset[Holder]:
    """Return the holders, within `variable`, of the vectors and matrices that must be stored as arrays."""
    is_shared = database.get_type(variable).storage_class in _SHARED_STORAGE_CLASSES
    if not is_shared or WRITING_OPS.isdisjoint(collect_user_opcodes(database, variable)):
        return frozenset()
    by_holder: dict[Holder, set[_Footprint]] = defaultdict(set)
    for function in {user.function for user, _ in iter_transitive_users(database, variable) if user.function}:
        for holder, footprint in _collect_footprints(database, function).get(variable, ()):
            by_holder[holder].add(footprint)
    return frozenset(
        holder
        for holder, footprints in by_holder.items()
        if any(first.can_race_with(second) for first, second in product(footprints, repeat=2))
    )


@eager_query
def _collect_footprints(database: QueryDatabase, function: Function) -> dict[Symbol, set[tuple[Holder, _Footprint]]]:
    """Return the footprints of `function`, by variable."""
    body = [inst for inst in database.get_body(function) if not inst.template.is_malformed]
    chains = [inst for inst in body if inst.op in TYPED_ACCESS_CHAIN_OPS]
    pointers = {chain.result: chain for chain in chains if chain.result and _is_partial_access(chain)}
    by_variable: dict[Symbol, set[tuple[Holder, _Footprint]]] = defaultdict(set)
    if not pointers:
        return by_variable
    footprints = dict(_iter_direct_footprints(database, body, pointers))
    for pointer, chain in pointers.items():
        targets = find_pointer_targets(database, [pointer])
        # A pointer with other uses may be accessed at any time, so no component is certain.
        uncertain = _Footprint(may_write=not WRITING_OPS.isdisjoint(collect_user_opcodes(database, pointer)))
        for variable, holder in product(targets.variables, targets.holders):
            struct, member = holder
            if member is not None and database.get_decorations(struct).has(Decoration.RowMajor, member):
                # The stored vectors are rows, so even a write to a whole column writes components.
                by_variable[variable].add((holder, uncertain))
            elif not chain.type.pointee.is_vector:
                by_variable[variable].update((holder, footprint) for footprint in footprints.get(pointer, [uncertain]))
    return by_variable


def _is_partial_access(chain: Instruction) -> bool:
    """Return whether the access chain `chain` leads to a column or component in shared memory."""
    if chain.type.storage_class not in _SHARED_STORAGE_CLASSES:
        return False
    return any(step.composite.op in (Op.TypeVector, Op.TypeMatrix) for step in iter_access_chain_steps(chain))


def _iter_direct_footprints(
    database: QueryDatabase, body: Iterable[Instruction], pointers: dict[Symbol, Instruction]
) -> Iterator[tuple[Symbol, list[_Footprint]]]:
    """Yield each of `pointers` that is only loaded and stored, with the footprints that it contributes to."""
    footprints: dict[Hashable, _Footprint] = defaultdict(_Footprint)
    vectors: dict[Symbol, list[Hashable]] = defaultdict(list)
    # Equal for ids that are known to have equal values: unoptimized code reloads an index for each access.
    value_numbers: dict[Symbol, Hashable] = {}
    first_loads: dict[Symbol, Symbol] = {}
    region = None
    for inst in body:
        if inst.op in _REGION_ENDING_OPS:
            region, first_loads = inst, {}
        elif inst.op in (Op.Load, Op.Store) and (chain := pointers.get(inst.operands[0])):
            *path, index = chain.operands
            vector = (region, chain.op, *(value_numbers.get(operand, operand) for operand in path))
            constant = database.get_constant_integer(index)
            component = frozenset(() if constant is None else {constant})
            accessed, written, may_write = footprints[vector]
            if inst.op == Op.Store:
                written, may_write = written | component, True
            footprints[vector] = _Footprint(accessed | component, written, may_write)
            vectors[inst.operands[0]].append(vector)
        elif inst.op in TYPED_ACCESS_CHAIN_OPS and inst.result and inst.type.storage_class == StorageClass.Input:
            value_numbers[inst.result] = tuple(inst.operands)
        elif inst.op == Op.Load and inst.result:
            source = inst.operands[0]
            if source.type.storage_class == StorageClass.Input:
                value_numbers[inst.result] = (Op.Load, value_numbers.get(source, source))
            elif database.get_id_info(source).op == Op.Variable and source.type.storage_class == StorageClass.Function:
                value_numbers[inst.result] = first_loads.setdefault(source, inst.result)
        elif inst.op in WRITING_OPS or inst.op == Op.CopyMemory:
            for target in inst.ids:
                if database.get_id_info(target).op == Op.Variable:
                    first_loads.pop(target, None)
                elif target.type.storage_class == StorageClass.Function and target.type.pointee.is_int:
                    first_loads.clear()
    for pointer, keys in vectors.items():
        if collect_user_opcodes(database, pointer) <= {Op.Load, Op.Store}:
            yield pointer, [footprints[key] for key in keys]
