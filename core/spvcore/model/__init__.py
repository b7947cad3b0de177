"""The semantic model of a module: its instructions, ids, types, decorations, functions, control flow and call graph.

The model is updated incrementally after each edit. It exists for any text, valid or not: an id whose properties
cannot be determined has the `IdInfo` UNKNOWN.
"""

from .call_graph import get_callees, get_entry_function, get_function
from .cfg import ControlFlowGraph
from .extended_sets import is_debug_info_set, is_debug_or_non_semantic_set
from .features import ModuleFeatures
from .incremental.changes import ChangeKind, Changes, DependencyIndex
from .module import Module
from .nodes import (
    NO_DECORATIONS,
    NO_TYPE,
    UNKNOWN,
    Block,
    ContainedType,
    DecorationInfo,
    DecorationSet,
    Function,
    IdCategory,
    IdInfo,
    ImageInfo,
    Instruction,
    Symbol,
    Type,
    get_order_key,
)
from .opcodes import (
    ARRAY_OPS,
    CONSTANT_OPS,
    COOPERATIVE_MATRIX_OPS,
    DECORATE_OPS,
    GROUP_DECORATE_OPS,
    MEMBER_DECORATE_OPS,
    POINTER_OPS,
    SPEC_CONSTANT_OPS,
    VARIABLE_OPS,
    VECTOR_OPS,
)
from .settings import ModuleSettings
from .spans import TokenSpan, UnresolvedDiagnostic

__all__ = [
    "ARRAY_OPS",
    "CONSTANT_OPS",
    "COOPERATIVE_MATRIX_OPS",
    "DECORATE_OPS",
    "GROUP_DECORATE_OPS",
    "MEMBER_DECORATE_OPS",
    "NO_DECORATIONS",
    "NO_TYPE",
    "POINTER_OPS",
    "SPEC_CONSTANT_OPS",
    "UNKNOWN",
    "VARIABLE_OPS",
    "VECTOR_OPS",
    "Block",
    "ChangeKind",
    "Changes",
    "ContainedType",
    "ControlFlowGraph",
    "DecorationInfo",
    "DecorationSet",
    "DependencyIndex",
    "Function",
    "IdCategory",
    "IdInfo",
    "ImageInfo",
    "Instruction",
    "Module",
    "ModuleFeatures",
    "ModuleSettings",
    "Symbol",
    "TokenSpan",
    "Type",
    "UnresolvedDiagnostic",
    "get_callees",
    "get_entry_function",
    "get_function",
    "get_order_key",
    "is_debug_info_set",
    "is_debug_or_non_semantic_set",
]
