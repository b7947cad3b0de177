"""Barriers and fences. WGSL has no fence that does not also wait for the workgroup, and no order between workgroups."""

from ...grammar import Op
from ...grammar.names import ExecutionModel
from ...model import Symbol
from ...support.diagnostics import Code
from ..analysis.barriers import (
    SUBGROUP_SCOPE,
    WORKGROUP_SCOPE,
    get_fenced_memory,
    is_ordering_observable,
    needs_workgroup_barrier,
)
from ..analysis.memory_order import BUFFER_MEMORY, IMAGE_MEMORY, WORKGROUP_MEMORY
from ..analysis.pointers import is_texel_buffer
from ..ast.constructors import make_runtime_call
from ..ast.expressions import Effect
from ..ast.types import VOID
from ..errors import TranslationError
from ..memory.emitter import Emitter
from .instructions import register_lowering

MEMORY_ORDER = Code("wgsl-memory-order", "The module orders memory accesses in a way that WGSL does not guarantee.")

_BARRIER_FUNCTIONS = {
    WORKGROUP_MEMORY: "workgroupBarrier",
    BUFFER_MEMORY: "storageBarrier",
    IMAGE_MEMORY: "textureBarrier",
}
_FLAG = "--ignore-memory-order"


def _check_ordering(
    emitter: Emitter, scope: Symbol, semantics: Symbol, is_between_workgroups: bool, message: str
) -> None:
    scope_value, mask = (
        emitter.get_constant_operand(scope, "a scope"),
        emitter.get_constant_operand(semantics, "semantics"),
    )
    database = emitter.database
    is_observable = is_ordering_observable(database, emitter.inst, scope_value, mask, is_between_workgroups)
    if is_observable and not database.options.ignore_memory_order:
        raise TranslationError(MEMORY_ORDER, f"{message}; {_FLAG} drops the order", flag=_FLAG)


def check_atomic_ordering(emitter: Emitter, scope: Symbol, semantics: Symbol) -> None:
    message = "WGSL's atomics are relaxed, so they cannot order other accesses as this one does"
    _check_ordering(emitter, scope, semantics, False, message)


@register_lowering(Op.ControlBarrier)
def _lower_control_barrier(emitter: Emitter, execution: Symbol, scope: Symbol, semantics: Symbol) -> None:
    if emitter.get_constant_operand(execution, "a scope") not in (WORKGROUP_SCOPE, SUBGROUP_SCOPE):
        message = "WGSL's barriers wait only for a workgroup; split the work into separate dispatches"
        raise TranslationError(MEMORY_ORDER, message)
    _lower_memory_barrier(emitter, scope, semantics)


@register_lowering(Op.MemoryBarrier)
def _lower_memory_barrier(emitter: Emitter, scope: Symbol, semantics: Symbol) -> None:
    database = emitter.database
    _check_ordering(emitter, scope, semantics, True, "This orders accesses between workgroups, which WGSL cannot")
    if not needs_workgroup_barrier(database, emitter.inst):
        return
    if database.get_execution_models([emitter.function]) & {ExecutionModel.Vertex, ExecutionModel.Fragment}:
        raise TranslationError(MEMORY_ORDER, "WGSL has barriers only in compute shaders; move this code to one")
    memory = (emitter.get_constant_operand(semantics, "semantics") | get_fenced_memory(database)) & sum(
        _BARRIER_FUNCTIONS
    )
    if memory & IMAGE_MEMORY:
        writes = database.find_by_opcode(Op.ImageWrite, Op.ImageTexelPointer)
        written = {BUFFER_MEMORY if is_texel_buffer(write.operands[0].type) else IMAGE_MEMORY for write in writes}
        memory = (memory & ~IMAGE_MEMORY) | sum(written) or IMAGE_MEMORY
    for bit, function in _BARRIER_FUNCTIONS.items():
        if bit & (memory or WORKGROUP_MEMORY):
            emitter.emit_call(make_runtime_call(function, VOID, effect=Effect.WRITES_ANY))
