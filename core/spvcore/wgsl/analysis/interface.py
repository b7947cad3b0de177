"""How entry points use their Input and Output variables."""

from ...grammar import Op
from ...grammar.names import BuiltIn, Decoration, Dim
from ...model import CONSTANT_OPS, Function, Instruction, Symbol
from ...model.pointers import COPY_OPS, TYPED_ACCESS_CHAIN_OPS
from ..query import QueryDatabase, query
from .usage import collect_user_opcodes

_RELATIVE_SHUFFLE_OPS = (Op.GroupNonUniformShuffleXor, Op.GroupNonUniformShuffleUp, Op.GroupNonUniformShuffleDown)
_LANE_OPS = (
    *_RELATIVE_SHUFFLE_OPS,
    Op.GroupNonUniformQuadBroadcast,
    Op.GroupNonUniformRotateKHR,
    Op.GroupNonUniformInverseBallot,
    Op.GroupNonUniformBallotBitCount,
    Op.GroupNonUniformBallotFindLSB,
    Op.GroupNonUniformBallotFindMSB,
)
"""Those whose translation may read the invocation's id in its subgroup, or the subgroup's size."""


def get_execution_modes(database: QueryDatabase, entry: Instruction) -> list[Instruction]:
    return database.get_annotations(entry.operands[1], Op.ExecutionMode, Op.ExecutionModeId)


@query
def is_sole_entry_function(database: QueryDatabase, function: Function) -> bool:
    """Return whether `function` is the function of one entry point and has no callers, so that it can be that one."""
    symbol = function.header.result
    if symbol is None:
        return False
    return len(database.get_annotations(symbol, Op.EntryPoint)) == 1 and not database.get_referrers(symbol)


def is_entry_point_local(database: QueryDatabase, variable: Symbol) -> bool:
    """Return whether only entry point functions access `variable`, so that it can be a local of each."""
    may_be_passed = False
    for function in database.get_referrers(variable):
        if not is_sole_entry_function(database, function):
            return False
        may_be_passed |= _has_calls(database, function)
    return not may_be_passed or Op.FunctionCall not in collect_user_opcodes(database, variable)


@query
def _has_calls(database: QueryDatabase, function: Function) -> bool:
    return Op.FunctionCall in [inst.op for inst in database.get_body(function)]


def get_built_in_decorations(database: QueryDatabase, variable: Symbol) -> dict[int | None, str | None]:
    """Return the BuiltIn of each member of a block of built-ins, or else that of `variable` under the key None."""
    block = database.get_type(variable).pointee
    members = [block.decorations.get_value(Decoration.BuiltIn, index) for index in range(len(block.members))]
    if any(members):
        return dict(enumerate(members))
    return {None: database.get_decorations(variable).get_value(Decoration.BuiltIn)}


def is_accessed(database: QueryDatabase, variable: Symbol, member: int | None) -> bool:
    """Return whether any instruction may access `member` of `variable`, or any of it if `member` is None."""
    worklist, visited = [variable], set()
    while worklist:
        for user in database.get_users(worklist.pop()):
            indexes, is_chain = user.operands[1:], user.op in TYPED_ACCESS_CHAIN_OPS
            if user.result and user.result not in visited and (user.op in COPY_OPS or (is_chain and not indexes)):
                visited.add(user.result)
                worklist.append(user.result)
            elif member is None or not is_chain or not indexes or database.get_id_info(indexes[0]).value == member:
                return True
    return False


@query
def find_implicit_inputs(database: QueryDatabase) -> dict[str, set[Instruction]]:
    """Return, for each built-in that the lowering of some instruction reads, the entry points that must provide it."""

    def get_entry_points(instructions: list[Instruction]) -> set[Instruction]:
        return database.get_entry_points(inst.function for inst in instructions) if instructions else set()

    images = {read: read.operands[0].type.image for read in database.find_by_opcode(Op.ImageRead)}
    subpass_reads = [read for read, image in images.items() if image and image.dim == Dim.SubpassData]
    lane_operations = database.find_by_opcode(*_LANE_OPS)
    lane_readers = get_entry_points([inst for inst in lane_operations if _is_lane_dependent(database, inst)])
    return {
        BuiltIn.FragCoord: get_entry_points(subpass_reads),
        BuiltIn.SubgroupLocalInvocationId: lane_readers,
        BuiltIn.SubgroupSize: lane_readers,
    }


def _is_lane_dependent(database: QueryDatabase, inst: Instruction) -> bool:
    lane_op = database.get_id_info(inst.ids[-1]).op
    if inst.op in _RELATIVE_SHUFFLE_OPS:
        return lane_op not in CONSTANT_OPS
    return inst.op != Op.GroupNonUniformQuadBroadcast or lane_op != Op.Constant
