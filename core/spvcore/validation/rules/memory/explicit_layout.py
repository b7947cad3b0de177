"""Vulkan's rules on which storage classes have an explicit layout, and on the offsets and strides in them."""

from collections.abc import Iterator
from functools import cache

from ....config.options import Options
from ....grammar import Op
from ....grammar.names import Decoration, StorageClass
from ....model import VARIABLE_OPS, Symbol, Type
from ....model.buffer_layout import LayoutCalculator, LayoutRules, SizeAndAlignment, get_descriptor_sizes
from ....model.pointers import UNTYPED_ACCESS_CHAIN_OPS
from ....support.diagnostics import Code, FixHint
from ...checks.buffer_layout import LayoutViolation, find_layout_violations
from ...checks.decorations import MISSING_DECORATION
from ...checks.descriptors import is_heap
from ...checks.pointers import (
    get_data_type,
    get_nested_types,
    get_storage_class,
    is_block_array,
    is_untyped,
    strip_array,
)
from ...checks.storage_classes import BUFFER_STORAGE
from ...checks.variables import reject_variable_type
from ...registry import rule
from ...views import DiagnosticSite, InstructionView, RuleContext

BLOCK_LAYOUT = Code(
    "block-layout",
    "An Offset, ArrayStride or MatrixStride is misaligned, or makes members overlap. Vulkan requires the standard "
    "buffer layout unless a device feature relaxes it.",
)
NEEDLESS_LAYOUT = Code(
    "needless-layout",
    "A type with explicit layout decorations is used in a storage class that has no explicit layout. Vulkan leaves "
    "the layout of such memory to the implementation.",
)

_LAYOUT_DECORATIONS = frozenset(
    {
        Decoration.Block,
        Decoration.BufferBlock,
        Decoration.Offset,
        Decoration.OffsetIdEXT,
        Decoration.ArrayStride,
        Decoration.ArrayStrideIdEXT,
    }
    | {Decoration.MatrixStride, Decoration.RowMajor, Decoration.ColMajor}
)
_LAYOUT_FLAGS = (
    "--relax-block-layout",
    "--uniform-buffer-standard-layout",
    "--scalar-block-layout",
    "--workgroup-scalar-block-layout",
)
"""The flags that relax the layout rules, from the least to the most permissive."""
_ABORT_MESSAGE = "abort message"
"""The pseudo storage class of the message of OpAbortKHR."""
_IMPLICIT_LAYOUT_STORAGE = (StorageClass.Function, StorageClass.Private, StorageClass.UniformConstant)


def _get_layout_rules(type: Type, storage: str, options: Options, context: RuleContext) -> LayoutRules:
    if storage == _ABORT_MESSAGE:
        return LayoutRules(is_scalar=True)
    return LayoutRules.from_storage_class(storage, type, context.env, options)


def _create_layout_calculator(type: Type, storage: str, options: Options, context: RuleContext) -> LayoutCalculator:
    descriptors = get_descriptor_sizes(options)
    is_bindless = context.has_capability("BindlessTextureNV")
    for mode in context.find_by_opcode(Op.SamplerImageAddressingModeNV) if is_bindless else ():
        size = max(1, mode.operands[0].value // 8)
        descriptors = dict.fromkeys((Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage), SizeAndAlignment(size, size))

    def get_constant_value(symbol: Symbol) -> int | None:
        constant_id = context.get_id(symbol)
        if constant_id.op != Op.ConstantSizeOfEXT:
            return constant_id.constant
        descriptor_size = descriptors.get(constant_id.definition.operands[0].declared_type.op)
        return descriptor_size.size if descriptor_size else None

    return LayoutCalculator(_get_layout_rules(type, storage, options, context), descriptors, get_constant_value)


def _find_violations(type: Type, storage: str, options: Options, context: RuleContext) -> Iterator[LayoutViolation]:
    return find_layout_violations(type, _create_layout_calculator(type, storage, options, context))


def _strip_block_array(type: Type) -> Type:
    """Return the element type if `type` is an array of blocks, whose elements are separate descriptors."""
    return type.element if is_block_array(type) else type


def _has_violations(type: Type, storage: str, options: Options, context: RuleContext) -> bool:
    return (
        context.env.is_vulkan
        and not options.skip_block_layout
        and any(_find_violations(type, storage, options, context))
    )


def _check_layout(type: Type, storage: str, context: RuleContext) -> None:
    """Report each layout violation of `type` in `storage`, with the least permissive flag that would allow all."""
    if not _has_violations(type, storage, context.options, context):
        return
    candidates = ((flag, Options.from_flags([flag]).with_defaults(context.options)) for flag in _LAYOUT_FLAGS)
    flag = next((flag for flag, options in candidates if not _has_violations(type, storage, options, context)), None)
    layout_rules = _get_layout_rules(type, storage, context.options, context)
    get_member_operands = cache(lambda struct: context.get_id(struct).definition.operands)
    for violation in _find_violations(type, storage, context.options, context):
        subject = str(violation.type) if violation.member is None else f"Member {violation.member} of {violation.type}"
        if violation.decoration is None:
            message = f"{subject} {violation.message}, as {storage} memory has an explicit layout"
            site = violation.type if violation.member is None else get_member_operands(violation.type)[violation.member]
            if not violation.type.decorations.is_incomplete:
                context.report(site, MISSING_DECORATION, message, cause=(violation.message, violation.type))
            continue
        related: list[tuple[DiagnosticSite, str]] = [(violation.type, f"{violation.type} is defined here")]
        if violation.decoration.name == Decoration.MatrixStride:
            related.append((violation.type.members[violation.member or 0].innermost, "the matrix is defined here"))
        message = f"{subject} {violation.message} ({layout_rules} layout of {type} in {storage})"
        context.report(
            context.get_view(violation.decoration.instruction).operands[-1],
            BLOCK_LAYOUT,
            f"{message}; {flag} would allow it" if flag else message,
            related=related,
            vuid=violation.vuid,
            fix_hint=FixHint("flag", flag) if flag else None,
        )


@rule(VARIABLE_OPS)
def check_variable_layout(variable: InstructionView, context: RuleContext) -> None:
    """A variable must have a valid explicit layout if its storage class has one, and no layout otherwise."""
    if not context.env.is_vulkan:
        return
    storage, data_type = get_storage_class(variable), get_data_type(variable)
    is_workgroup_block = storage == StorageClass.Workgroup and data_type.decorations.has(Decoration.Block)
    if is_workgroup_block or (storage in BUFFER_STORAGE and strip_array(data_type).is_block):
        _check_layout(_strip_block_array(data_type), storage, context)
    elif storage == StorageClass.Workgroup and variable.op == Op.UntypedVariableKHR:
        reject_variable_type(
            variable, "have a Block data type in Vulkan if it is untyped", vuid="StandaloneSpirv-None-10684"
        )
    elif storage in (*_IMPLICIT_LAYOUT_STORAGE, StorageClass.Workgroup):
        _check_no_layout(variable, data_type, storage)


def _check_no_layout(variable: InstructionView, data_type: Type, storage: str) -> None:
    context, name = variable.context, variable.result
    # A pointer type may have an ArrayStride if its own storage class can have an explicit layout.
    nested_types = (
        nested_type
        for nested_type in reversed(get_nested_types(data_type))
        if nested_type.storage_class in (None, *_IMPLICIT_LAYOUT_STORAGE)
    )
    decorated = ((nested_type, decoration) for nested_type in nested_types for decoration in nested_type.decorations)
    nested_type, decoration = next(
        (pair for pair in decorated if pair[1].name in _LAYOUT_DECORATIONS), (data_type, None)
    )
    if decoration is None or (storage in (StorageClass.Function, StorageClass.Private) and context.version < (1, 5)):
        return
    if storage != StorageClass.UniformConstant or not is_heap(name):
        context.report(
            name,
            NEEDLESS_LAYOUT,
            f"The {storage} variable {name} cannot have an explicit layout, but {nested_type} has {decoration.name}",
            related=[(decoration, "the layout decoration is applied here")],
            vuid="StandaloneSpirv-None-10684",
        )


@rule(Op.TypePointer)
def check_physical_pointee_layout(declaration: InstructionView, context: RuleContext) -> None:
    """The pointee of a PhysicalStorageBuffer pointer type that is used as a Result Type must have a valid layout."""
    pointer = declaration.result.declared_type
    storage = StorageClass.PhysicalStorageBuffer
    if pointer.storage_class != storage:
        return
    if _has_violations(pointer.pointee, storage, context.options, context) and any(
        use.kind == "IdResultType" for use in declaration.result.uses
    ):
        _check_layout(pointer.pointee, storage, context)


@rule(Op.BufferPointerEXT)
def check_buffer_pointer_layout(inst: InstructionView, context: RuleContext) -> None:
    if inst.type.storage_class in BUFFER_STORAGE:
        _check_layout(inst.type.pointee, inst.type.storage_class, context)


@rule(Op.Load, Op.Store, Op.UntypedArrayLengthKHR, UNTYPED_ACCESS_CHAIN_OPS)
def check_untyped_access_layout(inst: InstructionView, context: RuleContext) -> None:
    """A type that is accessed through an untyped pointer must have a valid layout for the pointer's storage class."""
    is_access = inst.op in (Op.Load, Op.Store)
    pointer = inst.operands[0 if is_access else 1].type
    if pointer.storage_class and (is_untyped(pointer) or not is_access):
        accessed_type = (inst.type or inst.operands[1].type) if is_access else inst.operands[0].declared_type
        _check_layout(_strip_block_array(accessed_type), pointer.storage_class, context)


@rule(Op.AbortKHR)
def check_abort_message_layout(inst: InstructionView, context: RuleContext) -> None:
    _check_layout(inst.operands[0].declared_type, _ABORT_MESSAGE, context)
