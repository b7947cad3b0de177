"""Decides whether one invocation can pass a message to another through a fence.

Terms:
    fence: a barrier or atomic operation with ordering memory semantics.
    flag, message: the sender accesses the message and then writes the flag atomically; the receiver reads the flag and
        then accesses the message. A fence matters if it stands between the two steps of either.
    memory mask: the storage-class bits of Memory Semantics.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration, MemoryModel, StorageClass
from ...model import Block, Function, Instruction, Symbol
from ...model.pointers import TYPED_ACCESS_CHAIN_OPS
from ..errors import TranslationError
from ..opcodes import ATOMIC_OPS
from ..query import QueryDatabase, query
from .pointers import ElementOffset, trace_pointer
from .resources import get_binding_aliases
from .usage import collect_user_opcodes

BUFFER_MEMORY, WORKGROUP_MEMORY, IMAGE_MEMORY = 0x40, 0x100, 0x800
MEMORY_BY_STORAGE_CLASS: dict[str | None, int] = {
    StorageClass.Workgroup: WORKGROUP_MEMORY,
    StorageClass.Uniform: BUFFER_MEMORY,
    StorageClass.StorageBuffer: BUFFER_MEMORY,
    StorageClass.UniformConstant: IMAGE_MEMORY,
}
_FENCE_OPS = frozenset({Op.ControlBarrier, Op.MemoryBarrier, *ATOMIC_OPS})
_NON_ATOMIC_ACCESS_OPS = frozenset({Op.Load, Op.Store, Op.CopyMemory, Op.ImageRead, Op.ImageWrite})
_OVERWRITING_OPS = frozenset({Op.Store, Op.CopyMemory, Op.AtomicStore, Op.AtomicExchange})


class _Direction(Enum):
    FORWARD = auto()
    BACKWARD = auto()

    @property
    def opposite(self) -> _Direction:
        return _Direction.BACKWARD if self is _Direction.FORWARD else _Direction.FORWARD


class _MemoryAccess(NamedTuple):
    memory: int
    variable: Symbol | None
    """None if it may be any."""
    path: tuple[int | None, ...]
    """None for an index that is computed."""
    is_exact: bool
    """`path` leads to one known location."""
    is_atomic: bool
    is_read: bool
    """The value that it reads is used."""
    is_write: bool
    is_overwrite: bool

    def may_alias(self, other: _MemoryAccess) -> bool:
        if self.memory != other.memory or (self.variable and other.variable and self.variable is not other.variable):
            return False
        pairs = zip(self.path, other.path, strict=False)
        return all(left is None or right is None or left == right for left, right in pairs)

    def is_order_observable(self, other: _MemoryAccess) -> bool:
        """The order of two updates to a counter that neither reads, for example, is not."""
        pairs = (self, other), (other, self)
        return self.may_alias(other) and any(
            first.is_write and (second.is_read or second.is_overwrite) for first, second in pairs
        )

    def is_same_atomic(self, other: _MemoryAccess) -> bool:
        """Even relaxed operations on one atomic keep their order."""
        return self.is_atomic and self.is_exact and other.is_exact and self.may_alias(other)


type _Event = _MemoryAccess | Function
"""A memory access, or a call of that function."""


def may_pass_message(database: QueryDatabase, fence: Instruction, memory: int, is_between_workgroups: bool) -> bool:
    """`memory` is the memory mask of `fence`."""
    visible = BUFFER_MEMORY | IMAGE_MEMORY | (0 if is_between_workgroups else WORKGROUP_MEMORY)
    if not memory & visible or not _has_observed_atomics(database):
        return False
    # The search below follows no accesses to texels, any of which may be a flag once some are atomic.
    if database.find_by_opcode(Op.ImageTexelPointer):
        return True
    if memory & visible & _find_non_atomic_shared_memory(database):
        return True
    return bool(memory & _find_message_memory(database, fence, visible))


def _get_aliases(database: QueryDatabase, variable: Symbol) -> list[Symbol]:
    has_binding = database.get_decorations(variable).has(Decoration.Binding)
    return list(get_binding_aliases(database, variable)) if has_binding else [variable]


@query
def _find_coherent_variables(database: QueryDatabase) -> frozenset[Symbol]:
    """Return the variables in which one invocation may expect to see another's non-atomic writes."""
    is_vulkan_model = any(inst.operands[1] == MemoryModel.Vulkan for inst in database.find_by_opcode(Op.MemoryModel))
    coherent: set[Symbol] = set()
    for variable in database.find_variables(*filter(None, MEMORY_BY_STORAGE_CLASS)):
        decorations = [*database.get_decorations(variable), *variable.type.pointee.innermost.decorations]
        is_decorated = any(decoration.name in (Decoration.Coherent, Decoration.Volatile) for decoration in decorations)
        if is_decorated or is_vulkan_model or variable.type.storage_class == StorageClass.Workgroup:
            coherent.update(_get_aliases(database, variable))
    return frozenset(coherent)


@query
def _find_non_atomic_shared_memory(database: QueryDatabase) -> int:
    """Return the mask of the coherent variables that are both written and read without atomics."""
    memory = 0
    for variable in _find_coherent_variables(database):
        ops = frozenset().union(*(collect_user_opcodes(database, alias) for alias in _get_aliases(database, variable)))
        if not ops.isdisjoint((Op.Store, Op.ImageWrite)) and len(ops & _NON_ATOMIC_ACCESS_OPS) > 1:
            memory |= MEMORY_BY_STORAGE_CLASS.get(variable.type.storage_class, 0)
    return memory


@query
def _has_observed_atomics(database: QueryDatabase) -> bool:
    """Return whether an invocation can learn from an atomic operation what another has done."""
    return any(database.get_users(inst.result) for inst in database.find_by_opcode(*ATOMIC_OPS) if inst.result)


def _locate_pointer(database: QueryDatabase, pointer: Symbol) -> tuple[Symbol | None, tuple[int | None, ...], bool]:
    """Return the `variable`, `path` and `is_exact` of an access through `pointer`."""
    try:
        root, indexes, instructions = trace_pointer(database, pointer)
    except TranslationError:
        # Lowering reports the failure. Here the pointer may alias anything.
        return None, (), False
    if database.get_definition(root).function:
        return None, (), False
    first_alias, *other_aliases = _get_aliases(database, root)
    if other_aliases or any(inst.op not in TYPED_ACCESS_CHAIN_OPS for inst in instructions):
        return first_alias, (), False
    path: list[int | None] = []
    for index in indexes:
        if isinstance(index, ElementOffset):
            path[-1:] = [None] if path else []
        else:
            path.append(database.get_constant_integer(index) if isinstance(index, Symbol) else None)
    return root, tuple(path), None not in path


def _iter_accesses(database: QueryDatabase, inst: Instruction) -> Iterator[_MemoryAccess]:
    is_atomic = inst.op in ATOMIC_OPS
    if not is_atomic and inst.op not in (Op.Load, Op.Store, Op.CopyMemory):
        return
    for position, pointer in enumerate(inst.operands[: 2 if inst.op == Op.CopyMemory else 1]):
        memory = MEMORY_BY_STORAGE_CLASS.get(pointer.type.storage_class)
        if memory not in (BUFFER_MEMORY, WORKGROUP_MEMORY):
            continue
        variable, path, is_exact = _locate_pointer(database, pointer)
        coherent = _find_coherent_variables(database)
        if is_atomic or (variable in coherent if variable else coherent):
            is_read = database.count_uses(inst.result) > 0 if inst.result else position > 0
            is_write = position == 0 and inst.op not in (Op.Load, Op.AtomicLoad)
            is_overwrite = is_write and inst.op in _OVERWRITING_OPS
            yield _MemoryAccess(memory, variable, path, is_exact, is_atomic, is_read, is_write, is_overwrite)


@query
def _collect_events(database: QueryDatabase, function: Function) -> dict[Instruction, list[_Event]]:
    """Return the events of each instruction that is an event or a fence, in text order."""
    events: dict[Instruction, list[_Event]] = {}
    for inst in database.get_body(function):
        if inst.block and not inst.template.is_malformed:
            own_events: list[_Event] = list(_iter_accesses(database, inst))
            if inst.op == Op.FunctionCall and (callee := database.find_function(inst.operands[0])):
                own_events.append(callee)
            if own_events or inst.op in _FENCE_OPS:
                events[inst] = own_events
    return events


def _get_own_accesses(database: QueryDatabase, inst: Instruction) -> list[_MemoryAccess]:
    events = _collect_events(database, inst.function).get(inst, ()) if inst.function else ()
    return [event for event in events if isinstance(event, _MemoryAccess)]


@query
def _find_reachable_events(
    database: QueryDatabase, function: Function, direction: _Direction
) -> dict[Instruction, frozenset[_Event]]:
    """Return, for each of `_collect_events`, the events of `function` that may follow it, or precede it."""
    is_forward, own_events = direction is _Direction.FORWARD, _collect_events(database, function)
    points: dict[Block, list[Instruction]] = {block: [] for block in database.get_cfg(function).blocks}
    for inst in reversed(own_events) if is_forward else own_events:
        if inst.block in points:
            points[inst.block].append(inst)

    # Events propagate against `direction`, until no block gains one.
    reachable = {}
    beyond: dict[Block, frozenset[_Event]] = dict.fromkeys(points, frozenset())
    worklist = dict.fromkeys(points if is_forward else reversed(points))
    while worklist:
        block, _ = worklist.popitem()
        events = beyond[block]
        for inst in points[block]:
            reachable[inst] = events
            if not events.issuperset(own_events[inst]):
                events = events.union(own_events[inst])
        for neighbor in block.predecessors if is_forward else block.successors:
            if not events <= beyond[neighbor]:
                beyond[neighbor] |= events
                worklist[neighbor] = None
    return reachable


@query
def _find_reachable_accesses(
    database: QueryDatabase, start: Instruction, direction: _Direction
) -> frozenset[_MemoryAccess]:
    """Return the accesses, in any function, that an invocation may make after `start`, or before it."""
    points, visited_functions = [start], set()
    for point in points:
        symbol = point.function and point.function.header.result
        if symbol and symbol not in visited_functions:
            visited_functions.add(symbol)
            points += [user for user in database.get_users(symbol) if user.op == Op.FunctionCall]
    events: set[_Event] = set()
    for point in points:
        if point.function:
            events.update(_find_reachable_events(database, point.function, direction).get(point, ()))
    worklist = [event for event in events if isinstance(event, Function)]
    while worklist:
        new_events = set[_Event]().union(*_collect_events(database, worklist.pop()).values()) - events
        events |= new_events
        worklist += [event for event in new_events if isinstance(event, Function)]
    return frozenset(event for event in events if isinstance(event, _MemoryAccess))


@query
def _find_flags(database: QueryDatabase, direction: _Direction) -> dict[_MemoryAccess, frozenset[_MemoryAccess]]:
    """Return each atomic read with the accesses that may follow it, or each atomic write with those before it."""
    flags: dict[_MemoryAccess, frozenset[_MemoryAccess]] = {}
    for inst in database.find_by_opcode(*ATOMIC_OPS):
        for access in _get_own_accesses(database, inst):
            if access.is_read if direction is _Direction.FORWARD else access.is_write:
                flags[access] = flags.get(access, frozenset()) | _find_reachable_accesses(database, inst, direction)
    return flags


@query
def _find_message_memory(database: QueryDatabase, fence: Instruction, visible: int) -> int:
    """Return the mask of the `visible` memory that holds a message which `fence` sends or receives."""
    # An atomic operation is its own flag.
    own_accesses = _get_own_accesses(database, fence)
    memory = 0
    for direction in _Direction:
        messages = _find_reachable_accesses(database, fence, direction.opposite)
        for flag in own_accesses or _find_reachable_accesses(database, fence, direction):
            is_signal = flag.is_write if direction is _Direction.FORWARD else flag.is_read
            if not (flag.is_atomic and flag.memory & visible and is_signal):
                continue
            partners = _find_flags(database, direction).items()
            partner_accesses = set().union(*(accesses for other, accesses in partners if other.may_alias(flag)))
            for message in messages:
                if not message.is_same_atomic(flag) and any(map(message.is_order_observable, partner_accesses)):
                    memory |= message.memory
    return memory & visible
