"""Rules on the kinds of id and the storage classes that each decoration can be applied to."""

from collections.abc import Callable

from ....grammar import Op
from ....grammar.names import BuiltIn, Decoration, StorageClass
from ....model import VARIABLE_OPS
from ....support.messages import format_list
from ...checks.applied_decorations import AppliedDecoration, decoration_rule
from ...checks.decorations import INTERPOLATION
from ...checks.pointers import get_storage_class, is_untyped
from ...checks.storage_classes import RAY_STORAGE
from ...views import IdView, RuleContext

_MEMORY_OBJECT_OPS = VARIABLE_OPS | {Op.FunctionParameter, Op.RawAccessChainNV, Op.BufferPointerEXT}
_SCALAR_SPEC_CONSTANT_OPS = (Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse, Op.SpecConstantDataKHR)

_STRUCT_DECORATIONS = (
    Decoration.Block,
    Decoration.BufferBlock,
    Decoration.GLSLShared,
    Decoration.GLSLPacked,
    Decoration.CPacked,
)
_RESOURCE_DECORATIONS = (
    Decoration.Constant,
    Decoration.Index,
    Decoration.Binding,
    Decoration.DescriptorSet,
    Decoration.InputAttachmentIndex,
)
_MEMORY_OBJECT_DECORATIONS = (
    *INTERPOLATION,
    *(
        Decoration.Patch,
        Decoration.Component,
        Decoration.Stream,
        Decoration.XfbBuffer,
        Decoration.XfbStride,
        Decoration.PerPrimitiveEXT,
    ),
    *(Decoration.Restrict, Decoration.Aliased, Decoration.RestrictPointer, Decoration.AliasedPointer),
    *(Decoration.Volatile, Decoration.Coherent, Decoration.NonWritable, Decoration.NonReadable),
)
_TARGET_KINDS: list[tuple[tuple[str, ...], str, Callable[[IdView], object]]] = [
    (_STRUCT_DECORATIONS, "a struct type", lambda target: target.is_type and target.declared_type.is_struct),
    ((*_RESOURCE_DECORATIONS, Decoration.Invariant), "a variable", lambda target: target.op in VARIABLE_OPS),
    ((Decoration.Location,), "a typed variable", lambda target: target.op == Op.Variable),
    (
        _MEMORY_OBJECT_DECORATIONS,
        "a variable or a pointer parameter",
        lambda target: target.op in _MEMORY_OBJECT_OPS and target.type.is_pointer,
    ),
    ((Decoration.SpecId,), "a scalar specialization constant", lambda target: target.op in _SCALAR_SPEC_CONSTANT_OPS),
    (
        (Decoration.ArrayStride,),
        "an array or pointer type",
        lambda target: target.is_type and (target.declared_type.is_array or target.declared_type.is_pointer),
    ),
    (
        (Decoration.UTFEncodedKHR,),
        "an array type of 8-bit integers",
        lambda target: (array := target.declared_type).is_array and array.element.is_int and array.element.width == 8,
    ),
    (
        (Decoration.RowMajor, Decoration.ColMajor, Decoration.MatrixStride, Decoration.OffsetIdEXT),
        "a struct member",
        lambda _: False,
    ),
]
_TARGET_KIND_BY_DECORATION = {
    name: (description, is_valid_target) for names, description, is_valid_target in _TARGET_KINDS for name in names
}

_NON_MEMBER_DECORATIONS = (
    *_STRUCT_DECORATIONS,
    *_RESOURCE_DECORATIONS,
    *(
        Decoration.SpecId,
        Decoration.ArrayStride,
        Decoration.LinkageAttributes,
        Decoration.FuncParamAttr,
        Decoration.CounterBuffer,
    ),
    *(
        Decoration.Aliased,
        Decoration.RestrictPointer,
        Decoration.AliasedPointer,
        Decoration.Uniform,
        Decoration.UniformId,
        Decoration.NonUniform,
    ),
    *(Decoration.Alignment, Decoration.AlignmentId, Decoration.MaxByteOffset, Decoration.MaxByteOffsetId),
    *(Decoration.SaturatedConversion, Decoration.FPRoundingMode, Decoration.FPFastMathMode, Decoration.NoContraction),
    *(Decoration.NoSignedWrap, Decoration.NoUnsignedWrap),
)

_INTERFACE_STORAGE = (StorageClass.Input, StorageClass.Output)
_LOCATION_STORAGE = (*_INTERFACE_STORAGE, *RAY_STORAGE, StorageClass.ShaderRecordBufferKHR, StorageClass.TileImageEXT)
_BINDING_STORAGE = (
    StorageClass.Uniform,
    StorageClass.UniformConstant,
    StorageClass.StorageBuffer,
    StorageClass.TileAttachmentQCOM,
)
_VULKAN_STORAGE: dict[str, tuple[tuple[str, ...], str | None]] = {
    **dict.fromkeys((Decoration.Location, Decoration.Component), (_LOCATION_STORAGE, "Location-06672")),
    **dict.fromkeys((Decoration.Binding, Decoration.DescriptorSet), (_BINDING_STORAGE, "DescriptorSet-06491")),
    **dict.fromkeys(INTERPOLATION, (_INTERFACE_STORAGE, "Flat-04670")),
    Decoration.Invariant: (_INTERFACE_STORAGE, "Invariant-04677"),
    Decoration.Index: ((StorageClass.Output,), None),
    Decoration.InputAttachmentIndex: ((StorageClass.UniformConstant,), "InputAttachmentIndex-06678"),
    Decoration.PerVertexKHR: ((StorageClass.Input,), "PerVertexKHR-06777"),
}


@decoration_rule(_TARGET_KIND_BY_DECORATION)
def check_target_kind(applied: AppliedDecoration, context: RuleContext) -> None:
    if applied.member is not None:
        return
    description, is_valid_target = _TARGET_KIND_BY_DECORATION[applied.name]
    if not is_valid_target(applied.target):
        # Through a group, spirv-val checks the target of only these decorations.
        is_error = applied.is_direct or applied.name in (Decoration.Block, Decoration.BufferBlock, Decoration.Location)
        message = f"{applied.name} cannot decorate {applied.subject}: its target must be {description}"
        applied.reject_or_warn(message, is_error)


@decoration_rule(_NON_MEMBER_DECORATIONS)
def check_target_is_not_member(applied: AppliedDecoration, context: RuleContext) -> None:
    if applied.member is not None:
        applied.reject_or_warn(f"{applied.name} cannot be applied to a struct member", applied.is_direct)


@decoration_rule(Decoration.BuiltIn)
def check_built_in_target(applied: AppliedDecoration, context: RuleContext) -> None:
    if applied.member is not None or not applied.is_direct:
        return
    if applied.parameters[0].value == BuiltIn.WorkgroupSize and context.has_capability("Shader"):
        applied.require_target(applied.target.is_constant, "a constant for WorkgroupSize")
    else:
        applied.require_target(applied.target.op in VARIABLE_OPS, "a variable or a struct member")


@decoration_rule(_VULKAN_STORAGE)
def check_target_storage_class(applied: AppliedDecoration, context: RuleContext) -> None:
    allowed, vuid = _VULKAN_STORAGE[applied.name]
    storage = applied.target.type.storage_class
    if context.env.is_vulkan and applied.member is None and storage not in allowed:
        is_variable = applied.target.op in VARIABLE_OPS
        # spirv-val treats any untyped pointer as a Uniform one, and ignores most decorations of a group.
        is_exempt = is_untyped(applied.target.type) and StorageClass.Uniform in allowed
        is_error = not is_exempt and (applied.is_direct or (applied.name == Decoration.Invariant and is_variable))
        if not is_error and (applied.name, storage) == (Decoration.Index, StorageClass.Input):
            return  # The entry point that lists the variable has an error for this.
        actual = f"is in {get_storage_class(applied.target.definition)}" if is_variable else "is not a variable"
        requirement = f"requires the storage class {format_list(allowed)} in Vulkan"
        message = f"{applied.name} {requirement}, but {applied.target} {actual}"
        applied.reject_or_warn(message, is_error, vuid=vuid and f"StandaloneSpirv-{vuid}")
