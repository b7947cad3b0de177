"""Rules for the instructions that sample, gather, fetch, read and write texels."""

from ....grammar import Op
from ....model import Type
from ....support.diagnostics import FixHint
from ...checks.derivatives import check_derivative_execution_model
from ...checks.image_classification import FETCH_OPS, GATHER_OPS, READ_OPS, RESERVED_SAMPLE_OPS, TEXEL_OPS
from ...checks.image_operands import check_image_operands
from ...checks.images import IMAGE, IMAGE_KIND, SAMPLED_IMAGE, ImageArgument
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import (
    BOOL,
    FLOAT,
    FLOAT32,
    FLOATS,
    INT,
    INT32,
    INTS,
    TypeConstraint,
    match_floats,
    match_ints,
    register_signature,
)
from ...execution_models import require_execution_model
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

_NUMERIC_SCALAR, _NUMERIC = INT | FLOAT, INTS | FLOATS
_NUMERIC_VEC4 = match_ints(count=4) | match_floats(count=4)
_STORAGE_CAPABILITIES = {"1D": "Image1D", "Rect": "ImageRect", "Buffer": "ImageBuffer"}

register_signature([Op.ImageSparseTexelsResident], BOOL, INT)
rule(op for op in TEXEL_OPS if "Implicit" in op)(check_derivative_execution_model)


@rule(RESERVED_SAMPLE_OPS)
def check_reserved_sample_opcode(inst: InstructionView, context: RuleContext) -> None:
    inst.fail(IMAGE_KIND, f"{inst.name} is reserved: sparse sampling with a projective coordinate is not supported")


@rule(TEXEL_OPS)
def check_texel_access(inst: InstructionView, context: RuleContext) -> None:
    """The coordinate, texel type and image operands must match the image type, which must support the access."""
    takes_sampler = inst.operands[0].spec.title == "Sampled Image"
    image = ImageArgument.from_operand(inst.operands[0], SAMPLED_IMAGE if takes_sampler else IMAGE)
    if takes_sampler:
        _check_sampled_image(inst, image)
    elif inst.op in FETCH_OPS:
        image.reject_dims("Cube")
        image.require_field("sampled", (1,))
    else:
        _check_storage_image(inst, image, context)
    with context.isolate_failure():
        _check_coordinate(inst.operands[1], image)
    with context.isolate_failure():
        _check_dref_or_component(inst, image, context)
    texel = None
    with context.isolate_failure():
        texel = _check_texel_type(inst, image, context)
    check_image_operands(inst, image, texel)


def _check_sampled_image(inst: InstructionView, image: ImageArgument) -> None:
    image.require_field("multisampled", (0,))
    if inst.op in GATHER_OPS:
        image.require_field("dim", ("2D", "Cube", "Rect"), vuid="StandaloneSpirv-OpImage-04777")
    if "Proj" in inst.op:
        image.require_field("dim", ("1D", "2D", "3D", "Rect"))
        image.require_field("arrayed", (0,))
    if "Dref" in inst.op and inst.context.env.is_vulkan:
        image.reject_dims("3D", reason=" in Vulkan", vuid="StandaloneSpirv-OpImage-04777")


def _check_storage_image(inst: InstructionView, image: ImageArgument, context: RuleContext) -> None:
    info = image.info
    image.reject_dims("TileImageDataEXT", *(() if inst.op == Op.ImageRead else ("SubpassData",)))
    image.require_field("sampled", (0, 2))
    capabilities: list[str | None] = []
    if info.sampled == 2:
        capabilities.append(_STORAGE_CAPABILITIES.get(info.dim))
        if info.arrayed and info.dim == "Cube":
            capabilities.append("ImageCubeArray")
        if info.arrayed and info.multisampled:
            capabilities.append("ImageMSArray")
    if context.env.is_vulkan and info.format == "Unknown" and info.dim != "SubpassData":
        capabilities.append(f"StorageImage{'Write' if inst.op == Op.ImageWrite else 'Read'}WithoutFormat")
    for capability in capabilities:
        if capability and not context.has_capability(capability):
            context.report(
                image.operand,
                IMAGE_KIND,
                f"{inst.name} on an image of type {image.type} requires the capability {capability}",
                related=[(image.type, "the image type is declared here")],
                fix_hint=FixHint("capability", capability),
                cause=capability,
            )
    if info.dim == "SubpassData":
        require_execution_model(inst, ["Fragment"], "Reading a SubpassData image")


def _check_coordinate(coordinate: OperandView, image: ImageArgument) -> None:
    op, info = coordinate.inst.op, image.info
    is_storage = op in (*READ_OPS, Op.ImageWrite)
    if is_storage or op.endswith("SampleExplicitLod"):
        coordinate.expect(match_ints(32) | match_floats(32))
    else:
        coordinate.expect(match_ints(32) if op in FETCH_OPS else match_floats(32))
    # A storage cube's layer and face share one coordinate.
    if is_storage and info.dim == "Cube":
        count = 3
    else:
        count = image.coordinate_count + info.arrayed + (1 if "Proj" in op else 0)
    image.check_components(coordinate, count, or_more=True)
    if info.dim == "SubpassData":
        vuid = "StandaloneSpirv-SubpassData-04660"
        coordinate.require_condition(
            _is_origin(coordinate), "be the constant (0, 0) for SubpassData", OPERAND_VALUE, vuid=vuid
        )


def _is_origin(coordinate: OperandView) -> bool:
    if coordinate.op == Op.ConstantComposite:
        return [component.constant for component in coordinate.definition.operands] == [0, 0]
    return coordinate.op == Op.ConstantNull


def _check_dref_or_component(inst: InstructionView, image: ImageArgument, context: RuleContext) -> None:
    if "Dref" in inst.op:
        inst.operands[2].expect(FLOAT32)
    elif component := inst.get_operand("Component"):
        component.expect(INT32)
        if context.env.is_vulkan and not component.is_constant:
            vuid = "StandaloneSpirv-OpImageGather-04664"
            actual = component.describe_definition()
            component.require_condition(False, "be a constant in Vulkan", OPERAND_KIND, actual=actual, vuid=vuid)


def _check_texel_type(inst: InstructionView, image: ImageArgument, context: RuleContext) -> Type:
    """Check the texel that `inst` reads or writes, and return its type."""
    operand = inst.operands[2] if inst.op == Op.ImageWrite else inst.result_type
    constraint = _get_texel_constraint(inst.op, image, context)
    vuid = "StandaloneSpirv-Result-04780" if inst.op in READ_OPS else None
    if "Sparse" in inst.op:
        texel = operand.expect(_match_sparse_result(constraint), vuid=vuid).members[1]
    else:
        texel = operand.expect(constraint, vuid=vuid)
    image.check_sampled_type(operand, texel, allow_void="Dref" not in inst.op)
    return texel


def _get_texel_constraint(op: str, image: ImageArgument, context: RuleContext) -> TypeConstraint:
    if op in READ_OPS and context.env.is_opencl and image.info.depth:
        return TypeConstraint(f"{FLOAT.description} for a depth image", FLOAT.matches)
    if op == Op.ImageWrite or (op in READ_OPS and not (context.env.is_vulkan or context.env.is_opencl)):
        return _NUMERIC
    return _NUMERIC_SCALAR if "Dref" in op and op not in GATHER_OPS else _NUMERIC_VEC4


def _match_sparse_result(texel: TypeConstraint) -> TypeConstraint:
    return TypeConstraint(
        f"a struct of an integer residency code and {texel.description}",
        lambda type: type.is_struct and type.count == 2 and type.members[0].is_int and texel.matches(type.members[1]),
    )
