"""Finds the uses of a value that may have no WGSL of its own, so that a preview can highlight theirs."""

from ..grammar import Op
from ..model import CONSTANT_OPS
from ..support.diagnostics import Position
from .common.ranges import get_start_line
from .document import Document

_INLINED_OPS = CONSTANT_OPS | {Op.Undef, Op.Variable, Op.FunctionParameter}


def find_use_lines(document: Document, line: int) -> list[int]:
    """Return the lines of the instructions that use the constant, variable or parameter that `line` defines.

    The uses of a composite constant count for its constituents, and a function's header is a use of its parameters.
    """
    module = document.module
    if not 0 <= line < document.line_count:
        return []
    location = module.source.find_instruction_at(Position(line, len(module.source.buffer.lines[line])))
    if location is None or (definition := location[0]).op not in _INLINED_OPS:
        return []
    if line != get_start_line(module, definition):
        return []
    users, worklist = {definition}, [definition]
    while worklist:
        if result := worklist.pop().result:
            worklist += (inst for inst in result.occurrences - users if inst.op in CONSTANT_OPS)
            users |= result.occurrences
    if definition.op == Op.FunctionParameter and definition.function:
        users.add(definition.function.header)
    return sorted({get_start_line(module, inst) for inst in users - {definition}})
