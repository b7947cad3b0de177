"""Turns an OpSwitch on an 8-, 16- or 64-bit selector into one on a 32-bit selector."""

from collections.abc import Mapping
from itertools import count

from ...grammar import Op
from ..analysis.structure import SwitchNode, get_terminator
from ..ast.constructors import extract_parts, make_binary, make_call, make_i32, make_u32, with_type
from ..ast.expressions import Expression
from ..ast.statements import If
from ..ast.types import BOOL, I32, SCALARS, U32, Scalar, make_vector_type
from ..memory.emitter import Emitter
from ..operators.integers import build_operator, make_integer_constant

_U64 = make_vector_type(Scalar.U64, 1)


def legalize_switch(emitter: Emitter, node: SwitchNode, selector: Expression) -> tuple[SwitchNode, Expression]:
    """Return `node` with 32-bit literals, and the selector that goes with those."""
    width = get_terminator(node.block).ids[0].type.width
    literals = [literal for chain in node.chains for case in chain for literal in case.literals]
    if width in (8, 16) and selector.type.is_integer:
        scalar = SCALARS[selector.type.scalar.kind, width]
        return _replace_literals(node, {literal: scalar.wrap_integer(literal) for literal in literals}), selector
    if width != 64 or selector.type.length != 2:
        return node, selector
    if all(0 <= literal <= Scalar.U32.maximum for literal in literals):
        low, high = extract_parts(selector)
        used = set(literals)
        unused = make_u32(next(value for value in count() if value not in used))
        return node, make_call("select", U32, unused, low, make_binary("==", BOOL, high, make_u32(0)))
    case_index = emitter.create_variable("case_index", I32)
    emitter.emit_assignment(case_index, make_i32(-1))
    for index, literal in enumerate(literals):
        operands = [with_type(selector, _U64), make_integer_constant(literal, _U64)]
        with emitter.enter_block() as then:
            emitter.emit_assignment(case_index, make_i32(index))
        emitter.emit_statement(If(emitter.sources, build_operator(emitter.database, Op.IEqual, BOOL, operands), then))
    return _replace_literals(node, {literal: index for index, literal in enumerate(literals)}), case_index


def _replace_literals(node: SwitchNode, replacements: Mapping[int, int]) -> SwitchNode:
    return node._replace(
        chains=[
            [case._replace(literals=[replacements[literal] for literal in case.literals]) for case in chain]
            for chain in node.chains
        ]
    )
