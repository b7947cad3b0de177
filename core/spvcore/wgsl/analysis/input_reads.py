"""Finds the parts of an Input variable that an entry point reads.

Terms:
    path: the member, element, column and component indexes that lead from a variable to a part of it.
"""

from itertools import takewhile

from ...grammar import Op
from ...model import Instruction, Symbol
from ...model.pointers import COPY_OPS
from ..query import QueryDatabase, query

type _Path = tuple[int, ...]

_WHOLE_VARIABLE = frozenset[_Path]({()})


def is_input_read(database: QueryDatabase, entry: Instruction, variable: Symbol, path: _Path) -> bool:
    """Return whether `entry` may use the value of any of the part at `path`."""
    reads = _find_read_paths(database, entry, variable)
    return () in reads or any(read[: len(path)] == path[: len(read)] for read in reads)


@query
def _find_read_paths(database: QueryDatabase, entry: Instruction, variable: Symbol) -> frozenset[_Path]:
    type = database.get_type(variable).pointee
    functions = {one for one in database.get_referrers(variable) if entry in database.get_entry_points([one])}
    paths, visited = set[_Path](), {variable}
    worklist: list[tuple[Symbol, _Path]] = [(variable, ())]
    while worklist:
        symbol, path = worklist.pop()
        for user in database.get_users(symbol):
            if user.function not in functions:
                continue
            indexes, is_exact = _get_selected_part(database, user)
            if is_exact and user.result and user.result not in visited:
                visited.add(user.result)
                worklist.append((user.result, (*path, *indexes)))
            elif type.is_scalar or type.is_vector or not (path or indexes):
                return _WHOLE_VARIABLE
            else:
                paths.add((*path, *indexes))
    return frozenset(paths)


def _get_selected_part(database: QueryDatabase, user: Instruction) -> tuple[_Path, bool]:
    """Return the path of the part that `user` accesses, and whether its result is just that part or a pointer to it."""
    if user.op == Op.Load or user.op in COPY_OPS:
        return (), True
    if user.op == Op.CompositeExtract:
        return tuple(user.operands[1:]), True
    if user.op in (Op.AccessChain, Op.InBoundsAccessChain):
        indexes = [database.get_id_info(index) for index in user.operands[1:]]
        constants = takewhile(lambda index: index.op == Op.Constant and isinstance(index.value, int), indexes)
        path = tuple(index.value or 0 for index in constants)
        return path, len(path) == len(indexes)
    return (), False
