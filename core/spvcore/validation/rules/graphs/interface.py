"""Graph types, constants and entry points, and the input and output instructions of a graph."""

from collections.abc import Iterable
from itertools import takewhile

from ....grammar import Op
from ....model import Type
from ....support.diagnostics import Code
from ...checks.neighbors import iter_following, iter_preceding
from ...checks.operands import expect_count, match_result_of, match_storage_class
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import INT32, TypeConstraint, match_type_opcode, register_signature
from ...formatting import format_type
from ...registry import module_rule, rule
from ...specification import report_as_warnings
from ...views import InstructionView, OperandView, RuleContext

GRAPH_DUPLICATE = Code(
    "graph-duplicate",
    "A graph's input or output index, a GraphConstantID or a graph entry point name is repeated. The API identifies "
    "each by that value, so it must be unique.",
)
NO_GRAPH_ENTRY_POINT = Code(
    "no-graph-entry-point",
    "The module declares the capability GraphARM but has no OpGraphEntryPointARM, so no graph can be executed.",
)

_GRAPH = match_type_opcode(Op.TypeGraphARM)
_TENSORS = TypeConstraint(
    "a tensor type, or an array of one", lambda type: (type.element if type.is_array else type).op == Op.TypeTensorARM
)
_CONSTANT_INDEX_VUIDS = {
    Op.GraphInputARM: "StandaloneSpirv-OpGraphInputARM-09931",
    Op.GraphSetOutputARM: "StandaloneSpirv-OpGraphSetOutputARM-09932",
}

register_signature([Op.GraphARM], _GRAPH)
register_signature([Op.GraphConstantARM], match_type_opcode(Op.TypeTensorARM))


@rule(Op.TypeGraphARM)
def check_graph_type(inst: InstructionView, context: RuleContext) -> None:
    """Each input and output must be a tensor type or an array of one, and there must be at least one output."""
    input_count, *types = inst.operands
    for type in types:
        with context.isolate_failure():
            type.require_condition(type.is_type, "be a type", OPERAND_KIND)
            type.expect(_TENSORS)
    requirement = f"be less than {len(types)}, the number of input and output types"
    input_count.require_condition(input_count.value < len(types), requirement, OPERAND_VALUE)


@rule(Op.GraphEntryPointARM)
def check_graph_entry_point_interface(inst: InstructionView, context: RuleContext) -> None:
    """The interface must list a UniformConstant variable of the matching type for each input and output."""
    graph, _, *interface = inst.operands
    match_result_of(Op.GraphARM)(graph)
    types = graph.expect(_GRAPH).operands[1:]
    expect_count(inst, interface, len(types), "variable", f"one for each input and output of {graph}")
    for variable, type in zip(interface, types, strict=True):
        with context.isolate_failure():
            match_result_of(Op.Variable)(variable)
            match_storage_class("UniformConstant")(variable)
            if isinstance(type, Type):
                variable.require_condition(
                    variable.type.pointee == type, f"point to {format_type(type)} to match the graph type {graph.type}"
                )


def _get_index_operands(inst: InstructionView) -> list[OperandView]:
    """Return the InputIndex or OutputIndex of `inst`, followed by its ElementIndex operands."""
    return inst.operands[1:] if inst.op == Op.GraphSetOutputARM else inst.operands


@rule(_CONSTANT_INDEX_VUIDS)
def check_graph_input_or_output(inst: InstructionView, context: RuleContext) -> None:
    """The indexes must select an input or output of the graph type, and the value must have the selected type."""
    index_operand, *element_indexes = _get_index_operands(inst)
    for operand in (index_operand, *element_indexes[:1]):
        operand.expect(INT32)
        if context.env.is_vulkan and not operand.is_constant:
            actual = f"{operand} is the result of {operand.op}"
            vuid = _CONSTANT_INDEX_VUIDS[inst.op]
            operand.require_condition(False, "be a constant", OPERAND_KIND, actual=actual, vuid=vuid)
    graph_type = inst.function.type
    if graph_type.op != Op.TypeGraphARM or (index := index_operand.constant) is None:
        return
    input_count, *all_types = graph_type.operands
    is_input = inst.op == Op.GraphInputARM
    types = all_types[:input_count] if is_input else all_types[input_count:]
    noun = "input" if is_input else "output"
    requirement = f"be less than {len(types)}, the number of {noun}s of {graph_type}"
    index_operand.require_condition(0 <= index < len(types), requirement, OPERAND_VALUE)
    type = types[index]
    if not isinstance(type, Type):
        return
    description = f"{noun} {index}"
    if element_indexes:
        _check_element_index(element_indexes[0], type, description)
        type = type.element
        description = f"an element of {description}"
    value = inst.result_type if is_input else inst.operands[0]
    value.expect_type(type, f"the type of {description}")


def _check_element_index(operand: OperandView, type: Type, description: str) -> None:
    actual = f"{description} is {format_type(type)}"
    operand.require_condition(type.is_array, "be omitted for a non-array type", OPERAND_VALUE, actual=actual)
    if type.count and operand.constant is not None:
        operand.require_condition(0 <= operand.constant < type.count, f"be less than {type.count}", OPERAND_VALUE)


@rule(Op.GraphARM)
def check_graph_inputs_are_unique(graph: InstructionView, context: RuleContext) -> None:
    inputs = takewhile(lambda inst: inst.op == Op.GraphInputARM, iter_following(graph))
    _check_unique_indexes(list(inputs), context)


@rule(Op.GraphEndARM)
def check_graph_outputs_are_unique(end: InstructionView, context: RuleContext) -> None:
    outputs = takewhile(lambda inst: inst.op == Op.GraphSetOutputARM, iter_preceding(end))
    _check_unique_indexes(reversed(list(outputs)), context)


def _check_unique_indexes(instructions: Iterable[InstructionView], context: RuleContext) -> None:
    """Two of `instructions` may have the same index only if they have different ElementIndex operands."""
    uses_by_index: dict[int, dict[int | None, OperandView]] = {}
    for inst in instructions:
        index_operand, *element_indexes = _get_index_operands(inst)
        element = element_indexes[0].constant if element_indexes else None
        index = index_operand.constant
        if index is None or (element_indexes and element is None):
            continue
        use_by_element = uses_by_index.setdefault(index, {})  # The key None is the whole input or output.
        earlier = use_by_element.get(element) or use_by_element.get(None)
        # spirv-val accepts a whole array after its elements, though not before them.
        is_error = earlier is not None
        if earlier is None and element is None:
            earlier = next(iter(use_by_element.values()), None)
        if earlier:
            message = f"{index_operand.title} repeats the index {index} without a distinct ElementIndex"
            with report_as_warnings(context, "SPV_ARM_graph, Validation Rules", unless=is_error):
                context.report(index_operand, GRAPH_DUPLICATE, message, related=[(earlier, "first used here")])
        use_by_element.setdefault(element, index_operand)


def _check_unique_literals(literals: Iterable[OperandView], context: RuleContext) -> None:
    first_by_value: dict[object, OperandView] = {}
    for literal in literals:
        if first_by_value.setdefault(literal.value, literal) is not literal:
            message = f"{literal.title} must be unique, but {literal} is already used"
            context.report(
                literal, GRAPH_DUPLICATE, message, related=[(first_by_value[literal.value], "first used here")]
            )


@module_rule
def check_graph_identifiers(context: RuleContext) -> None:
    """Each GraphConstantID and each graph entry point name must be unique in the module."""
    for op, index in ((Op.GraphConstantARM, 0), (Op.GraphEntryPointARM, 1)):
        _check_unique_literals(
            (inst.operands[index] for inst in context.find_by_opcode(op) if not inst.is_malformed), context
        )


@rule(Op.Capability)
def check_graph_entry_point_exists(inst: InstructionView, context: RuleContext) -> None:
    if inst.operands[0].value == "GraphARM" and not context.count_by_opcode(Op.GraphEntryPointARM):
        context.report(
            inst.operands[0], NO_GRAPH_ENTRY_POINT, "The capability GraphARM requires an OpGraphEntryPointARM"
        )
