"""OpKill, OpTerminateInvocation and OpDemoteToHelperInvocation. `analysis.discard` says when a kill must return."""

from ...grammar import Op
from ..analysis.discard import may_return_on_kill
from ..ast.constructors import make_literal
from ..ast.expressions import Identifier, Storage
from ..ast.statements import Discard, If
from ..ast.types import BOOL
from ..memory.emitter import Emitter
from ..memory.helper_invocations import get_helper_flag, needs_helper_flag
from ..operators.polyfills import get_polyfill_variable
from .instructions import register_lowering


def _get_killed_flag(emitter: Emitter) -> Identifier:
    return get_polyfill_variable(emitter.database, "was_killed", BOOL, Storage.PRIVATE)


def lower_kill(emitter: Emitter) -> None:
    emitter.emit_statement(Discard(emitter.sources))
    function = emitter.function
    if function and may_return_on_kill(emitter.database, function):
        if function.header.result and emitter.database.get_referrers(function.header.result):
            emitter.emit_assignment(_get_killed_flag(emitter), make_literal(True, BOOL))
        emitter.emit_return()


def emit_return_if_killed(emitter: Emitter) -> None:
    """For after a call to a function that may return on a kill."""
    with emitter.enter_block() as then:
        emitter.emit_return()
    emitter.emit_statement(If(emitter.sources, _get_killed_flag(emitter), then))


@register_lowering(Op.DemoteToHelperInvocation)
def _lower_demotion(emitter: Emitter) -> None:
    emitter.emit_statement(Discard(emitter.sources))
    if needs_helper_flag(emitter.database, emitter.function):
        emitter.emit_assignment(get_helper_flag(emitter.database), make_literal(True, BOOL))
