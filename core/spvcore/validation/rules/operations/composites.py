"""Rules for constructing, indexing and shuffling composites."""

from collections.abc import Sequence

from ....grammar import Op
from ....model import Type
from ....model.pointers import get_constituent_type
from ....support.diagnostics import Code
from ...checks.composites import (
    COMPOSITE,
    CONSTITUENT_COUNT,
    check_replicated_constituent,
    expect_constituent_count,
    expect_constituents,
    get_constituent_noun,
)
from ...checks.operations import operation_rule, register_operation
from ...constraints import (
    INT,
    RESULT,
    SAME_TYPE,
    VECTOR,
    TypeConstraint,
    check_signature,
    match_component,
    match_component_type,
)
from ...formatting import format_type
from ...views import InstructionView, OperandView, RuleContext

COMPOSITE_INDEX = Code(
    "composite-index",
    "A literal index is out of range, or indexes a type that is not a composite. Literal indexes are resolved "
    "statically, so each must select an existing constituent.",
)

_MAX_INDEX_COUNT = 255
_UNDEFINED_COMPONENT = 0xFFFFFFFF
_SCALAR = TypeConstraint("a scalar", lambda type: type.is_scalar)


@operation_rule(Op.CompositeConstruct)
def check_composite_construct(inst: InstructionView, context: RuleContext) -> None:
    type, constituents = inst.result_type.expect(COMPOSITE), inst.arguments
    if type.is_array and type.count is None:
        return
    if not type.is_vector:
        expect_constituents(inst, constituents)
        return
    counts = []
    for constituent in constituents:
        with context.isolate_failure():
            component = constituent.type.element if constituent.type.op == Op.TypeVector else constituent.type
            constituent.require_condition(
                component == type.element,
                f"be {format_type(type.element)} or an OpTypeVector of it to construct {type}",
            )
            counts.append(constituent.type.count if constituent.type.is_vector else 1)
    if len(counts) == len(constituents) and None not in counts:
        expect_constituent_count(inst, sum(filter(None, counts)), type.count)
        if len(constituents) < 2 and type.op == Op.TypeVector and not context.has_capability("LongVectorEXT"):
            inst.fail(
                CONSTITUENT_COUNT, f"{inst.name} must construct a vector from two or more constituents, but has one"
            )


operation_rule(Op.CompositeConstructReplicateEXT)(check_replicated_constituent)


_UNBOUNDED_ARRAY_OPS = (Op.TypeRuntimeArray, Op.TypeNodePayloadArrayAMDX)


def _check_indexes(composite: OperandView, indexes: Sequence[OperandView]) -> Type:
    """Check the literal `indexes` into `composite`, and return the type that they select."""
    inst, type = composite.inst, composite.type
    if not 0 < len(indexes) <= _MAX_INDEX_COUNT:
        inst.fail(COMPOSITE_INDEX, f"{inst.name} takes 1 to {_MAX_INDEX_COUNT} indexes, but has {len(indexes)}")
    for index in indexes:
        if not (COMPOSITE.matches(type) or type.op in _UNBOUNDED_ARRAY_OPS):
            composite.require_condition(index is not indexes[0], "be a composite")
            index.require_condition(
                False,
                "select from a composite",
                COMPOSITE_INDEX,
                actual=f"the indexed type is {format_type(type)}",
            )
        if type.count is not None and type.op != Op.TypeVectorIdEXT and index.value >= type.count:
            requirement = f"be below {type.count}, the number of {get_constituent_noun(type)}s of {format_type(type)}"
            index.require_condition(False, requirement, COMPOSITE_INDEX, related=[(type, f"{type} is declared here")])
        type = get_constituent_type(type, index.value)
    return type


@operation_rule(Op.CompositeExtract)
def check_composite_extract(inst: InstructionView, context: RuleContext) -> None:
    composite, *indexes = inst.arguments
    inst.result_type.expect_type(_check_indexes(composite, indexes), f"the type that the indexes select in {composite}")


@operation_rule(Op.CompositeInsert)
def check_composite_insert(inst: InstructionView, context: RuleContext) -> None:
    value, composite, *indexes = inst.arguments
    SAME_TYPE(composite)
    value.expect_type(_check_indexes(composite, indexes), f"the type that the indexes select in {composite}")


register_operation(Op.VectorExtractDynamic, _SCALAR, (VECTOR, match_component_type(RESULT)), INT)
register_operation(Op.VectorInsertDynamic, VECTOR, SAME_TYPE, match_component(), INT)


@operation_rule(Op.VectorShuffle)
def check_vector_shuffle(inst: InstructionView, context: RuleContext) -> None:
    source = (VECTOR, match_component_type(RESULT))
    check_signature(inst, VECTOR, source, source)
    first, second, *components = inst.arguments
    with context.isolate_failure():
        expect_constituent_count(inst, len(components), inst.type.count)
    if first.type.op == second.type.op == Op.TypeVector and first.type.count and second.type.count:
        total = first.type.count + second.type.count
        for component in components:
            if total <= component.value != _UNDEFINED_COMPONENT:
                component.require_condition(
                    False, f"be below {total}, the total component count of the two vectors", COMPOSITE_INDEX
                )
