"""Control, memory and named barriers."""

from ...grammar import Op
from ..checks.memory_semantics import check_scope_and_semantics
from ..checks.scopes import check_execution_scope
from ..constraints import INT32, match_type_opcode, register_signature
from ..execution_models import require_execution_model
from ..registry import rule
from ..views import InstructionView, RuleContext

_SPLIT_BARRIERS = (Op.ControlBarrierArriveINTEL, Op.ControlBarrierWaitINTEL)
_BARRIER_MODELS_BEFORE_1_3 = ("TessellationControl", "GLCompute", "Kernel", "TaskNV", "MeshNV")
_NAMED_BARRIER = match_type_opcode(Op.TypeNamedBarrier)

register_signature([Op.NamedBarrierInitialize], _NAMED_BARRIER, INT32)
register_signature([Op.MemoryNamedBarrier], None, _NAMED_BARRIER)
register_signature([Op.ControlBarrier, *_SPLIT_BARRIERS], None, check_execution_scope)


@rule(Op.ControlBarrier, Op.MemoryBarrier, Op.MemoryNamedBarrier, _SPLIT_BARRIERS)
def check_barrier_scope_and_semantics(inst: InstructionView, context: RuleContext) -> None:
    check_scope_and_semantics(*inst.operands[-2:])


@rule(Op.ControlBarrier)
def check_control_barrier_execution_model(inst: InstructionView, context: RuleContext) -> None:
    if context.version < (1, 3):
        require_execution_model(inst, _BARRIER_MODELS_BEFORE_1_3, "Before SPIR-V 1.3, OpControlBarrier")


@rule(_SPLIT_BARRIERS)
def check_split_barrier_execution_model(inst: InstructionView, context: RuleContext) -> None:
    require_execution_model(inst, ("GLCompute", "Kernel"))
