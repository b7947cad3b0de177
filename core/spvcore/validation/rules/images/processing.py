"""Rules for SPV_QCOM_image_processing, whose textures and samplers must be decorated and have no other use."""

from ....grammar import CORE, Op
from ....support.diagnostics import Code
from ...checks.image_classification import BLOCK_MATCH_OPS, BLOCK_MATCH_WINDOW_OPS, TEXEL_OPS
from ...codes import OPERAND_KIND
from ...registry import rule
from ...views import DiagnosticSite, IdView, InstructionView, OperandView, RuleContext

IMAGE_PROCESSING = Code(
    "image-processing",
    "A texture or sampler for QCOM image processing lacks its decoration, or is used by another image instruction. "
    "The decoration reserves the descriptor for image processing.",
)

_WEIGHT, _TEXTURE, _SAMPLER = "WeightTextureQCOM", "BlockMatchTextureQCOM", "BlockMatchSamplerQCOM"
_CAPABILITIES = ("TextureSampleWeightedQCOM", "TextureBlockMatchQCOM", "TextureBlockMatch2QCOM")
_NON_PROCESSING_OPS = (*TEXEL_OPS, Op.Image, *(op for op in CORE.by_name if op.startswith("OpImageQuery")))


def _get_texture_and_sampler(sampled_image: OperandView) -> list[OperandView]:
    """Return the operands of an OpSampledImage. Any other `sampled_image` is both the texture and the sampler."""
    return sampled_image.definition.operands if sampled_image.op == Op.SampledImage else [sampled_image, sampled_image]


def _get_load_pointer(value: OperandView) -> IdView | None:
    return value.definition.operands[0] if value.op == Op.Load else None


@rule(Op.ImageSampleWeightedQCOM, BLOCK_MATCH_OPS)
def check_processing_decorations(inst: InstructionView, context: RuleContext) -> None:
    if inst.op == Op.ImageSampleWeightedQCOM:
        indexes = [2]
        decorations = [_WEIGHT]
    else:
        indexes = [0, 2]
        decorations = [_TEXTURE, _SAMPLER] if inst.op in BLOCK_MATCH_WINDOW_OPS else [_TEXTURE]
    for index in indexes:
        operand = inst.operands[index]
        for value, decoration in zip(_get_texture_and_sampler(operand), decorations, strict=False):
            source = _get_load_pointer(value)
            if source is None:
                operand.require_condition(
                    False, "be loaded from a variable", OPERAND_KIND, actual=f"{value} is the result of {value.op}"
                )
            elif not source.decorations.has(decoration):
                message = f"{inst.name} requires {source} to be decorated with {decoration}"
                related: list[tuple[DiagnosticSite, str]] = [
                    (source, f"{source} is declared here"),
                    (operand.definition, f"{operand} is defined here"),
                ]
                context.report(operand, IMAGE_PROCESSING, message, related=related, cause=(decoration, source.symbol))


@rule(_NON_PROCESSING_OPS)
def check_processing_texture_use(inst: InstructionView, context: RuleContext) -> None:
    """Other image instructions must not use a texture that is decorated for image processing."""
    if not context.has_capability(*_CAPABILITIES):
        return
    operand = inst.operands[0]
    if source := _get_load_pointer(_get_texture_and_sampler(operand)[0]):
        for decoration in source.decorations:
            if decoration.name in (_WEIGHT, _TEXTURE, _SAMPLER):
                message = f"{inst.name} cannot use {source}, which {decoration.name} reserves for image processing"
                context.report(operand, IMAGE_PROCESSING, message, related=[(decoration, "decorated here")])
