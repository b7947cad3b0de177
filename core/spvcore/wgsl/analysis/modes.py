"""Checks the execution model and execution modes of an entry point."""

from collections.abc import Collection, Iterator

from ...grammar import Op
from ...grammar.names import BuiltIn, StorageClass
from ...grammar.names import ExecutionMode as Mode
from ...model import Instruction, UnresolvedDiagnostic
from ..errors import UNSUPPORTED_MODE, ErrorReason, TranslationError
from ..opcodes import DERIVATIVE_OPS, IMPLICIT_LOD_OPS, KILL_OPS, SUBGROUP_OPS, WRITING_OPS
from ..query import QueryDatabase
from ..unsupported import INTERLOCKS, get_advice
from .built_ins import STAGE_NAMES
from .float_controls import FLOAT_MODES
from .interface import get_execution_modes
from .usage import collect_user_opcodes

# WebGPU already works this way, or the mode is a promise or hint from the shader that changes no result.
_IGNORED_MODES = frozenset(
    {Mode.OriginUpperLeft, Mode.DepthReplacing, Mode.DepthGreater, Mode.DepthLess, Mode.DepthUnchanged}
    | {Mode.LocalSize, Mode.LocalSizeId, Mode.LocalSizeHint, Mode.LocalSizeHintId}
)
_RECONVERGENCE_MODES = frozenset({Mode.MaximallyReconvergesKHR, Mode.SubgroupUniformControlFlowKHR})


def find_stage_error(entry: Instruction) -> TranslationError | None:
    if (model := entry.operands[0]) in STAGE_NAMES:
        return None
    message = f"The execution model {model} is not supported in WGSL; {get_advice(model)}"
    return TranslationError(UNSUPPORTED_MODE, message, entry)


def check_execution_modes(
    database: QueryDatabase, entry: Instruction, inputs: Collection[str | None], outputs: Collection[str | None]
) -> Iterator[UnresolvedDiagnostic]:
    """`inputs` and `outputs` are the built-ins that `entry` uses."""
    for inst in get_execution_modes(database, entry):
        mode = inst.operands[1]
        if mode == Mode.EarlyFragmentTests:
            flag = "--ignore-early-fragment-tests"
            changes_tests = BuiltIn.FragDepth in outputs or BuiltIn.SampleMask in outputs
            if not database.options.ignore_early_fragment_tests and (changes_tests or _has_effects(database, entry)):
                message = f"{mode} is not supported in WGSL, and changes what this shader does; {flag} drops it"
                yield ErrorReason(UNSUPPORTED_MODE, message, inst, flag).to_diagnostic()
        elif mode in _RECONVERGENCE_MODES:
            convergent = database.find_by_opcode(*SUBGROUP_OPS, *DERIVATIVE_OPS, *IMPLICIT_LOD_OPS)
            if entry in database.get_entry_points(one.function for one in convergent):
                message = f"WGSL does not guarantee the reconvergence that {mode} requires"
                advice = "remove the mode if no subgroup operation or derivative relies on it"
                yield ErrorReason(UNSUPPORTED_MODE, f"{message}; {advice}", inst).to_diagnostic()
        elif "Interlock" in mode:
            yield INTERLOCKS.make_error(inst).reason._replace(code=UNSUPPORTED_MODE).to_diagnostic()
        elif mode not in _IGNORED_MODES | FLOAT_MODES and (mode != Mode.OriginLowerLeft or BuiltIn.FragCoord in inputs):
            message = f"The execution mode {mode} is not supported in WGSL; {get_advice(mode)}"
            yield ErrorReason(UNSUPPORTED_MODE, message, inst).to_diagnostic()


def _has_effects(database: QueryDatabase, entry: Instruction) -> bool:
    """Return whether `entry` discards, or writes to memory."""
    instructions = database.find_by_opcode(*KILL_OPS, Op.DemoteToHelperInvocation, Op.ImageWrite)
    functions = {inst.function for inst in instructions}
    for buffer in database.find_variables(StorageClass.Uniform, StorageClass.StorageBuffer):
        if not WRITING_OPS.isdisjoint(collect_user_opcodes(database, buffer)):
            functions |= database.get_referrers(buffer)
    return entry in database.get_entry_points(functions)
