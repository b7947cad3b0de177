"""A graph is OpGraphARM, its inputs, its operations, its outputs and OpGraphEndARM, in that order."""

from ....grammar import Op
from ....model.sections import MODULE_LEVEL_SECTION, LayoutState
from ....support.diagnostics import Code
from ....syntax.templates import UNKNOWN_OP
from ...checks.neighbors import iter_following
from ...registry import rule
from ...views import InstructionView, RuleContext

GRAPH_STRUCTURE = Code(
    "graph-structure",
    "A graph has no OpGraphEndARM, or its instructions are out of order. SPV_ARM_graph requires OpGraphARM, the "
    "inputs, the operations, the outputs and OpGraphEndARM, in that order.",
)

_OPERATION_OPS = frozenset({Op.ExtInst, Op.CompositeExtract})
_GRAPH_ONLY_OPS = frozenset({Op.GraphInputARM, Op.GraphSetOutputARM, Op.GraphEndARM})


@rule(Op.GraphARM)
def check_graph_order(graph: InstructionView, context: RuleContext) -> None:
    """Report the first instruction of `graph` that is out of order, or a missing OpGraphEndARM."""
    last = graph
    for inst in iter_following(graph):
        if inst.layout_state is not LayoutState.GRAPH:
            break
        if inst.op == UNKNOWN_OP:
            return
        if inst.op in MODULE_LEVEL_SECTION:
            continue  # The layout rules report it.
        if message := _find_order_error(last, inst):
            related = [(graph, "the graph begins here"), (last, "it follows this")]
            context.report(inst, GRAPH_STRUCTURE, message, related=related)
            return
        if inst.op == Op.GraphEndARM:
            return
        last = inst
    message = f"The graph {graph.result} has no OpGraphEndARM"
    context.report(graph, GRAPH_STRUCTURE, message, related=[(last, "it belongs after this")])


def _find_order_error(last: InstructionView, inst: InstructionView) -> str | None:
    """Return an error message if `inst` cannot follow `last` in a graph."""
    if inst.op == Op.GraphARM:
        return "A graph cannot begin inside another: an OpGraphEndARM is missing"
    if inst.op == Op.GraphInputARM and last.op not in (Op.GraphARM, Op.GraphInputARM):
        return f"OpGraphInputARM must be at the start of its graph, but it follows {last.name}"
    if inst.op == Op.GraphEndARM and last.op != Op.GraphSetOutputARM:
        return "A graph must end with at least one OpGraphSetOutputARM"
    if inst.op in _OPERATION_OPS and last.op == Op.GraphSetOutputARM:
        return f"OpGraphSetOutputARM must be at the end of its graph, but {inst.name} follows it"
    if inst.op not in _OPERATION_OPS | _GRAPH_ONLY_OPS:
        return f"{inst.op} cannot be in a graph, whose operations are OpExtInst and OpCompositeExtract"
    return None


@rule(_GRAPH_ONLY_OPS)
def check_enclosing_graph(inst: InstructionView, _: RuleContext) -> None:
    if inst.layout_state is LayoutState.GRAPH:
        return
    # The layout rules report an input or output at module level.
    if inst.layout_state is not LayoutState.MODULE_LEVEL or inst.op == Op.GraphEndARM:
        inst.fail(GRAPH_STRUCTURE, f"{inst.op} belongs in a graph, after its OpGraphARM")
