"""Ends atomic retry loops in helper invocations.

Helper invocations are those that are demoted, and those that cover no sample. Their atomics return indeterminate
values, so each retry loop in a fragment shader also ends on the variable `is_helper_invocation`.
"""

from ...grammar import Op
from ...grammar.names import ExecutionModel
from ...model import Function, Instruction
from ..analysis.discard import RETRYING_ATOMIC_OPS
from ..analysis.usage import find_pointer_targets
from ..ast.expressions import Identifier, Storage
from ..ast.types import BOOL
from ..errors import TranslationError
from ..operators.polyfills import get_polyfill_variable
from ..query import QueryDatabase, query
from .lvalues import ReferenceLValue
from .variables import declare_global_variable

_IS_SIGNED = {Op.AtomicSMin: True, Op.AtomicSMax: True, Op.AtomicUMin: False, Op.AtomicUMax: False}


@query
def find_retrying_entry_points(database: QueryDatabase) -> frozenset[Instruction]:
    """Return the fragment entry points that reach an atomic operation which becomes a retry loop."""
    functions = {inst.function for inst in database.find_by_opcode(*RETRYING_ATOMIC_OPS) if _may_retry(database, inst)}
    reaching = database.get_entry_points(functions) if functions else ()
    entries = database.find_by_opcode(Op.EntryPoint)
    return frozenset(entry for entry in entries if entry in reaching and entry.operands[0] == ExecutionModel.Fragment)


def _may_retry(database: QueryDatabase, atomic: Instruction) -> bool:
    """An integer minimum or maximum needs no loop if it has the signedness of the WGSL atomic."""
    pointer = atomic.operands[0]
    is_signed = database.get_type(pointer).pointee.signed
    if _IS_SIGNED.get(atomic.op) != is_signed:
        return True
    # A buffer that is accessed as words holds a signed pointee in an atomic<u32>.
    variables = find_pointer_targets(database, [pointer]).variables
    try:
        lvalues = (declare_global_variable(database, variable) for variable in variables)
        return is_signed and not all(isinstance(lvalue, ReferenceLValue) for lvalue in lvalues)
    except TranslationError:
        return True


def get_helper_flag(database: QueryDatabase) -> Identifier:
    return get_polyfill_variable(database, "is_helper_invocation", BOOL, Storage.PRIVATE)


def needs_helper_flag(database: QueryDatabase, function: Function | None) -> bool:
    """Return whether `function` runs in an entry point that has a retry loop."""
    entries = find_retrying_entry_points(database)
    return bool(entries and entries & database.get_entry_points([function]))
