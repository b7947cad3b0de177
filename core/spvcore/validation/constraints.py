"""Composable constraints on operand types, so that most rules can be rows of a table.

An *operand check* takes an operand, and reports and aborts the rule if it is invalid. A *type constraint* is an operand
check that tests only the operand's own type. A *signature* is the checks for a Result Type and for each argument.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Literal

from ..grammar import Op
from ..model import Type
from ..support.messages import format_list
from .codes import OPERAND_KIND
from .formatting import format_type
from .registry import rule
from .views import InstructionView, OperandView, RuleContext

OperandCheck = Callable[[OperandView], object]
"""Reports and aborts the rule if the operand is invalid. Its return value is ignored."""


class TypeConstraint:
    """A set of types. `description` is a noun phrase that follows "must be", such as "an integer scalar"."""

    def __init__(self, description: str, matches: Callable[[Type], object]) -> None:
        self.description = description
        self.matches = matches

    def __call__(self, operand: OperandView) -> Type:
        return operand.expect(self)

    def __or__(self, other: TypeConstraint) -> TypeConstraint:
        return TypeConstraint(
            f"{self.description}, or {other.description}", lambda type: self.matches(type) or other.matches(type)
        )


ComponentCounts = int | Collection[int] | Literal["vector", "any"]


def _match_numbers(
    op: str, noun: str, width: int | Collection[int] | None, count: ComponentCounts, signed: bool | None
) -> TypeConstraint:
    widths = (width,) if isinstance(width, int) else width
    counts = (count,) if isinstance(count, int) else count

    def matches(type: Type) -> bool:
        scalar = type.element if type.is_vector else type
        if scalar.op != op or (widths and scalar.width not in widths) or signed not in (None, scalar.signed):
            return False
        if isinstance(counts, str):
            return counts == "any" or type.is_vector
        if not type.is_vector:
            return type.count in counts
        # A component count that is a specialization constant (None) can become any vector size.
        return max(counts) > 1 and (type.count is None or type.count in counts)

    return TypeConstraint(_describe_numbers(noun, widths, counts, signed), matches)


def _describe_numbers(
    noun: str, widths: Collection[int] | None, counts: Collection[int] | str, signed: bool | None
) -> str:
    words = [format_list(f"{width}-bit" for width in widths)] if widths else []
    if signed is not None:
        words.append("signed" if signed else "unsigned")
    words.append(noun)
    if isinstance(counts, str):
        words.append("scalar or vector" if counts == "any" else "vector")
    else:
        words.append("scalar" if tuple(counts) == (1,) else f"vector of {format_list(counts)} components")
    article = "an" if words[0].startswith(("integer", "unsigned", "8")) else "a"
    return " ".join([article, *words])


def match_ints(
    width: int | Collection[int] | None = None, count: ComponentCounts = "any", *, signed: bool | None = None
) -> TypeConstraint:
    """Match integer scalars and vectors. A `count` of 1 is a scalar; a `width` or `signed` of None matches any."""
    return _match_numbers(Op.TypeInt, "integer", width, count, signed)


def match_floats(width: int | Collection[int] | None = None, count: ComponentCounts = "any") -> TypeConstraint:
    return _match_numbers(Op.TypeFloat, "floating-point", width, count, None)


def match_bools(count: ComponentCounts = "any") -> TypeConstraint:
    return _match_numbers(Op.TypeBool, "Boolean", None, count, None)


def match_type_opcode(*ops: str) -> TypeConstraint:
    return TypeConstraint(f"an {format_list(ops)}", lambda type: type.op in ops)


def match_pointer_to(pointee: TypeConstraint) -> TypeConstraint:
    return TypeConstraint(
        f"a pointer to {pointee.description}", lambda type: type.is_pointer and pointee.matches(type.pointee)
    )


# A plural name matches scalars and vectors, and a singular name only scalars.
INTS = match_ints()
UINTS = match_ints(signed=False)
FLOATS = match_floats()
BOOLS = match_bools()
INT = match_ints(count=1)
UINT = match_ints(count=1, signed=False)
FLOAT = match_floats(count=1)
BOOL = match_bools(count=1)
INT32 = match_ints(32, 1)
UINT32 = match_ints(32, 1, signed=False)
FLOAT32 = match_floats(32, 1)
VOID = TypeConstraint("void", lambda type: type.is_void)
POINTER = TypeConstraint("a pointer", lambda type: type.is_pointer)
VECTOR = TypeConstraint("a vector", lambda type: type.is_vector)
MATRIX = TypeConstraint("a matrix", lambda type: type.is_matrix)

RESULT = -1
"""The argument index that denotes the Result Type."""


def _get_reference_type(operand: OperandView, index: int) -> tuple[Type, str]:
    """Return the type and the title of argument `index` in the instruction of `operand`."""
    if index == RESULT:
        return operand.inst.result_type.subject_type, "the Result Type"
    argument = operand.inst.arguments[index]
    return argument.subject_type, argument.spec.title


def match_type(index: int = RESULT) -> OperandCheck:
    """Require the type of argument `index`."""

    def check_operand(operand: OperandView) -> None:
        type, title = _get_reference_type(operand, index)
        operand.expect_type(type, title if index == RESULT else f"the type of {title}")

    return check_operand


def match_component(index: int = RESULT) -> OperandCheck:
    """Require the component type of argument `index`."""

    def check_operand(operand: OperandView) -> None:
        type, title = _get_reference_type(operand, index)
        operand.expect_type(type.scalar, f"the component type of {title}")

    return check_operand


def _match_property(description: str, get_property: Callable[[Type], object]) -> Callable[[int], OperandCheck]:
    def make_check(index: int) -> OperandCheck:
        def check_operand(operand: OperandView) -> None:
            type, title = _get_reference_type(operand, index)
            expected, actual = get_property(type), get_property(operand.subject_type)
            if None not in (expected, actual) and expected != actual:
                operand.require_condition(False, f"have the same {description} as {title}, {format_type(type)}")

        return check_operand

    return make_check


match_count = _match_property("number of components", lambda type: type.count)
match_width = _match_property("component width", lambda type: type.scalar.width)
match_component_type = _match_property("component type", lambda type: type.scalar)
SAME_TYPE = match_type()


def check_constant(operand: OperandView) -> None:
    if not operand.is_constant:
        operand.require_condition(False, "be a constant", OPERAND_KIND, actual=operand.describe_definition())


OperandChecks = OperandCheck | tuple[OperandCheck, ...]


def apply_checks(checks: OperandChecks, operand: OperandView) -> None:
    for check_operand in checks if isinstance(checks, tuple) else (checks,):
        check_operand(operand)


def check_signature(inst: InstructionView, result: OperandChecks | None, *arguments: OperandChecks) -> None:
    """Report each invalid argument. An invalid Result Type aborts first, as the arguments are compared with it."""
    if result is not None:
        apply_checks(result, inst.result_type)
    for checks, argument in zip(arguments, inst.arguments, strict=False):
        with inst.context.isolate_failure():
            apply_checks(checks, argument)


def register_signature(
    ops: str | Iterable[str], result: OperandChecks | None, *arguments: OperandChecks, extended: str | None = None
) -> None:
    """Register a rule for `ops` that applies `result` to the Result Type, and `arguments` to the arguments in order.

    A string `ops` is split at whitespace. Absent optional arguments are not checked.
    """

    @rule(ops.split() if isinstance(ops, str) else ops, extended=extended)
    def check_row(inst: InstructionView, _: RuleContext) -> None:
        check_signature(inst, result, *arguments)
