"""Decides which OpMemoryBarrier instructions need a WGSL barrier, which unlike a fence waits for the whole workgroup.

A fence takes effect only through a later barrier, or through an atomic that another invocation reads. So every barrier
covers the memory of all fences in the module, and a fence by itself is kept only where an atomic might carry it.
"""

from ...grammar import Op
from ...model import Instruction
from ..opcodes import STATEMENT_FREE_OPS, is_debug_instruction
from ..query import QueryDatabase, query
from .memory_order import MEMORY_BY_STORAGE_CLASS, may_pass_message

WORKGROUP_SCOPE, SUBGROUP_SCOPE, _INVOCATION_SCOPE, _QUEUE_FAMILY_SCOPE = 2, 3, 4, 5
_ORDERING_MASK = 0x2 | 0x4 | 0x8 | 0x10
"""Acquire, Release, AcquireRelease and SequentiallyConsistent."""


@query
def get_fenced_memory(database: QueryDatabase) -> int:
    """Return the union of the Memory Semantics of all OpMemoryBarrier instructions."""
    memory = 0
    for fence in database.find_by_opcode(Op.MemoryBarrier):
        memory |= database.get_id_info(fence.operands[1]).value or 0
    return memory


def is_ordering_observable(
    database: QueryDatabase, inst: Instruction, scope: int, semantics: int, is_between_workgroups: bool
) -> bool:
    """Return whether another invocation can observe, through an atomic, the order that `inst` gives."""
    narrowest_excluded = WORKGROUP_SCOPE if is_between_workgroups else _INVOCATION_SCOPE
    if scope >= narrowest_excluded and scope != _QUEUE_FAMILY_SCOPE:
        return False
    return bool(semantics & _ORDERING_MASK) and may_pass_message(database, inst, semantics, is_between_workgroups)


def needs_workgroup_barrier(database: QueryDatabase, inst: Instruction) -> bool:
    """`inst` is an OpControlBarrier or an OpMemoryBarrier."""
    if inst.op == Op.ControlBarrier:
        return True
    scope, semantics = (database.get_id_info(operand).value or 0 for operand in inst.operands)
    if is_ordering_observable(database, inst, scope, semantics, True):
        return False
    is_needed = is_ordering_observable(database, inst, scope, semantics, False)
    return is_needed and not _is_after_barrier(database, inst) and not _is_before_barrier(database, inst)


def _is_after_barrier(database: QueryDatabase, fence: Instruction) -> bool:
    inst = database.get_neighbor(fence, -1)
    while inst and (inst.op == Op.MemoryBarrier or inst.op in STATEMENT_FREE_OPS):
        inst = database.get_neighbor(inst, -1)
    return inst is not None and inst.op == Op.ControlBarrier


def _is_before_barrier(database: QueryDatabase, fence: Instruction) -> bool:
    """Return whether every path from `fence` reaches an OpControlBarrier before any access that it could order."""
    starts = [fence]
    for start in starts:
        inst = database.get_neighbor(start, 1)
        while inst and inst.op != Op.ControlBarrier:
            if _may_access_shared_memory(inst):
                return False
            inst = database.get_neighbor(inst, 1)
        if inst is None:
            successors = database.get_successors(start.block) if start.block else []
            if not successors:
                return False
            starts += [block.label for block in successors if block.label not in starts]
    return True


def _may_access_shared_memory(inst: Instruction) -> bool:
    if inst.op in (Op.FunctionCall, Op.ImageRead, Op.ImageWrite):
        return True
    return not is_debug_instruction(inst) and any(one.type.storage_class in MEMORY_BY_STORAGE_CLASS for one in inst.ids)
