"""Finds the pointer parameters that can be passed by value. glslang and DXC pass every argument through a variable."""

from collections.abc import Sequence

from ...grammar import Op
from ...grammar.names import Decoration, StorageClass
from ...model import Instruction, Symbol
from ..query import QueryDatabase
from .usage import collect_user_opcodes, get_parameters

_READING_OPS = frozenset(
    {Op.Load, Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject, Op.CopyMemory, Op.FunctionCall}
)
"""`collect_user_opcodes` follows a pointer into callees, and counts the Target of OpCopyMemory as an OpStore."""


def is_written(database: QueryDatabase, parameter: Symbol) -> bool:
    return not collect_user_opcodes(database, parameter) <= _READING_OPS


def find_calls(database: QueryDatabase, function_id: Symbol) -> list[Instruction]:
    """Return every call of `function_id`, or nothing if code outside the module may call it too."""
    if database.get_decorations(function_id).has(Decoration.LinkageAttributes):
        return []
    operand_count = len(get_parameters(database, function_id)) + 1
    users = database.get_users(function_id)
    return [user for user in users if user.op == Op.FunctionCall and len(user.operands) == operand_count]


def is_constant_during_calls(database: QueryDatabase, function_id: Symbol, position: int) -> bool:
    """Return whether no parameter, the one at `position` included, can write what that one points to."""
    written = [
        index
        for index, parameter in enumerate(get_parameters(database, function_id))
        if database.get_type(parameter).storage_class == StorageClass.Function and is_written(database, parameter)
    ]
    if not written:
        return True
    calls = find_calls(database, function_id)
    return bool(calls) and not any(_may_alias(database, call, position, written) for call in calls)


def _may_alias(database: QueryDatabase, call: Instruction, position: int, others: Sequence[int]) -> bool:
    """A variable is distinct from every other variable, and from the parameters of its function."""
    root, *other_roots = (database.find_root_pointer(call.operands[index + 1]) for index in (position, *others))
    root_ops = ({database.get_id_info(one).op for one in (root, other)} for other in other_roots)
    return root in other_roots or any(ops - {Op.FunctionParameter} != {Op.Variable} for ops in root_ops)


def is_always_copy(database: QueryDatabase, function_id: Symbol, position: int) -> bool:
    """Return whether each argument at `position` is a variable that is set for its call, and never read back."""
    calls = find_calls(database, function_id)
    return bool(calls) and all(_is_copy(database, call, call.operands[position + 1]) for call in calls)


def _is_copy(database: QueryDatabase, call: Instruction, argument: Symbol) -> bool:
    if not call.function or database.get_id_info(argument).op != Op.Variable or call.ids.count(argument) > 1:
        return False
    stores = [user for user in database.get_users(argument) if user is not call]
    # With a store in the block of the call, no iteration of a loop sees what the callee wrote in an earlier one.
    return all(store.op == Op.Store and store.ids[0] is argument for store in stores) and any(
        database.is_earlier_in_block(store, call) for store in stores
    )
