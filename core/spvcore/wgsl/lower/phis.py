"""Each phi is a variable, assigned on every edge into its block."""

from collections import defaultdict
from collections.abc import Iterable

from ...grammar import Op
from ...model import Block, Instruction, Symbol
from ..analysis.pointers import is_pointer_phi
from ..ast.expressions import Expression
from ..ast.statements import Assignment, ParallelAssignment
from ..errors import RECOVERABLE_ERRORS
from ..memory.emitter import Emitter
from ..memory.pointers import get_phi_index_moves
from ..query import QueryDatabase

type IncomingValues = dict[Block | None, Symbol]
"""The value of a phi for each predecessor."""


def collect_phis(
    database: QueryDatabase, body: Iterable[Instruction]
) -> dict[Block | None, dict[Instruction, IncomingValues]]:
    """Return the well-formed phis of each block that has any."""
    phis: dict[Block | None, dict[Instruction, IncomingValues]] = defaultdict(dict)
    for inst in body:
        if inst.op == Op.Phi and not inst.template.is_malformed:
            pairs = zip(inst.operands[::2], inst.operands[1::2], strict=True)
            phis[inst.block][inst] = {database.find_block(label): value for value, label in pairs}
    return dict(phis)


def get_phi_variable(emitter: Emitter, result: Symbol) -> Expression:
    variable = emitter.find_bound_value(result)
    if variable is None:
        variable = emitter.create_variable(result, emitter.translate_type(result.type))
        emitter.bind_id(result, variable)
    return variable


def emit_phi_assignments(emitter: Emitter, phis: dict[Instruction, IncomingValues], predecessor: Block) -> None:
    """Give each of `phis` its value for the edge from `predecessor`."""
    assignments = []
    for phi, incoming in phis.items():
        assert phi.result
        emitter.begin_instruction(phi)
        try:
            value = incoming[predecessor]
            if is_pointer_phi(phi):
                moves = get_phi_index_moves(emitter, phi.result, value)
            else:
                moves = [(get_phi_variable(emitter, phi.result), emitter.get_operand(value))]
            assignments += [Assignment(emitter.sources, target, source) for target, source in moves if target != source]
        except RECOVERABLE_ERRORS as failure:
            emitter.report_untranslated(failure)
    if assignments:
        emitter.emit_statement(ParallelAssignment((), assignments))
