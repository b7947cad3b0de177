"""Finds the functions that must return after a kill.

OpKill ends an invocation, but after `discard` it continues as a helper invocation. That is harmless unless it then
reaches a loop that only the kill would have ended, as some atomics become, or takes part in a subgroup operation. In a
module with any of those, `discard` is followed by `return`, and each caller returns too.
"""

from ...grammar import Op
from ...model import Function
from ..opcodes import ATOMIC_OPS, KILL_OPS, SUBGROUP_OPS
from ..query import QueryDatabase, query
from .usage import collect_callers

RETRYING_ATOMIC_OPS = tuple(op for op in ATOMIC_OPS if any(part in op for part in ("Compare", "Min", "Max", "FAdd")))


@query
def _find_killing_functions(database: QueryDatabase) -> frozenset[Function]:
    kills = database.find_by_opcode(*KILL_OPS)
    is_observable = kills and database.find_by_opcode(Op.LoopMerge, *RETRYING_ATOMIC_OPS, *SUBGROUP_OPS)
    return collect_callers(database, kills) if is_observable else frozenset()


@query
def may_return_on_kill(database: QueryDatabase, function: Function) -> bool:
    """Return whether `function` returns early when it or a callee executes a kill."""
    return function in _find_killing_functions(database)
