"""Pipe instructions."""

from ...grammar import Op
from ...support.messages import format_list
from ..checks.operands import check_by_title, match_storage_class
from ..constraints import BOOL, INT32, OperandChecks, match_type_opcode
from ..registry import rule
from ..views import InstructionView, OperandView, RuleContext

_PIPE = match_type_opcode(Op.TypePipe)
_RESERVE_ID = match_type_opcode(Op.TypeReserveId)

_RESULT_CONSTRAINTS = {
    **dict.fromkeys([Op.ReadPipe, Op.WritePipe, Op.ReservedReadPipe, Op.ReservedWritePipe], INT32),
    **dict.fromkeys([Op.GetNumPipePackets, Op.GetMaxPipePackets], INT32),
    **dict.fromkeys([Op.ReserveReadPipePackets, Op.ReserveWritePipePackets], _RESERVE_ID),
    **dict.fromkeys([Op.GroupReserveReadPipePackets, Op.GroupReserveWritePipePackets], _RESERVE_ID),
    **dict.fromkeys([Op.CommitReadPipe, Op.CommitWritePipe, Op.GroupCommitReadPipe, Op.GroupCommitWritePipe], None),
    Op.IsValidReserveId: BOOL,
    Op.ConstantPipeStorage: match_type_opcode(Op.TypePipeStorage),
    Op.CreatePipeFromPipeStorage: _PIPE,
}


def _check_access_qualifier(pipe: OperandView) -> None:
    """The access qualifier of `pipe` must match the direction in the opcode's name. A query accepts either."""
    qualifier = pipe.expect(_PIPE).operands[0]
    directions = [direction for direction in ("Read", "Write") if direction in pipe.inst.op]
    allowed = [f"{direction}Only" for direction in directions or ("Read", "Write")]
    requirement = f"have the access qualifier {format_list(allowed)}"
    pipe.require_condition(qualifier in allowed, requirement, actual=f"{pipe} is {qualifier}")


_OPERAND_CHECKS: dict[str, OperandChecks] = {
    **dict.fromkeys(["Packet Size", "Packet Alignment", "Num Packets", "Index"], INT32),
    "Pipe": _check_access_qualifier,
    "Pointer": (match_storage_class("Generic"), match_type_opcode(Op.TypePointer)),
    "Reserve Id": _RESERVE_ID,
}


@rule(_RESULT_CONSTRAINTS)
def check_pipe_operands(inst: InstructionView, _: RuleContext) -> None:
    check_by_title(inst, _OPERAND_CHECKS)
    if constraint := _RESULT_CONSTRAINTS[inst.op]:
        inst.result_type.expect(constraint)
