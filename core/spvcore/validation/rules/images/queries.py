"""Rules for the OpImageQuery instructions."""

from ....grammar import Op
from ...checks.derivatives import check_derivative_execution_model
from ...checks.images import IMAGE, MIPMAPPED_DIMS, SAMPLED_IMAGE, ImageArgument
from ...constraints import INT, INT32, INTS, match_floats, register_signature
from ...registry import rule
from ...views import InstructionView, RuleContext

register_signature([Op.ImageQueryFormat, Op.ImageQueryOrder, Op.ImageQueryLevels, Op.ImageQuerySamples], INT)
register_signature([Op.ImageQuerySizeLod], None, (), INT32)
register_signature([Op.ImageQueryLod], match_floats(count=2))
rule(Op.ImageQueryLod)(check_derivative_execution_model)


@rule(Op.ImageQueryFormat, Op.ImageQueryOrder)
def check_format_query(inst: InstructionView, context: RuleContext) -> None:
    ImageArgument.from_operand(inst.operands[0], IMAGE).reject_dims("TileImageDataEXT")


@rule(Op.ImageQuerySamples)
def check_samples_query(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    image.require_field("dim", ("2D",))
    image.require_field("multisampled", (1,))


@rule(Op.ImageQueryLevels, Op.ImageQuerySizeLod)
def check_mip_level_query(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    image.require_field("dim", MIPMAPPED_DIMS)
    if context.env.is_vulkan:
        image.require_field("sampled", (1,), " in Vulkan", vuid="StandaloneSpirv-OpImageQuerySizeLod-04659")
    if inst.op == Op.ImageQuerySizeLod:
        image.require_field("multisampled", (0,))
        _check_size_result_type(inst, image)


@rule(Op.ImageQuerySize)
def check_size_query(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    image.reject_dims("SubpassData", "TileImageDataEXT")
    if image.info.dim in MIPMAPPED_DIMS and not image.info.multisampled:
        image.require_field("sampled", (0, 2), " or MS 1 (otherwise use OpImageQuerySizeLod)")
    _check_size_result_type(inst, image)


def _check_size_result_type(inst: InstructionView, image: ImageArgument) -> None:
    inst.result_type.expect(INTS)
    image.check_components(
        inst.result_type, (2 if image.info.dim == "Cube" else image.coordinate_count) + image.info.arrayed
    )


@rule(Op.ImageQueryLod)
def check_lod_query(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], SAMPLED_IMAGE)
    coordinate = inst.operands[1]
    image.require_field("dim", MIPMAPPED_DIMS)
    coordinate.expect(match_floats(32))
    image.check_components(coordinate, image.coordinate_count, or_more=True)
