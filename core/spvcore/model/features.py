"""The capabilities, extensions and memory model that a module declares."""

from collections.abc import Callable
from typing import NamedTuple

from ..grammar import Op, expand_capabilities
from .nodes import Instruction

_CAPABILITY_OPS = (Op.Capability, Op.ConditionalCapabilityINTEL)
_EXTENSION_OPS = (Op.Extension, Op.ConditionalExtensionINTEL)
FEATURE_OPS = frozenset({*_CAPABILITY_OPS, *_EXTENSION_OPS, Op.MemoryModel})


class ModuleFeatures(NamedTuple):
    capabilities: frozenset[str] = frozenset()
    """Includes implicitly declared capabilities."""
    extensions: frozenset[str] = frozenset()
    addressing_model: str | None = None
    memory_model: str | None = None
    is_incomplete: bool = False
    """Whether a declaration is malformed, so that an absent capability or extension may have been intended."""

    @staticmethod
    def from_instructions(find_by_opcode: Callable[..., list[Instruction]]) -> ModuleFeatures:
        capabilities = find_by_opcode(*_CAPABILITY_OPS)
        extensions = find_by_opcode(*_EXTENSION_OPS)
        memory_model_operands = next(
            (inst.operands for inst in find_by_opcode(Op.MemoryModel) if not inst.template.is_malformed), [None, None]
        )
        return ModuleFeatures(
            expand_capabilities(inst.operands[-1] for inst in capabilities if not inst.template.is_malformed),
            frozenset(inst.operands[-1] for inst in extensions if not inst.template.is_malformed),
            memory_model_operands[0],
            memory_model_operands[1],
            any(inst.template.is_malformed for inst in (*capabilities, *extensions)),
        )
