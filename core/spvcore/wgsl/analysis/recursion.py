"""Finds recursion, which WGSL forbids."""

from ...grammar import Op
from ...model import Function, Instruction
from ...support.graphs import compute_postorder
from ..query import QueryDatabase, query


@query
def find_recursive_calls(database: QueryDatabase) -> list[Instruction]:
    """Return one OpFunctionCall from each cycle of the call graph."""
    calls = [call for call in database.find_by_opcode(Op.FunctionCall) if call.function]
    callers = list(dict.fromkeys(call.function for call in calls if call.function))

    def get_successors(function: Function | None) -> list[Function]:
        return callers if function is None else database.get_callees(function)

    # A callee precedes its caller in postorder, unless the call closes a cycle.
    ranks = {function: rank for rank, function in enumerate(compute_postorder(None, get_successors))}
    callees = ((call, database.find_function(call.operands[0])) for call in calls)
    return [call for call, callee in callees if callee and ranks.get(callee, -1) >= ranks[call.function]]
