"""How the module uses each variable. SPIR-V says at each use that an access is atomic or a sample is a comparison;
WGSL says it in the type.

Terms:
    handle: a texture or sampler, an array of them, or a pointer to one of those.
    holder: the innermost struct type and member index that contain a pointee, or else its variable and None.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...grammar import Op
from ...model import Function, Instruction, Symbol, Type
from ...model.pointers import COPY_OPS, TYPED_ACCESS_CHAIN_OPS, iter_access_chain_steps
from ..opcodes import ATOMIC_OPS
from ..query import QueryDatabase, eager_query, query

type Holder = tuple[Symbol, int | None]


class PointerTargets(NamedTuple):
    variables: frozenset[Symbol]
    holders: frozenset[Holder]


def get_resource_type(type: Type) -> Type:
    """Return `type` without a pointer and arrays around it."""
    return (type.pointee or type).innermost if type.is_pointer or type.is_array else type


def is_handle_type(type: Type) -> bool:
    resource = get_resource_type(type)
    return bool(resource.image) or resource.op == Op.TypeSampler


def collect_callers(database: QueryDatabase, instructions: Iterable[Instruction]) -> frozenset[Function]:
    """Return the functions that contain `instructions`, and all that call those directly or indirectly."""
    functions = {inst.function for inst in instructions if inst.function}
    worklist = list(functions)
    while worklist:
        if symbol := worklist.pop().header.result:
            callers = database.get_referrers(symbol) - functions
            functions |= callers
            worklist += callers
    return frozenset(functions)


@eager_query
def get_parameters(database: QueryDatabase, function_id: Symbol) -> tuple[Symbol, ...]:
    function = database.get_definition(function_id).op == Op.Function and database.find_function(function_id)
    parameters = []
    for inst in database.get_body(function) if function else ():
        if inst.block:
            break
        if inst.op == Op.FunctionParameter and inst.result:
            parameters.append(inst.result)
    return tuple(parameters)


@eager_query
def has_body(database: QueryDatabase, function: Function) -> bool:
    return any(inst.block for inst in database.get_body(function))


@eager_query
def collect_user_opcodes(database: QueryDatabase, root: Symbol) -> frozenset[str]:
    """Return the opcodes of `iter_transitive_users`. Being the Target of an OpCopyMemory counts as an OpStore."""
    return frozenset(
        Op.Store if user.op == Op.CopyMemory and user.ids[0] is symbol else user.op
        for user, symbol in iter_transitive_users(database, root)
    )


def iter_transitive_users(database: QueryDatabase, root: Symbol) -> Iterator[tuple[Instruction, Symbol]]:
    """Yield each instruction, in any function, that uses `root` or a derived pointer or handle, with that id."""
    visited, worklist = {root}, [root]
    while worklist:
        symbol = worklist.pop()
        for user in database.get_users(symbol):
            yield user, symbol
            for derived in _get_derived_ids(database, user, symbol):
                if derived not in visited:
                    visited.add(derived)
                    worklist.append(derived)


def _get_derived_ids(database: QueryDatabase, user: Instruction, symbol: Symbol) -> list[Symbol]:
    if user.op == Op.FunctionCall:
        callee, *arguments = user.operands
        pairs = zip(get_parameters(database, callee), arguments, strict=False)
        return [parameter for parameter, argument in pairs if argument is symbol]
    if user.result:
        type = database.get_type(user.result)
        return [user.result] if type.is_pointer or is_handle_type(type) else []
    return user.ids[:1] if user.op == Op.Store and user.ids[1] is symbol else []


@query
def find_atomic_targets(database: QueryDatabase) -> PointerTargets:
    return find_pointer_targets(database, [inst.operands[0] for inst in database.find_by_opcode(*ATOMIC_OPS)])


def find_pointer_targets(database: QueryDatabase, pointers: Iterable[Symbol]) -> PointerTargets:
    """Return the variables and holders that any of `pointers` may point into, through phis, selects and calls."""
    variables: set[Symbol] = set()
    holders: set[Holder] = set()
    worklist = [(pointer, False) for pointer in pointers]
    visited = set(worklist)
    while worklist:
        pointer, has_holder = worklist.pop()
        inst = database.find_definition(pointer)
        if inst is None:
            continue
        if inst.op == Op.Variable:
            variables.add(pointer)
            if not has_holder:
                holders.add((pointer, None))
        elif inst.op in TYPED_ACCESS_CHAIN_OPS and not has_holder and (holder := _find_last_member(inst)):
            holders.add(holder)
            has_holder = True
        sources = {(source, has_holder) for source in get_source_pointers(database, inst)} - visited
        visited |= sources
        worklist += sources
    return PointerTargets(frozenset(variables), frozenset(holders))


def _find_last_member(chain: Instruction) -> Holder | None:
    steps = (step for step in iter_access_chain_steps(chain) if step.composite.is_struct and step.constituent)
    members = [(step.composite.symbol, step.value) for step in steps if step.composite.symbol]
    return members[-1] if members else None


def get_source_pointers(database: QueryDatabase, inst: Instruction) -> list[Symbol]:
    """Return the pointers or handles, in any function, that the result of `inst` is derived from."""
    is_handle_source = inst.op in (Op.Load, Op.Image, Op.SampledImage) and is_handle_type(inst.type)
    if inst.op in TYPED_ACCESS_CHAIN_OPS or inst.op in COPY_OPS or is_handle_source:
        return inst.operands[:1]
    if inst.op in (Op.Select, Op.Phi):
        return inst.operands[1:] if inst.op == Op.Select else inst.operands[::2]
    function_id = inst.function.header.result if inst.function else None
    if inst.op != Op.FunctionParameter or not function_id or database.find_function(function_id) is not inst.function:
        return []
    calls = [user.operands[1:] for user in database.get_users(function_id) if user.op == Op.FunctionCall]
    parameters = get_parameters(database, function_id)
    return [
        argument
        for arguments in calls
        for parameter, argument in zip(parameters, arguments, strict=False)
        if parameter is inst.result
    ]
