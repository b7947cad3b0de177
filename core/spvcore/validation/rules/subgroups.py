"""Non-uniform group instructions, which operate on the active invocations of a subgroup."""

from ...support.diagnostics import Code
from ..checks.group_operands import SCALAR_OR_VECTOR
from ..checks.operands import expect_definition
from ..checks.scopes import check_execution_scope
from ..codes import OPERAND_VALUE
from ..constraints import (
    BOOL,
    BOOLS,
    FLOATS,
    INTS,
    SAME_TYPE,
    UINT,
    UINTS,
    OperandChecks,
    check_constant,
    match_ints,
    register_signature,
)
from ..registry import rule
from ..views import InstructionView, OperandView, RuleContext

GROUP_OPERATION = Code(
    "group-operation",
    "A clustered or partitioned group operation has no ClusterSize or ballot operand. That operand defines which "
    "invocations are combined.",
)

_BALLOT = match_ints(count=4, signed=False)
_WHOLE_GROUP_OPERATIONS = ("Reduce", "InclusiveScan", "ExclusiveScan")
_ARITHMETIC_CONSTRAINTS = {
    "IAdd IMul SMin SMax BitwiseAnd BitwiseOr BitwiseXor": INTS,
    "UMin UMax": UINTS,
    "FAdd FMul FMin FMax": FLOATS,
    "LogicalAnd LogicalOr LogicalXor": BOOLS,
}


def _expand_opcodes(names: str) -> list[str]:
    return [f"OpGroupNonUniform{name}" for name in names.split()]


def _register_opcodes(names: str, result: OperandChecks, *arguments: OperandChecks) -> None:
    """Register the signature of each OpGroupNonUniform* in `names`. `arguments` follow the Execution scope."""
    register_signature(_expand_opcodes(names), result, check_execution_scope, *arguments)


def _check_constant_before_1_5(operand: OperandView) -> None:
    if operand.context.version < (1, 5):
        expect_definition(operand, operand.is_constant, "a constant before SPIR-V 1.5")


def _check_power_of_two(operand: OperandView) -> None:
    size = operand.constant
    operand.require_condition(size is None or size.bit_count() == 1, "be a power of two", OPERAND_VALUE)


def _check_bit_count_operation(operation: OperandView) -> None:
    if operation.context.env.is_vulkan:
        requirement = "be Reduce, InclusiveScan or ExclusiveScan in Vulkan"
        vuid = "StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685"
        operation.require_condition(operation.value in _WHOLE_GROUP_OPERATIONS, requirement, OPERAND_VALUE, vuid=vuid)


_register_opcodes("Elect", BOOL)
_register_opcodes("All Any", BOOL, BOOL)
_register_opcodes("AllEqual", BOOL, SCALAR_OR_VECTOR)
_register_opcodes("BroadcastFirst", SCALAR_OR_VECTOR, SAME_TYPE)
_register_opcodes("Broadcast QuadBroadcast", SCALAR_OR_VECTOR, SAME_TYPE, (UINT, _check_constant_before_1_5))
_register_opcodes("QuadSwap", SCALAR_OR_VECTOR, SAME_TYPE, (UINT, check_constant))
_register_opcodes("Shuffle ShuffleXor ShuffleUp ShuffleDown", SCALAR_OR_VECTOR, SAME_TYPE, UINT)
_register_opcodes("RotateKHR", SCALAR_OR_VECTOR, SAME_TYPE, UINT, (UINT, check_constant, _check_power_of_two))
_register_opcodes("Ballot", _BALLOT, BOOL)
_register_opcodes("InverseBallot", BOOL, _BALLOT)
_register_opcodes("BallotBitExtract", BOOL, _BALLOT, UINT)
_register_opcodes("BallotBitCount", UINT, _check_bit_count_operation, _BALLOT)
_register_opcodes("BallotFindLSB BallotFindMSB", UINT, _BALLOT)
for _names, _constraint in _ARITHMETIC_CONSTRAINTS.items():
    _register_opcodes(_names, _constraint, (), SAME_TYPE)


@rule(*map(_expand_opcodes, _ARITHMETIC_CONSTRAINTS))
def check_group_operation_operand(inst: InstructionView, context: RuleContext) -> None:
    """A clustered operation requires a constant ClusterSize after Value, and a partitioned one requires a ballot."""
    _, operation, _, *optional_operands = inst.operands
    is_partitioned = operation.value.startswith("Partitioned")
    if not optional_operands:
        if operation.value not in _WHOLE_GROUP_OPERATIONS:
            missing = "ballot" if is_partitioned else "ClusterSize"
            message = f"{operation} requires a {missing} operand after the Value of {inst.name}"
            context.report(operation, GROUP_OPERATION, message)
    elif is_partitioned:
        optional_operands[0].expect(match_ints(count=4))
    else:
        optional_operands[0].expect(UINT)
        check_constant(optional_operands[0])
