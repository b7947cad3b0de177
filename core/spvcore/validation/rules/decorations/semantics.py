"""Rules of individual decorations on their parameters, and on the type and uses of their target."""

from ....grammar import Op
from ....grammar.names import Decoration, FPFastMathMode, FPRoundingMode, MemoryModel, StorageClass
from ....model import VARIABLE_OPS, Type, is_debug_or_non_semantic_set
from ....model.locations import COMPONENTS_PER_LOCATION
from ....model.sections import MODULE_LEVEL_SECTION
from ....support.diagnostics import Code, FixHint
from ...checks.applied_decorations import AppliedDecoration, decoration_rule
from ...checks.descriptors import contains_descriptors
from ...checks.pointers import get_data_type, get_storage_class, is_untyped, strip_array
from ...checks.scopes import check_execution_scope
from ...checks.storage_classes import BUFFER_STORAGE
from ...checks.variables import reject_variable_type
from ...codes import OPERAND_VALUE
from ...constraints import FLOATS, INT32, INTS, match_floats
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

BANNED_DECORATION = Code(
    "banned-decoration",
    "A decoration is not supported by the environment or the memory model. Vulkan uses explicit offsets instead of "
    "GLSLShared and GLSLPacked, and its memory model uses memory operands instead of Coherent and Volatile.",
)

_WRAPPING_OPS = (Op.IAdd, Op.ISub, Op.IMul, Op.ShiftLeftLogical, Op.SNegate, Op.ExtInst)
_ROUNDING_OPS = (Op.FConvert, Op.ConvertFToU, Op.ConvertFToS, Op.ConvertSToF, Op.ConvertUToF)


@decoration_rule(Decoration.GLSLShared, Decoration.GLSLPacked)
def check_vulkan_packing_decoration(applied: AppliedDecoration, context: RuleContext) -> None:
    if context.env.is_vulkan:
        message = f"{applied.name} is not supported in Vulkan; decorate each member with Offset"
        applied.fail(message, BANNED_DECORATION, vuid="StandaloneSpirv-GLSLShared-04669")


@decoration_rule(Decoration.Coherent, Decoration.Volatile)
def check_memory_model_decoration(applied: AppliedDecoration, context: RuleContext) -> None:
    if context.memory_model == MemoryModel.Vulkan:
        message = f"{applied.name} is not supported by the Vulkan memory model; use Memory Operands on each access"
        applied.fail(message, BANNED_DECORATION)


@decoration_rule(Decoration.RelaxedPrecision)
def check_relaxed_precision_target(applied: AppliedDecoration, context: RuleContext) -> None:
    if applied.member is None and applied.target.is_type:
        applied.fail(f"RelaxedPrecision must decorate a value or a struct member, but {applied.target} is a type")


@decoration_rule(Decoration.Uniform, Decoration.UniformId)
def check_uniform_target(applied: AppliedDecoration, context: RuleContext) -> None:
    applied.require_target(applied.target.type and not applied.target.type.is_void, "a value")
    for scope in applied.parameters:
        check_execution_scope(scope)


@decoration_rule(Decoration.NoSignedWrap, Decoration.NoUnsignedWrap)
def check_no_wrap_target(applied: AppliedDecoration, context: RuleContext) -> None:
    applied.require_target(applied.target.op in _WRAPPING_OPS, "the result of integer arithmetic that can overflow")


@decoration_rule(Decoration.FPFastMathMode)
def check_fast_math_flags(applied: AppliedDecoration, context: RuleContext) -> None:
    mode = applied.parameters[0]
    if FPFastMathMode.AllowTransform in mode.value:
        has_both = {FPFastMathMode.AllowReassoc, FPFastMathMode.AllowContract} <= mode.value
        mode.require_condition(
            has_both, "include AllowReassoc and AllowContract along with AllowTransform", OPERAND_VALUE
        )


@decoration_rule(Decoration.FPRoundingMode)
def check_rounding_mode_target(applied: AppliedDecoration, context: RuleContext) -> None:
    """FPRoundingMode must decorate a conversion. In a shader, the result can only be stored as 16-bit floats."""
    target, mode = applied.target, applied.parameters[0]
    if context.has_capability("Shader"):
        applied.require_target(target.op == Op.FConvert, "the result of OpFConvert in a shader")
        if context.env.is_vulkan and mode.value not in (FPRoundingMode.RTE, FPRoundingMode.RTZ):
            message = f"FPRoundingMode must be RTE or RTZ in Vulkan, but is {mode}"
            applied.fail(message, OPERAND_VALUE, vuid="StandaloneSpirv-FPRoundingMode-04675")
        for use in target.uses:
            if not _is_valid_rounded_use(use):
                requirement = "must only be stored as 16-bit floats to a buffer, Input or Output"
                applied.fail(f"{target} has FPRoundingMode, so it {requirement}, but {use.inst.name} uses it otherwise")
    elif context.has_capability("Kernel") and target.op not in _ROUNDING_OPS:
        applied.require_target(
            target.op == Op.FDiv or target.definition.extended == "sqrt", "a floating-point conversion"
        )
        if not context.has_capability(required := "RoundedDivideSqrtINTEL"):
            message = f"FPRoundingMode on {target.definition.name} requires the capability {required}"
            applied.fail(message, fix_hint=FixHint("capability", required))


def _is_valid_rounded_use(use: OperandView) -> bool:
    user = use.inst
    if user.op != Op.Store:
        is_debug_use = is_debug_or_non_semantic_set(user.imported_set)
        return is_debug_use or user.op == Op.FConvert or user.op in MODULE_LEVEL_SECTION
    pointer = user.operands[0].type
    is_external = pointer.storage_class in (*BUFFER_STORAGE, StorageClass.Input, StorageClass.Output)
    return is_external and bool(match_floats(16).matches(pointer.pointee or use.type))


@decoration_rule(Decoration.NonWritable, Decoration.NonReadable)
def check_access_qualifier_target(applied: AppliedDecoration, context: RuleContext) -> None:
    """NonWritable and NonReadable must decorate a buffer, a storage image or a tensor."""
    target = applied.target
    forbids_writes = applied.name == Decoration.NonWritable
    if applied.member is not None or target.op == Op.RawAccessChainNV:
        return
    storage, pointee = target.type.storage_class, strip_array(target.type.pointee)
    if target.op == Op.BufferPointerEXT:
        applied.require_target(not forbids_writes or storage != StorageClass.Uniform, "a writable buffer")
    elif storage == StorageClass.TileAttachmentQCOM and target.op in VARIABLE_OPS:
        # spirv-val accepts a variable of any type in this storage class.
        if not is_untyped(target.type) and not _is_storage_image(pointee):
            message = (
                f"{applied.name} requires a storage image, but {target} points to {format_type(target.type.pointee)}"
            )
            applied.reject_or_warn(message, is_error=False)
    elif not _is_resource(target):
        is_local = (
            forbids_writes and target.op in VARIABLE_OPS and storage in (StorageClass.Function, StorageClass.Private)
        )
        targets = "a buffer, a storage image or a tensor"
        if forbids_writes:
            targets += ", or from SPIR-V 1.4 a Function or Private variable"
        applied.require_target(is_local and context.version >= (1, 4), targets)
    elif not forbids_writes and storage == StorageClass.Uniform and pointee.decorations.has(Decoration.Block):
        # NonWritable is as invalid here, but only redundant, and Tint emits it.
        applied.reject_or_warn(f"NonReadable must not decorate the uniform buffer {target}", is_error=False)
    elif pointee.image and pointee.image.dim == "SubpassData":
        applied.reject_or_warn(f"{applied.name} must not decorate the SubpassData image {target}", is_error=False)


def _is_resource(target: OperandView) -> bool:
    pointer = target.type
    element = strip_array(pointer.pointee)
    if pointer.storage_class in (StorageClass.StorageBuffer, StorageClass.Uniform):
        is_buffer = (
            element.is_block
            if pointer.storage_class == StorageClass.Uniform
            else element.decorations.has(Decoration.Block)
        )
        return (
            is_untyped(pointer) or element.decorations.is_incomplete or (is_buffer and _is_declared_by_variable(target))
        )
    if pointer.storage_class != StorageClass.UniformConstant:
        return False
    return _is_storage_image(element) or element.op == Op.TypeTensorARM or is_untyped(pointer)


def _is_storage_image(type: Type) -> bool:
    return type.op == Op.TypeImage and type.image is not None and type.image.sampled == 2


def _is_declared_by_variable(pointer: OperandView) -> bool:
    """Return whether an OpVariable has the type of `pointer`, which is how spirv-val recognizes buffer pointers."""
    return pointer.op == Op.Variable or any(
        use.inst.op == Op.Variable for use in pointer.context.get_id(pointer.type).uses
    )


@decoration_rule(Decoration.Component)
def check_component_range(applied: AppliedDecoration, context: RuleContext) -> None:
    """The components that the target consumes, starting at Component, must be within one location."""
    if applied.member is None:
        pointer = applied.target.type
        is_valid_target = (
            pointer.storage_class in (StorageClass.Input, StorageClass.Output)
            or applied.target.op == Op.FunctionParameter
        )
        applied.require_target(is_valid_target, "an Input or Output variable")
        type = pointer.pointee
    else:
        type = applied.member_type
    while type.op == Op.TypeArray:
        type = type.element
    if not context.env.is_vulkan or not type:
        return
    applied.require_target((INTS | FLOATS).matches(type), "a scalar or vector", vuid="StandaloneSpirv-Component-10583")
    first_component = applied.parameters[0].value
    is_wide = type.scalar.width == 64
    required = (type.count or 1) * (2 if is_wide else 1)
    if first_component >= COMPONENTS_PER_LOCATION:
        reason, vuid_number = "a location has only components 0 to 3", 4920
    elif is_wide and required > COMPONENTS_PER_LOCATION:
        reason, vuid_number = f"{format_type(type)} consumes more than one location", 7703
    elif is_wide and first_component % 2:
        reason, vuid_number = "a 64-bit value must start at component 0 or 2", 4923
    elif first_component + required > COMPONENTS_PER_LOCATION:
        reason = f"{format_type(type)} consumes {required} of the {COMPONENTS_PER_LOCATION} components of a location"
        vuid_number = 4922 if is_wide else 4921
    else:
        return
    message = f"Component cannot be {first_component} for {applied.subject}, because {reason}"
    applied.fail(message, OPERAND_VALUE, vuid=f"StandaloneSpirv-Component-{vuid_number:05}")


@decoration_rule(Decoration.ArrayStrideIdEXT, Decoration.OffsetIdEXT)
def check_id_layout_target(applied: AppliedDecoration, context: RuleContext) -> None:
    """ArrayStrideIdEXT and OffsetIdEXT must decorate a type that contains descriptors, with a 32-bit integer."""
    type, parameter = applied.target.declared_type, applied.parameters[0]
    is_stride = applied.name == Decoration.ArrayStrideIdEXT
    is_valid_target = (type.is_array if is_stride else type.is_struct) and contains_descriptors(type)
    applied.require_target(
        is_valid_target, f"{'an array' if is_stride else 'a member of a struct'} that contains descriptors"
    )
    parameter.require_condition(parameter.is_value and INT32.matches(parameter.type), f"be {INT32.description}")
    parameter.require_condition(not is_stride or parameter.constant != 0, "not be 0", OPERAND_VALUE)


@rule(VARIABLE_OPS)
def check_invariant_member_storage_class(variable: InstructionView, context: RuleContext) -> None:
    if not context.env.is_vulkan or get_storage_class(variable) in (StorageClass.Input, StorageClass.Output):
        return
    if any(decoration.name == Decoration.Invariant for decoration in get_data_type(variable).decorations):
        requirement = "be an Input or Output variable to have Invariant members in Vulkan"
        reject_variable_type(variable, requirement, vuid="StandaloneSpirv-Invariant-04677")
