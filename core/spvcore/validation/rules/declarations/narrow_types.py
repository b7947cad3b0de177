"""Rules against arithmetic on storage-only types and on non-IEEE floats.

A *storage-only* type is an 8-bit or 16-bit type whose arithmetic capability a shader does not declare.
"""

from ....grammar import Op
from ....model import CONSTANT_OPS, IdCategory, Type
from ....support.diagnostics import Code, FixHint
from ...base_context import RuleAborted
from ...checks.narrow_types import ENCODED_FLOAT, find_narrow_numbers
from ...checks.operations import FLOAT_COMPARISONS, FLOAT_TESTS
from ...checks.requirements import MISSING_CAPABILITY
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

STORAGE_ONLY_TYPE = Code(
    "storage-only-type",
    "An 8-bit or 16-bit value is used in a computation without Int8, Int16 or Float16. The storage capabilities allow "
    "only loads, stores, copies and width conversions.",
)

_STORAGE_ONLY_OPS = frozenset(
    {Op.Store, Op.CopyObject, Op.FConvert, Op.UConvert, Op.SConvert, Op.Decorate, Op.DecorateId}
)
_CONSTRUCTING_OPS = CONSTANT_OPS | {
    *(Op.Undef, Op.PoisonKHR, Op.ConvertFToU, Op.ConvertFToS, Op.ConvertSToF, Op.ConvertUToF, Op.Bitcast),
    *(Op.CompositeConstruct, Op.CompositeConstructReplicateEXT, Op.CompositeExtract, Op.CompositeInsert),
}


@rule()
def check_storage_only_operands(inst: InstructionView, context: RuleContext) -> None:
    """A value of a storage-only type can only be loaded, stored, copied and converted in width."""
    if inst.op in _STORAGE_ONLY_OPS:
        return
    for operand in inst.ids:
        if operand.category in (IdCategory.NARROW_VALUE, IdCategory.FUNCTION):
            _require_arithmetic_capability(operand, operand.type)
        elif (
            operand.category is IdCategory.NARROW_TYPE
            and inst.op in _CONSTRUCTING_OPS
            and operand.kind == "IdResultType"
        ):
            _require_arithmetic_capability(operand, operand.declared_type)


def _require_arithmetic_capability(site: OperandView, type: Type) -> None:
    context = site.context
    for capability in sorted(capability for _, capability in find_narrow_numbers(type)):
        if context.has_capability("Shader") and not context.has_capability(capability):
            message = (
                f"{site.inst.name} on {type} requires the capability {capability}; "
                "without it such values can only be loaded, stored, copied and converted in width"
            )
            # The shared cause merges this with a missing-capability error at the type's declaration.
            fix_hint = FixHint("capability", capability)
            cause = (MISSING_CAPABILITY, (capability,))
            context.report(site, STORAGE_ONLY_TYPE, message, fix_hint=fix_hint, cause=cause)
            raise RuleAborted


def _split_opcodes(*groups: str) -> list[str]:
    return [f"Op{name}" for group in groups for name in group.split()]


_IEEE_RESULT = _split_opcodes(
    "FNegate FAdd FSub FMul FDiv FRem FMod FmaKHR VectorTimesScalar MatrixTimesScalar",
    "VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct",
    "DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse",
    "AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT AtomicLoad AtomicExchange",
) + [
    f"OpGroupNonUniform{name}"
    for names in (
        "RotateKHR Broadcast BroadcastFirst Shuffle ShuffleXor ShuffleUp ShuffleDown",
        "QuadBroadcast QuadSwap FAdd FMul FMin",
    )
    for name in names.split()
]
_IEEE_OPERAND = dict.fromkeys(f"{FLOAT_COMPARISONS} {FLOAT_TESTS}".split(), 0) | {
    Op.AtomicStore: 3,
    Op.GroupNonUniformAllEqual: 1,
}


@rule(_IEEE_RESULT, _IEEE_OPERAND, Op.Dot)
def check_ieee_arithmetic(inst: InstructionView, context: RuleContext) -> None:
    subject = inst.operands[_IEEE_OPERAND[inst.op]] if inst.op in _IEEE_OPERAND else inst.result_type
    scalar = subject.subject_type.scalar
    if scalar.encoding and not (inst.op == Op.Dot and scalar.width == 16):
        message = f"{inst.name} does not support the {scalar.encoding} type {scalar}; convert it with OpFConvert first"
        context.report(subject, ENCODED_FLOAT, message, related=[(scalar, f"{scalar} is declared here")])
