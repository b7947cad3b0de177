"""Groups of opcodes that the translator treats alike, and the keys of its instruction tables.

Terms:
    instruction key: an opcode, or for OpExtInst the name of the set and of the instruction, as in `GLSL.std.450 Sin`.
"""

from ..grammar import CORE, InstructionSet, Op
from ..model import Instruction, is_debug_or_non_semantic_set
from ..model.pointers import TYPED_ACCESS_CHAIN_OPS

GLSL_SET = "GLSL.std.450"

EXTENDED_OPS = frozenset({Op.ExtInst, Op.ExtInstWithForwardRefsKHR})
KILL_OPS = (Op.Kill, Op.TerminateInvocation)
ATOMIC_OPS = tuple(name for name, spec in CORE.by_name.items() if name.startswith("OpAtomic") and name == spec.name)
WRITING_OPS = frozenset({Op.Store, *EXTENDED_OPS, *ATOMIC_OPS}) - {Op.AtomicLoad}
"""Those that may write through a pointer operand. Among extended instructions, Modf and Frexp do."""
SUBGROUP_OPS = frozenset(name for name in CORE.by_name if name.startswith(("OpGroupNonUniform", "OpSubgroup")))
DERIVATIVE_OPS = frozenset(name for name in CORE.by_name if name.startswith(("OpDPd", "OpFwidth")))
IMPLICIT_LOD_OPS = frozenset(
    {Op.ImageSampleImplicitLod, Op.ImageSampleDrefImplicitLod}
    | {Op.ImageSampleProjImplicitLod, Op.ImageSampleProjDrefImplicitLod}
)
STATEMENT_FREE_OPS = frozenset(
    {Op.Nop, Op.Line, Op.NoLine, Op.LifetimeStart, Op.LifetimeStop, Op.AssumeTrueKHR}
    # These are translated as part of the control flow,
    | {Op.Label, Op.Phi, Op.SelectionMerge, Op.LoopMerge}
    # and these where their results are used.
    | {*TYPED_ACCESS_CHAIN_OPS, Op.Variable, Op.SampledImage, Op.Image, Op.ImageTexelPointer}
)
"""Those that are not lowered where they stand."""


def make_glsl_key(name: str) -> str:
    return f"{GLSL_SET} {name}"


def get_instruction_key(inst: Instruction) -> str:
    if inst.op not in EXTENDED_OPS:
        return inst.op
    imported_set, extended = _get_imported_set(inst), inst.template.extended
    return f"{imported_set.name if imported_set else ''} {extended.name if extended else ''}"


def _get_imported_set(inst: Instruction) -> InstructionSet | None:
    operands = inst.template.operands
    symbol = inst.get_symbol(operands[0]) if operands else None
    return symbol.info.imported_set if symbol else None


def is_debug_instruction(inst: Instruction) -> bool:
    """Return whether `inst` is in a non-semantic or debug-information set, and so has no translation."""
    return inst.op in EXTENDED_OPS and is_debug_or_non_semantic_set(_get_imported_set(inst))
