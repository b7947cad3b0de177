"""Rules for OpSampledImage and OpImage."""

from ....grammar import Op
from ....support.diagnostics import Code
from ...checks.image_classification import PROCESSING_OPS, TEXEL_OPS
from ...checks.images import IMAGE, SAMPLED_IMAGE, ImageArgument
from ...constraints import match_type_opcode, register_signature
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, RuleContext

SAMPLED_IMAGE_USE = Code(
    "sampled-image-use",
    "The result of OpSampledImage is used in another block, or by an instruction that does not accept it. "
    "Implementations must be able to resolve the image and the sampler statically at each use.",
)

_SAMPLED_IMAGE_CONSUMERS = frozenset(
    {*TEXEL_OPS, *PROCESSING_OPS, Op.SampledImage, Op.Image, Op.ImageQueryLod, Op.ImageSampleFootprintNV, Op.CopyObject}
)

register_signature([Op.SampledImage], None, (), match_type_opcode(Op.TypeSampler))


@rule(Op.SampledImage)
def check_sampled_image_operand(inst: InstructionView, context: RuleContext) -> None:
    sampled_image = ImageArgument.from_operand(inst.result_type, SAMPLED_IMAGE)
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    if image.info._replace(depth=0) != sampled_image.info._replace(depth=0):
        image.operand.require_condition(
            False, f"match {format_type(sampled_image.type)}, the image type of the Result Type, in all but Depth"
        )
    image.reject_dims("SubpassData")


@rule(Op.SampledImage)
def check_sampled_image_uses(inst: InstructionView, context: RuleContext) -> None:
    """The result must be used only by image instructions in the same block."""
    result = inst.result
    related = [(inst, "the sampled image is created here")]
    for use in result.uses:
        user = use.inst
        # spirv-val skips earlier uses: names, decorations, and an OpPhi in a loop header. The Result Type of that
        # OpPhi is an error wherever the specification forbids it.
        if not inst.is_before(user):
            continue
        if user.op not in _SAMPLED_IMAGE_CONSUMERS and not (
            user.op == Op.Store and context.has_capability("BindlessTextureNV")
        ):
            message = f"{user.name} cannot use {result}, the result of OpSampledImage"
        elif user.block is not inst.block:
            message = f"{result} must be used in the block that defines it; repeat the OpSampledImage here"
        else:
            continue
        context.report(use, SAMPLED_IMAGE_USE, message, related=related)


@rule(Op.Image)
def check_image_result_type(inst: InstructionView, context: RuleContext) -> None:
    inst.result_type.expect(IMAGE)
    sampled_image = inst.operands[0]
    inst.result_type.expect_type(sampled_image.expect(SAMPLED_IMAGE).element, f"the image type of {sampled_image}")
