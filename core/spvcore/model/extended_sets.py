"""Classification of extended instruction sets by whether they affect what a module computes."""

from ..grammar import InstructionSet

_DEBUG_INFO_SET_NAMES = frozenset({"DebugInfo", "OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo."})


def is_debug_info_set(instruction_set: InstructionSet | None) -> bool:
    """Return whether `instruction_set` is one of the three that describe the source program to a debugger."""
    return instruction_set is not None and instruction_set.name in _DEBUG_INFO_SET_NAMES


def is_debug_or_non_semantic_set(instruction_set: InstructionSet | None) -> bool:
    """Return whether the instructions of `instruction_set` can be removed without changing a module's semantics.

    SPV_KHR_non_semantic_info guarantees this for every name that starts with "NonSemantic.". The two older debug
    sets guarantee it for their exact names only.
    """
    return instruction_set is not None and (instruction_set.is_non_semantic or is_debug_info_set(instruction_set))
