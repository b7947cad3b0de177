"""Classifies instructions by what is lost if they are deleted."""

from collections.abc import Iterator

from ....grammar import CORE, InstructionSet, Op
from ....grammar.names import Decoration
from ....model import (
    DECORATE_OPS,
    GROUP_DECORATE_OPS,
    VARIABLE_OPS,
    Instruction,
    Symbol,
    is_debug_info_set,
    is_debug_or_non_semantic_set,
)
from ....model.pointers import ACCESS_CHAIN_OPS, COPY_OPS, find_root_pointer
from ...common.operands import find_imported_set

EXTENDED_OPS = (Op.ExtInst, Op.ExtInstWithForwardRefsKHR)
DEBUG_OPS = (Op.Source, Op.SourceContinued, Op.SourceExtension, Op.ModuleProcessed, Op.Line, Op.NoLine)
_ANNOTATION_OPS = DECORATE_OPS | GROUP_DECORATE_OPS | {Op.Name, Op.MemberName, Op.TypeForwardPointer}

_PURE_GROUPS = (
    "Arithmetic",
    "Bit",
    "Composite",
    "Conversion",
    "Derivative",
    "Image",
    "Non-Uniform",
    "Relational_and_Logical",
)
_PURE_OPS = frozenset(
    {name for name, spec in CORE.by_name.items() if spec.group in _PURE_GROUPS and spec.has_result_type}
    | {name for name, spec in CORE.by_name.items() if name.startswith("OpRayQueryGet") and spec.has_result_type}
    | {Op.Load, Op.Phi, Op.Undef, Op.ArrayLength, Op.ImageTexelPointer, Op.PtrEqual, Op.PtrNotEqual, Op.PtrDiff}
    | {*ACCESS_CHAIN_OPS, *COPY_OPS, *VARIABLE_OPS}
)
_MATH_SET_NAMES = ("GLSL.std.450", "OpenCL.std", "SPV_AMD_shader_trinary_minmax")
_VOLATILE_BITS = frozenset({"Volatile", "VolatileTexel"})


def is_annotation(inst: Instruction) -> bool:
    return inst.op in _ANNOTATION_OPS


def get_instruction_set(inst: Instruction) -> InstructionSet | None:
    return find_imported_set(inst) if inst.op in EXTENDED_OPS else None


def is_debug_info(inst: Instruction) -> bool:
    return is_debug_info_set(get_instruction_set(inst))


def is_non_semantic(inst: Instruction) -> bool:
    return is_debug_or_non_semantic_set(get_instruction_set(inst))


def is_pure(inst: Instruction) -> bool:
    """Whether `inst` is in a block and only computes its result. An unknown instruction may have side effects."""
    if inst.block is None or inst.template.is_malformed:
        return False
    if instruction_set := get_instruction_set(inst):
        # Modf, vstore and printf have side effects, and each takes a pointer.
        return instruction_set.name in _MATH_SET_NAMES and not any(symbol.type.is_pointer for symbol in inst.ids)
    return inst.op in _PURE_OPS and not _is_volatile(inst)


def _is_volatile(inst: Instruction) -> bool:
    if inst.op == Op.Load and inst.operands:
        root = find_root_pointer(inst.operands[0])
        if any(
            entry.name == Decoration.Volatile for entry in (*root.decorations, *root.type.pointee.innermost.decorations)
        ):
            return True
    masks = (operand.value for operand in inst.template.operands if isinstance(operand.value, frozenset))
    return any(mask & _VOLATILE_BITS for mask in masks)


def iter_users(symbol: Symbol) -> Iterator[Instruction]:
    """Yield the instructions that use `symbol`, other than its definition and its annotations."""
    return (inst for inst in symbol.occurrences if inst is not symbol.definition and not is_annotation(inst))


def has_users(symbol: Symbol) -> bool:
    return any(iter_users(symbol))
