"""Rules for the attachment reads of SPV_EXT_shader_tile_image."""

from ....grammar import Op
from ...checks.images import IMAGE, ImageArgument
from ...constraints import FLOAT32, FLOATS, INT32, INTS, register_signature
from ...execution_models import require_execution_model
from ...registry import rule
from ...views import InstructionView, RuleContext

register_signature([Op.ColorAttachmentReadEXT], INTS | FLOATS, IMAGE, INT32)
register_signature([Op.DepthAttachmentReadEXT], FLOAT32, INT32)
register_signature([Op.StencilAttachmentReadEXT], INT32, INT32)


@rule(Op.ColorAttachmentReadEXT)
def check_color_attachment_image(inst: InstructionView, context: RuleContext) -> None:
    image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    image.require_field("dim", ("TileImageDataEXT",))
    image.check_sampled_type(inst.result_type, inst.type)


@rule(Op.ColorAttachmentReadEXT, Op.DepthAttachmentReadEXT, Op.StencilAttachmentReadEXT)
def check_attachment_read_execution_model(inst: InstructionView, context: RuleContext) -> None:
    require_execution_model(inst, ["Fragment"])
