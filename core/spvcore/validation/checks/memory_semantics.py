"""Checks on Memory Semantics <id> operands, for the rules of atomics and barriers."""

from ...grammar import CORE, Op
from ...support.diagnostics import Code
from ...support.messages import format_list
from ..views import OperandView
from .scopes import check_enumerant_id, check_memory_scope, check_scope, require_operand_capability

MEMORY_SEMANTICS = Code(
    "memory-semantics",
    "The bits of a Memory Semantics operand conflict with each other or with the instruction, as Release "
    "does on a load. The memory model defines no ordering for such a combination.",
)

_ORDERS = frozenset({"Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"})
_ACQUIRES = frozenset({"Acquire", "AcquireRelease"})
_RELEASES = frozenset({"Release", "AcquireRelease"})
_VULKAN_STORAGE_CLASS_BITS = frozenset({"UniformMemory", "WorkgroupMemory", "ImageMemory", "OutputMemory"})
_CAPABILITIES = {
    "UniformMemory": "Shader",
    **dict.fromkeys(["OutputMemory", "MakeAvailable", "MakeVisible", "Volatile"], "VulkanMemoryModel"),
}
_FORBIDDEN_ORDERS = {
    Op.AtomicStore: (_ACQUIRES, "MemorySemantics-10867"),
    Op.AtomicFlagClear: (_ACQUIRES, "MemorySemantics-10867"),
    Op.AtomicLoad: (_RELEASES, "MemorySemantics-10868"),
}
_FORBIDDEN_IN_VULKAN = _FORBIDDEN_ORDERS | {
    Op.ControlBarrierArriveINTEL: (_ACQUIRES, "MemorySemantics-13556"),
    Op.ControlBarrierWaitINTEL: (_RELEASES, "MemorySemantics-13557"),
}


class _Semantics:
    """A constant Memory Semantics operand, decoded into the names of its bits."""

    def __init__(self, operand: OperandView, value: int) -> None:
        self.operand = operand
        self.names = [bit.name for bit in CORE.get_kind("MemorySemantics").by_value.values() if bit.value & value]
        self.bits = frozenset(self.names)
        self.orders = self.bits & _ORDERS
        self.storage_class_bits = self.bits & _VULKAN_STORAGE_CLASS_BITS
        self.uses_vulkan_rules = operand.context.env.is_vulkan or operand.context.memory_model == "Vulkan"

    def require_condition(self, condition: object, requirement: str, vuid: str | None) -> None:
        if not condition:
            actual = f"{self.operand} is {self}"
            self.operand.require_condition(
                False, requirement, MEMORY_SEMANTICS, actual=actual, vuid=vuid and f"StandaloneSpirv-{vuid}"
            )

    def __str__(self) -> str:
        return "|".join(self.names) or "Relaxed"


def check_scope_and_semantics(scope: OperandView, semantics: OperandView, unequal: OperandView | None = None) -> None:
    """Check a Memory `scope` and its `semantics`. For a compare-exchange, those are Equal, and `unequal` is Unequal."""
    context = scope.context
    with context.isolate_failure():
        check_memory_scope(scope)
    with context.isolate_failure():
        decoded = _check_semantics(semantics)
        if unequal and (decoded_unequal := _check_semantics(unequal)):
            _check_unequal(decoded_unequal, decoded)
        if decoded and decoded.orders and decoded.uses_vulkan_rules and check_scope(scope) == "Invocation":
            decoded.require_condition(False, "be Relaxed when the memory scope is Invocation", "None-04641")


def _check_semantics(operand: OperandView) -> _Semantics | None:
    """Check `operand` in isolation, and return it decoded, or None if its value is not constant."""
    value = check_enumerant_id(operand)
    if value is None:
        return None
    semantics = _Semantics(operand, value)
    op = operand.inst.op
    for name in semantics.names:
        if name in _CAPABILITIES:
            require_operand_capability(operand, name, _CAPABILITIES[name])
    semantics.require_condition(len(semantics.orders) <= 1, "have at most one memory order", "MemorySemantics-10865")
    forbidden_orders = _FORBIDDEN_IN_VULKAN if semantics.uses_vulkan_rules else _FORBIDDEN_ORDERS
    if op in forbidden_orders:
        forbidden, vuid = forbidden_orders[op]
        semantics.require_condition(not semantics.orders & forbidden, f"not be {format_list(sorted(forbidden))}", vuid)
    if semantics.uses_vulkan_rules:
        _check_for_vulkan(semantics)
    if "MakeAvailable" in semantics.bits:
        semantics.require_condition(
            semantics.orders & _RELEASES, "have Release or AcquireRelease with MakeAvailable", "MemorySemantics-10872"
        )
    if "MakeVisible" in semantics.bits:
        semantics.require_condition(
            semantics.orders & _ACQUIRES, "have Acquire or AcquireRelease with MakeVisible", "MemorySemantics-10873"
        )
    if "Volatile" in semantics.bits:
        semantics.require_condition(
            op.startswith("OpAtomic"), "have Volatile only in an atomic instruction", "MemorySemantics-13551"
        )
    return semantics


def _check_for_vulkan(semantics: _Semantics) -> None:
    semantics.require_condition(
        "SequentiallyConsistent" not in semantics.bits,
        "not be SequentiallyConsistent in Vulkan",
        "MemorySemantics-10866",
    )
    if semantics.orders:
        semantics.require_condition(
            semantics.storage_class_bits,
            f"have {format_list(sorted(_VULKAN_STORAGE_CLASS_BITS))} with a memory order",
            "MemorySemantics-10870",
        )
        return
    has_order = "have the memory order Acquire, Release or AcquireRelease"
    semantics.require_condition(semantics.operand.inst.op != Op.MemoryBarrier, has_order, "MemorySemantics-10869")
    semantics.require_condition(
        not semantics.storage_class_bits, f"{has_order} with a storage class bit", "MemorySemantics-10871"
    )


def _check_unequal(semantics: _Semantics, equal: _Semantics | None) -> None:
    semantics.require_condition(
        not semantics.orders & _RELEASES, "not be Release or AcquireRelease", "UnequalMemorySemantics-10875"
    )
    if equal is None:
        semantics.require_condition(
            not semantics.orders, "be Relaxed when Equal is not a constant", "UnequalMemorySemantics-10876"
        )
        return
    equal_text = f"Equal ({equal})"
    is_covered = semantics.orders <= equal.orders or ("Acquire" in semantics.orders and equal.orders)
    semantics.require_condition(
        is_covered, f"have no stronger memory order than {equal_text}", "UnequalMemorySemantics-10876"
    )
    if semantics.uses_vulkan_rules:
        extra = semantics.bits - equal.bits
        differing = semantics.bits ^ equal.bits
        semantics.require_condition(
            not extra & semantics.storage_class_bits,
            f"have only the storage class bits of {equal_text}",
            "UnequalMemorySemantics-10877",
        )
        semantics.require_condition(
            "MakeVisible" not in extra, f"have MakeVisible only if {equal_text} has it", "UnequalMemorySemantics-10878"
        )
        semantics.require_condition(
            "Volatile" not in differing, f"agree on Volatile with {equal_text}", "UnequalMemorySemantics-10879"
        )
