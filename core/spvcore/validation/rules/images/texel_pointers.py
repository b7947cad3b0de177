"""Rules for OpImageTexelPointer and OpUntypedImageTexelPointerEXT."""

from ....grammar import Op
from ...checks.images import IMAGE, ImageArgument
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import FLOAT, INT, VOID, match_floats, match_ints, match_pointer_to
from ...registry import rule
from ...views import InstructionView, RuleContext

_ATOMIC_FORMATS = ("R32f", "R32i", "R32ui", "R64i", "R64ui")
_HALF_VECTOR_FORMATS = {"Rg16f": 2, "Rgba16f": 4}


@rule(Op.ImageTexelPointer, Op.UntypedImageTexelPointerEXT)
def check_texel_pointer(inst: InstructionView, context: RuleContext) -> None:
    """Result Type, Coordinate and Sample must match the image type, which must support atomic access."""
    *_, pointer, coordinate, sample = inst.operands
    result = inst.result_type
    result.require_condition(inst.type.storage_class == "Image", "be a pointer into the Image storage class")
    is_typed = inst.op == Op.ImageTexelPointer
    if is_typed:
        image = ImageArgument(pointer, pointer.expect(match_pointer_to(IMAGE)).pointee)
    else:
        pointer.require_condition(pointer.type.op == Op.TypeUntypedPointerKHR, "be an untyped pointer")
        image = ImageArgument.from_operand(inst.operands[0], IMAGE)
    texel, info = inst.type.pointee, image.info
    is_half_vector = info.format in _HALF_VECTOR_FORMATS and context.has_capability("AtomicFloat16VectorNV")
    if texel and not (is_half_vector and match_floats(16, _HALF_VECTOR_FORMATS[info.format]).matches(texel)):
        result.expect(match_pointer_to(INT | FLOAT | VOID))
        image.check_sampled_type(result, texel, allow_void=False)
    image.reject_dims("SubpassData", "TileImageDataEXT")
    if info.arrayed and is_typed:
        image.require_field("dim", ("1D", "2D", "Cube"), " if it is arrayed")
    if context.env.is_vulkan and not is_half_vector:
        image.require_field("format", _ATOMIC_FORMATS, " in Vulkan", vuid="StandaloneSpirv-OpImageTexelPointer-04658")
    with context.isolate_failure():
        coordinate.require_condition(coordinate.is_value, "be a value", OPERAND_KIND)
        coordinate.expect(match_ints(32))
        count = image.coordinate_count + info.arrayed
        image.check_components(coordinate, min(count, 3) if is_typed else count, or_more=not is_typed)
    sample.expect(INT)
    if not info.multisampled:
        sample.require_condition(sample.constant == 0, "be the constant 0 for an image with MS 0", OPERAND_VALUE)
