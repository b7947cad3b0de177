"""Tracks which operand the grammar expects next in an instruction, for both the parser and the decoder."""

from collections.abc import Iterable, Sequence
from functools import cache

from ..grammar import CORE, Enumerant, InstructionSet, InstructionSpec, Op, OperandSpec
from .numbers import FLOAT32, UINT32, NumberType
from .templates import OperandContext

_ID_KIND = CORE.get_kind("IdRef")
_INTEGER = CORE.get_kind("LiteralInteger")
_TYPED_NUMBER = CORE.get_kind("LiteralContextDependentNumber")

EXTENDED_OPS = frozenset({Op.ExtInst, Op.ExtInstWithForwardRefsKHR})

SPEC_CONSTANT_OPERATIONS = {
    name: CORE.by_name[f"Op{name}"]
    for name in """
        SConvert UConvert FConvert ConvertFToS ConvertSToF ConvertFToU ConvertUToF ConvertPtrToU ConvertUToPtr
        GenericCastToPtr PtrCastToGeneric Bitcast QuantizeToF16 SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem SMod
        ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd FNegate FAdd FSub FMul
        FDiv FRem FMod VectorShuffle CompositeExtract CompositeInsert LogicalOr LogicalAnd LogicalNot LogicalEqual
        LogicalNotEqual Select IEqual INotEqual ULessThan SLessThan UGreaterThan SGreaterThan ULessThanEqual
        SLessThanEqual UGreaterThanEqual SGreaterThanEqual AccessChain InBoundsAccessChain PtrAccessChain
        InBoundsPtrAccessChain UntypedAccessChainKHR UntypedInBoundsAccessChainKHR UntypedPtrAccessChainKHR
        UntypedInBoundsPtrAccessChainKHR CooperativeMatrixLengthKHR CooperativeMatrixLengthNV
    """.split()  # noqa: SIM905
}
"""The opcodes that OpSpecConstantOp supports, by their names without the `Op` prefix."""

_OPERAND_PAIRS = {
    "PairLiteralIntegerIdRef": (OperandSpec(_TYPED_NUMBER, "Literal", "?"), OperandSpec(_ID_KIND, "Target")),
    "PairIdRefLiteralInteger": (OperandSpec(_ID_KIND, "Target", "?"), OperandSpec(_INTEGER, "Member")),
    "PairIdRefIdRef": (OperandSpec(_ID_KIND, "Variable", "?"), OperandSpec(_ID_KIND, "Parent", "?")),
}
_ANY_IDS = OperandSpec(_ID_KIND, "Operand", "*")


@cache
def _get_initial_stack(instruction: InstructionSpec) -> list[tuple[OperandSpec, str | None]]:
    # The last operand of OpExtInst is a placeholder for the operands of the extended instruction.
    operands = instruction.operands[:-1] if instruction.name in EXTENDED_OPS else instruction.operands
    return [(spec, None) for spec in reversed(operands)]


class ExpectedOperands:
    """A stack of the operands that may still follow. It is false when empty."""

    def __init__(self, instruction: InstructionSpec) -> None:
        self._stack = _get_initial_stack(instruction).copy()

    def __bool__(self) -> bool:
        return bool(self._stack)

    def pop_operand(self) -> tuple[OperandSpec, str | None]:
        """Return the next operand, and the name of the enumerant that it is a parameter of, if any."""
        spec, parent_enumerant = self._stack.pop()
        if spec.quantifier == "*":
            self._stack.append((spec, parent_enumerant))
        if spec.kind.name in _OPERAND_PAIRS:
            spec, second = _OPERAND_PAIRS[spec.kind.name]
            self._stack.append((second, parent_enumerant))
        return spec, parent_enumerant

    def expect_parameters(self, enumerants: Iterable[Enumerant]) -> None:
        for enumerant in sorted(enumerants, key=lambda enumerant: -enumerant.value):
            self._push_operands(enumerant.operands, enumerant.name)

    def expect_extended_operands(self, instruction: InstructionSpec | None, extended_set: InstructionSet) -> None:
        # A non-semantic set can gain operands without a new grammar.
        if extended_set.is_non_semantic:
            self._push_operands([_ANY_IDS])
        if instruction:
            self._push_operands(instruction.operands)

    def expect_spec_constant_operands(self, instruction: InstructionSpec) -> None:
        self._push_operands(instruction.operands[2:])

    def _push_operands(self, specs: Sequence[OperandSpec], parent_enumerant: str | None = None) -> None:
        self._stack += [(spec, parent_enumerant) for spec in reversed(specs)]


def get_number_type(spec: OperandSpec, context: OperandContext) -> NumberType | None:
    """Return the type of the numeric operand `spec`, or None if it needs a type that `context` does not supply."""
    if spec.kind.name == _TYPED_NUMBER.name:
        return context if isinstance(context, NumberType) else None
    return FLOAT32 if spec.kind.name == "LiteralFloat" else UINT32
