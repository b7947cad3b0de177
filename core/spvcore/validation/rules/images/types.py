"""Rules for OpTypeImage and OpTypeSampledImage."""

from collections.abc import Iterator

from ....grammar import Op
from ....model import ImageInfo
from ....support.diagnostics import Code, FixHint
from ....support.messages import format_list
from ...base_context import RuleAborted
from ...checks.image_classification import get_format_signedness
from ...checks.images import IMAGE, ImageArgument
from ...codes import OPERAND_KIND
from ...constraints import FLOAT, FLOAT32, INT, VOID, TypeConstraint, match_ints
from ...registry import rule
from ...views import InstructionView, RuleContext

IMAGE_TYPE = Code(
    "image-type",
    "The operands of an image type are inconsistent, or the environment does not support them. No image of such a "
    "type can be created or bound.",
)

_AllowedValues = dict[str, tuple[object, ...]]

_UNIVERSAL_VALUES: _AllowedValues = {"Depth": (0, 1, 2), "Arrayed": (0, 1), "MS": (0, 1), "Sampled": (0, 1, 2)}
_ATTACHMENT_VALUES: dict[str, _AllowedValues] = {
    "SubpassData": {"Sampled": (2,), "ImageFormat": ("Unknown",)},
    "TileImageDataEXT": {"Depth": (0,), "Arrayed": (0,), "Sampled": (2,), "ImageFormat": ("Unknown",)},
}


def _get_image_info(inst: InstructionView) -> ImageInfo:
    image = inst.result.declared_type.image
    if image is None:
        raise RuleAborted
    return image


def _iter_allowed_values(image: ImageInfo, context: RuleContext) -> Iterator[tuple[_AllowedValues, str, str | None]]:
    """Yield each table of allowed operand values that applies to `image`, with its condition and VUID."""
    yield _UNIVERSAL_VALUES, "", None
    subpass_vuid = "StandaloneSpirv-OpTypeImage-06214" if image.dim == "SubpassData" else None
    yield _ATTACHMENT_VALUES.get(image.dim, {}), f" with Dim {image.dim}", subpass_vuid
    if context.env.is_vulkan:
        yield {"Sampled": (1, 2)}, " in Vulkan", "StandaloneSpirv-OpTypeImage-04657"
        if image.dim == "SubpassData":
            yield {"Arrayed": (0,)}, " with Dim SubpassData in Vulkan", subpass_vuid
    elif context.env.is_opencl:
        yield {"MS": (0,), "Sampled": (0,)}, " in OpenCL", None
        if image.dim not in ("1D", "2D"):
            yield {"Arrayed": (0,)}, f" with Dim {image.dim} in OpenCL", None


@rule(Op.TypeImage, Op.TypeSampledImage, Op.UntypedImageTexelPointerEXT)
def check_first_operand_is_type(inst: InstructionView, context: RuleContext) -> None:
    type_operand = inst.operands[0]
    type_operand.require_condition(type_operand.is_type, "be a type", OPERAND_KIND)


@rule(Op.TypeImage)
def check_image_type_literals(inst: InstructionView, context: RuleContext) -> None:
    image = _get_image_info(inst)
    for allowed_values, reason, vuid in _iter_allowed_values(image, context):
        for title, allowed in allowed_values.items():
            operand = inst.get_operand(title)
            if operand and operand.value not in allowed:
                with context.isolate_failure():
                    operand.require_condition(False, f"be {format_list(allowed)}{reason}", IMAGE_TYPE, vuid=vuid)
    if context.env.is_opencl and image.access is None:
        context.report(inst, IMAGE_TYPE, "OpTypeImage must end with an Access Qualifier in OpenCL, such as ReadOnly")
    if context.env.is_vulkan and image.dim == "Rect":
        context.report(
            inst.operands[1],
            IMAGE_TYPE,
            "Dim Rect is not supported in Vulkan",
            vuid="StandaloneSpirv-OpTypeImage-09638",
        )
    is_storage = image.sampled == 2 and image.dim not in _ATTACHMENT_VALUES
    if is_storage and image.multisampled and not context.has_capability("StorageImageMultisample"):
        message = "A multisampled storage image requires the capability StorageImageMultisample"
        context.report(inst.operands[4], IMAGE_TYPE, message, fix_hint=FixHint("capability", "StorageImageMultisample"))


@rule(Op.TypeImage)
def check_sampled_type(inst: InstructionView, context: RuleContext) -> None:
    image, sampled_type = _get_image_info(inst), inst.operands[0]
    if context.env.is_vulkan:
        sampled_type.expect(FLOAT32 | match_ints((32, 64), 1), vuid="StandaloneSpirv-OpTypeImage-04656")
        if image.format != "Unknown":
            sampled_type.expect(_get_sampled_type_constraint(image.format), vuid="StandaloneSpirv-Image-04965")
    elif context.env.is_opencl:
        sampled_type.expect(TypeConstraint("void in OpenCL", VOID.matches))
    else:
        sampled_type.expect(INT | FLOAT if image.dim == "TileImageDataEXT" else INT | FLOAT | VOID)


def _get_sampled_type_constraint(format: str) -> TypeConstraint:
    constraint = FLOAT32 if get_format_signedness(format) is None else match_ints(64 if "64" in format else 32, 1)
    return TypeConstraint(f"{constraint.description} for the format {format}", constraint.matches)


@rule(Op.TypeSampledImage)
def check_sampled_image_type(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    image.require_field("sampled", (0, 1), vuid="StandaloneSpirv-OpTypeImage-04657")
    if image.info.dim == "Buffer" and context.version >= (1, 6):
        image.reject_dims("Buffer", reason=" from SPIR-V 1.6")
