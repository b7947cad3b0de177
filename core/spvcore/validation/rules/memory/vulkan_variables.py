"""Vulkan's rules for the data types and decorations of resource variables."""

from ....grammar import Op
from ....grammar.names import Decoration, StorageClass
from ....model import VARIABLE_OPS, Type
from ....support.diagnostics import FixHint
from ....support.messages import format_list
from ...checks.decorations import MISSING_DECORATION
from ...checks.pointers import get_data_type, get_nested_types, get_storage_class, has_nested_block, strip_array
from ...checks.storage_classes import BUFFER_STORAGE, STORAGE_CLASS
from ...checks.variables import reject_variable_type
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, RuleContext

_HANDLE_OPS = frozenset(
    {Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeAccelerationStructureKHR, Op.TypeTensorARM}
)
_DESCRIPTOR_STORAGE = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
_BLOCK_DECORATIONS = {
    StorageClass.Uniform: ((Decoration.Block, Decoration.BufferBlock), "StandaloneSpirv-Uniform-06676"),
    StorageClass.StorageBuffer: ((Decoration.Block,), "StandaloneSpirv-PushConstant-06675"),
    StorageClass.PushConstant: ((Decoration.Block,), "StandaloneSpirv-PushConstant-06675"),
}
_LONG_VECTOR_STORAGE = (*BUFFER_STORAGE, StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)
_RUNTIME_ARRAY_VUID = "StandaloneSpirv-OpTypeRuntimeArray-04680"


@rule(VARIABLE_OPS)
def check_resource_type(variable: InstructionView, context: RuleContext) -> None:
    storage, data_type = get_storage_class(variable), get_data_type(variable)
    if not data_type:
        return
    element = strip_array(data_type)
    if storage == StorageClass.TileImageEXT and not (
        element.op == Op.TypeImage and _get_dim(element) == "TileImageDataEXT"
    ):
        reject_variable_type(variable, "be an image whose Dim is TileImageDataEXT", vuid="StandaloneSpirv-None-08724")
    if not context.env.is_vulkan:
        return
    if storage == StorageClass.UniformConstant and element.op not in _HANDLE_OPS:
        requirement = "be an image, a sampler, another opaque type or an array of them in Vulkan"
        reject_variable_type(variable, requirement, vuid="StandaloneSpirv-UniformConstant-04655")
    if storage == StorageClass.PushConstant and not data_type.is_struct:
        reject_variable_type(variable, "be a struct in Vulkan", vuid="StandaloneSpirv-PushConstant-06808")
    if storage in _BLOCK_DECORATIONS:
        if not element.is_struct:
            requirement = "be a struct or an array of structs in Vulkan"
            reject_variable_type(variable, requirement, vuid="StandaloneSpirv-Uniform-06807")
        _check_block(variable, element, storage)
    _check_runtime_array(variable, data_type, storage)


def _get_dim(type: Type) -> str | None:
    return type.image.dim if type.image else None


def _check_block(variable: InstructionView, struct: Type, storage: str) -> None:
    expected, vuid = _BLOCK_DECORATIONS[storage]
    if any(map(struct.decorations.has, expected)) or any(
        nested_type.decorations.is_incomplete for nested_type in get_nested_types(struct)
    ):
        return
    user = f"the {storage} variable {variable.result}"
    message = f"{struct} must be decorated with {format_list(expected)}, because it is the type of {user}"
    if struct.is_block:
        message += "; BufferBlock is valid only in the Uniform storage class"
    context = variable.context
    related = [(context.get_id(variable.result.symbol), "the variable is defined here")]
    with report_as_warnings(context, f"VUID-{vuid}", unless=not has_nested_block(struct, *expected)):
        context.report(
            struct, MISSING_DECORATION, message, related=related, vuid=vuid, cause=(Decoration.Block, struct)
        )


def _check_runtime_array(variable: InstructionView, data_type: Type, storage: str) -> None:
    if data_type.op == Op.TypeRuntimeArray:
        if storage not in _DESCRIPTOR_STORAGE:
            reject_variable_type(variable, "have a fixed size in Vulkan", vuid=_RUNTIME_ARRAY_VUID)
        if not variable.context.has_capability("RuntimeDescriptorArray"):
            requirement = "have a fixed size without the capability RuntimeDescriptorArray"
            fix_hint = FixHint("capability", "RuntimeDescriptorArray")
            reject_variable_type(variable, requirement, vuid=_RUNTIME_ARRAY_VUID, fix_hint=fix_hint)
    elif any(member.op == Op.TypeRuntimeArray for member in data_type.members) and storage not in _DESCRIPTOR_STORAGE:
        reject_variable_type(variable, "not contain a runtime array in Vulkan", vuid=_RUNTIME_ARRAY_VUID)


@rule(VARIABLE_OPS)
def check_resource_binding(variable: InstructionView, context: RuleContext) -> None:
    """A descriptor variable must be decorated with DescriptorSet and Binding."""
    storage, name = get_storage_class(variable), variable.result
    expected = (Decoration.DescriptorSet, Decoration.Binding)
    vuid = "StandaloneSpirv-UniformConstant-06677"
    is_descriptor = (
        context.env.is_vulkan and storage in _DESCRIPTOR_STORAGE and not context.options.before_hlsl_legalization
    )
    if storage == StorageClass.TileAttachmentQCOM:
        vuid = "StandaloneSpirv-TileAttachmentQCOM-10695"
    elif not is_descriptor or name.has_decoration(Decoration.BuiltIn):
        return
    missing = [decoration for decoration in expected if not name.has_decoration(decoration)]
    if missing:
        message = f"The {storage} variable {name} must be decorated with {format_list(missing, 'and')}"
        context.report(name, MISSING_DECORATION, message, vuid=vuid)


@rule(VARIABLE_OPS)
def check_tile_attachment_image(variable: InstructionView, context: RuleContext) -> None:
    """A TileAttachmentQCOM image must be 2D, have Sampled 1 or 2, and not be queried."""
    if (
        get_storage_class(variable) != StorageClass.TileAttachmentQCOM
        or not (data_type := get_data_type(variable)).image
    ):
        return
    if data_type.op == Op.TypeImage and _get_dim(data_type) != "2D":
        reject_variable_type(variable, "be an image whose Dim is 2D", vuid="StandaloneSpirv-OpTypeImage-10693")
    if data_type.op == Op.TypeImage and data_type.image.sampled not in (1, 2):
        reject_variable_type(variable, "be an image whose Sampled is 1 or 2", vuid="StandaloneSpirv-OpTypeImage-10694")
    loads = [use.inst.result for use in variable.result.uses if use.inst.op == Op.Load]
    for use in (use for load in loads for use in load.uses if use.inst.op.startswith("OpImageQuery")):
        context.report(
            use,
            STORAGE_CLASS,
            f"{use.inst.op} cannot query {use}, which is loaded from the TileAttachmentQCOM variable {variable.result}",
            related=[(variable.result, "the variable is defined here")],
            vuid="StandaloneSpirv-TileAttachmentQCOM-10697",
        )


@rule(VARIABLE_OPS)
def check_long_vector_storage_class(variable: InstructionView, context: RuleContext) -> None:
    if not context.env.is_vulkan or not context.has_capability("LongVectorEXT"):
        return
    storage, data_type = get_storage_class(variable), get_data_type(variable)
    counts = [nested_type.count for nested_type in get_nested_types(data_type) if nested_type.is_vector]
    if storage not in (*_LONG_VECTOR_STORAGE, StorageClass.ShaderRecordBufferKHR) and any(
        (count or 0) > 4 for count in counts
    ):
        requirement = "not contain a vector of more than 4 components"
        reject_variable_type(variable, requirement, vuid="StandaloneSpirv-Type-12297")
    has_explicit_layout = storage in (*BUFFER_STORAGE, StorageClass.ShaderRecordBufferKHR) or (
        storage == StorageClass.Workgroup and data_type.is_block
    )
    if has_explicit_layout and None in counts:
        requirement = "not contain a vector with a specializable component count in an explicit layout"
        reject_variable_type(variable, requirement, vuid="StandaloneSpirv-Function-12294")
