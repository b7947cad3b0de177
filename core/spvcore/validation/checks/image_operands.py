"""Checks on the optional Image Operands mask of an image instruction, and on the parameters of its bits."""

from collections.abc import Callable

from ...grammar import Op
from ...model import Type
from ...support.diagnostics import Code, FixHint
from ...support.messages import format_list
from ..base_context import RuleAborted
from ..constraints import FLOAT32, INT32, TypeConstraint, check_constant, match_floats, match_ints
from ..views import InstructionView, OperandView
from .image_classification import get_format_signedness
from .images import MIPMAPPED_DIMS, ImageArgument
from .scopes import check_memory_scope

IMAGE_OPERANDS = Code(
    "image-operands",
    "An image operand, such as Bias or Sample, is missing or invalid. Each is defined only for certain "
    "instructions and image types, and some are mutually exclusive.",
)

_OFFSET_BITS = ("ConstOffset", "Offset", "ConstOffsets", "Offsets")
_MUTUALLY_EXCLUSIVE_BITS = (_OFFSET_BITS, ("Lod", "Grad"))
_STORAGE_OPS = (Op.ImageRead, Op.ImageSparseRead, Op.ImageWrite)
_FOUR_OFFSETS = TypeConstraint(
    "an array of 4 vectors of two 32-bit integers",
    lambda type: type.op == Op.TypeArray and type.count == 4 and match_ints(32, 2).matches(type.element),
)


def check_image_operands(inst: InstructionView, image: ImageArgument, texel: Type | None) -> None:
    """Check the Image Operands of `inst`. `texel` is the texel type, or None if that is invalid."""
    context = inst.context
    mask = inst.get_operand("ImageOperands")
    bits: frozenset[str] = mask.value if mask else frozenset()
    if image.info.multisampled and "Sample" not in bits:
        message = f"{inst.name} requires the image operand Sample, because {image.operand} is multisampled"
        context.report(mask or inst, IMAGE_OPERANDS, message)
    if texel:
        _check_signedness(inst, image, texel, bits)
    if mask is None:
        return
    _check_mask(mask, bits)
    for bit in sorted(bits.intersection(_PARAMETER_CHECKS)):
        for parameter in inst.get_parameters(bit):
            with context.isolate_failure():
                _PARAMETER_CHECKS[bit](parameter, image)


def _check_mask(mask: OperandView, bits: frozenset[str]) -> None:
    inst, context = mask.inst, mask.context
    for group in _MUTUALLY_EXCLUSIVE_BITS:
        mask.require_condition(
            len(bits.intersection(group)) <= 1, f"have at most one of {format_list(group, 'and')}", IMAGE_OPERANDS
        )
    for bit in sorted(bits):
        if required := _find_required_instructions(bit, inst, bits):
            message = f"The image operand {bit} is valid only for {required}, not for {inst.name}"
            context.report(mask, IMAGE_OPERANDS, message)
            raise RuleAborted
        if bit.startswith("MakeTexel"):
            mask.require_condition("NonPrivateTexel" in bits, f"have NonPrivateTexel with {bit}", IMAGE_OPERANDS)
    if context.env.is_opencl:
        mask.require_condition(inst.op != Op.ImageWrite, "be omitted in OpenCL", IMAGE_OPERANDS)
        if inst.op in (Op.ImageRead, Op.ImageSampleExplicitLod):
            mask.require_condition("ConstOffset" not in bits, "not have ConstOffset in OpenCL", IMAGE_OPERANDS)
    is_allowed = (
        "Gather" in inst.op or context.options.allow_offset_texture_operand or context.options.before_hlsl_legalization
    )
    if "Offset" in bits and context.env.is_vulkan and not is_allowed:
        flag = "--allow-offset-texture-operand"
        message = "The image operand Offset is valid only for gather instructions in Vulkan; "
        message += f"use ConstOffset, or {flag} if the device supports maintenance8"
        context.report(mask, IMAGE_OPERANDS, message, vuid="RuntimeSpirv-Offset-10213", fix_hint=FixHint("flag", flag))


def _find_required_instructions(bit: str, inst: InstructionView, bits: frozenset[str]) -> str | None:
    """Return a description of the instructions that accept the image operand `bit`, or None if `inst` does."""
    op, context = inst.op, inst.context
    is_implicit_lod = "Implicit" in op
    is_explicit_lod = "Explicit" in op
    is_fetch = "Fetch" in op
    is_lod_gather = op in (Op.ImageGather, Op.ImageSparseGather) and context.has_capability("ImageGatherBiasLodAMD")
    is_lod_storage = op in _STORAGE_OPS and context.has_capability("ImageReadWriteLodAMD")
    is_accepted, description = {
        "Bias": (is_implicit_lod or is_lod_gather, "ImplicitLod sampling"),
        "Lod": (is_explicit_lod or is_fetch or is_lod_gather or is_lod_storage, "ExplicitLod sampling and fetches"),
        "Grad": (is_explicit_lod, "ExplicitLod sampling"),
        "MinLod": (is_implicit_lod or "Grad" in bits, "ImplicitLod sampling and sampling with Grad"),
        "ConstOffsets": ("Gather" in op, "gather instructions"),
        "Sample": (is_fetch or op in _STORAGE_OPS, "fetches, reads and writes"),
        "MakeTexelAvailable": (op == Op.ImageWrite, "OpImageWrite"),
        "MakeTexelVisible": ("Read" in op, "OpImageRead and OpImageSparseRead"),
    }.get(bit, (True, ""))
    return None if is_accepted else description


def _check_signedness(inst: InstructionView, image: ImageArgument, texel: Type, bits: frozenset[str]) -> None:
    context = inst.context
    info = image.info
    mask = inst.get_operand("ImageOperands")
    if mask and inst.op != Op.ImageWrite and "Sparse" not in inst.op:
        component = texel.scalar
        if "SignExtend" in bits and not component.is_int:
            actual = f"their component type is {component}"
            mask.require_condition(False, "have SignExtend only for integer texels", IMAGE_OPERANDS, actual=actual)
        if "ZeroExtend" in bits and (not component.is_int or component.signed):
            actual = f"their component type is {component}"
            mask.require_condition(
                False, "have ZeroExtend only for unsigned integer texels", IMAGE_OPERANDS, actual=actual
            )
    expected = get_format_signedness(info.format)
    if not context.env.is_vulkan or expected is None or not info.sampled_type.is_int:
        return
    extend_bit = next((bit for bit in ("SignExtend", "ZeroExtend") if bit in bits), None)
    is_signed = extend_bit == "SignExtend" if extend_bit else info.sampled_type.signed
    if is_signed != expected:
        subject = extend_bit or f"The Sampled Type {info.sampled_type}"
        signedness = "signed" if is_signed else "unsigned"
        context.report(
            mask if mask and extend_bit else image.operand,
            IMAGE_OPERANDS,
            f"{subject} makes this access {signedness}, but the Image Format of {image.operand} is {info.format}",
            related=[(image.type, "the image type is declared here")],
            vuid="StandaloneSpirv-Image-04965",
        )


def _check_level_of_detail(level: OperandView, image: ImageArgument) -> None:
    op = level.inst.op
    level.expect(INT32 if "Fetch" in op or op in _STORAGE_OPS else FLOAT32)
    image.require_field("dim", MIPMAPPED_DIMS, reported_operand=level)
    image.require_field("multisampled", (0,), reported_operand=level)


def _check_gradient(gradient: OperandView, image: ImageArgument) -> None:
    gradient.expect(match_floats(32))
    image.check_components(gradient, image.coordinate_count)


def _check_offset(offset: OperandView, image: ImageArgument) -> None:
    image.reject_dims("Cube", reported_operand=offset)
    if offset.parent_enumerant == "ConstOffsets":
        offset.expect(_FOUR_OFFSETS)
    else:
        offset.expect(match_ints(32))
        image.check_components(offset, image.coordinate_count)
    if offset.parent_enumerant == "ConstOffsets" or (
        offset.parent_enumerant == "ConstOffset" and not offset.context.options.before_hlsl_legalization
    ):
        check_constant(offset)


def _check_sample(sample: OperandView, image: ImageArgument) -> None:
    image.require_field("multisampled", (1,), reported_operand=sample)
    sample.expect(INT32)


_PARAMETER_CHECKS: dict[str, Callable[[OperandView, ImageArgument], None]] = {
    **dict.fromkeys(["Bias", "Lod", "MinLod"], _check_level_of_detail),
    **dict.fromkeys(["ConstOffset", "Offset", "ConstOffsets"], _check_offset),
    **dict.fromkeys(["MakeTexelAvailable", "MakeTexelVisible"], lambda scope, _: check_memory_scope(scope)),
    "Grad": _check_gradient,
    "Sample": _check_sample,
}
