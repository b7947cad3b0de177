"""Checks on the type of the image that an instruction accesses."""

from collections.abc import Collection

from ...grammar import Op
from ...model import Type
from ...support.diagnostics import Code
from ...support.messages import format_list, pluralize
from ..base_context import RuleAborted
from ..constraints import TypeConstraint, match_type_opcode
from ..formatting import format_type
from ..views import OperandView

IMAGE_KIND = Code(
    "image-kind",
    "The Dim, Arrayed, MS, Sampled or Image Format operand of an image type does not suit the instruction. "
    "For example, a multisampled image has no levels of detail.",
)

IMAGE = match_type_opcode(Op.TypeImage)
SAMPLED_IMAGE = match_type_opcode(Op.TypeSampledImage)
MIPMAPPED_DIMS = ("1D", "2D", "3D", "Cube")

_COORDINATE_COUNTS = {"1D": 1, "Buffer": 1, "3D": 3, "Cube": 3}
_FIELD_TITLES = {
    "dim": "Dim",
    "arrayed": "Arrayed",
    "multisampled": "MS",
    "sampled": "Sampled",
    "format": "Image Format",
}


class ImageArgument:
    """An operand that is an image or a sampled image, with its OpTypeImage."""

    def __init__(self, operand: OperandView, type: Type) -> None:
        """`type` is an image or sampled image type."""
        if type.image is None:
            raise RuleAborted
        self.operand = operand
        self.type = type.element if type.op == Op.TypeSampledImage else type
        self.info = type.image
        self.coordinate_count = _COORDINATE_COUNTS.get(self.info.dim, 2)
        """The number of coordinates that address a texel within one array layer."""

    @staticmethod
    def from_operand(operand: OperandView, constraint: TypeConstraint) -> ImageArgument:
        return ImageArgument(operand, operand.expect(constraint))

    def require_field(
        self,
        field: str,
        allowed: Collection[object],
        reason: str = "",
        *,
        reported_operand: OperandView | None = None,
        vuid: str | None = None,
    ) -> None:
        """Fail unless the ImageInfo attribute `field` is in `allowed`. `reason` follows that list in the message."""
        if getattr(self.info, field) not in allowed:
            self._fail_field(
                field, f"with {_FIELD_TITLES[field]} {format_list(allowed)}{reason}", reported_operand, vuid
            )

    def reject_dims(
        self, *dims: str, reason: str = "", reported_operand: OperandView | None = None, vuid: str | None = None
    ) -> None:
        if self.info.dim in dims:
            self._fail_field("dim", f"whose Dim is not {format_list(dims)}{reason}", reported_operand, vuid)

    def _fail_field(self, field: str, expected: str, reported_operand: OperandView | None, vuid: str | None) -> None:
        reported_operand = reported_operand or self.operand
        inst = self.operand.inst
        enumerant = reported_operand.parent_enumerant
        subject = f"{enumerant} in {inst.name}" if enumerant else inst.name
        actual = f"{self.operand} has {_FIELD_TITLES[field]} {getattr(self.info, field)}"
        related = [(self.type, "the image type is declared here")]
        inst.context.report(
            reported_operand,
            IMAGE_KIND,
            f"{subject} requires an image {expected}, but {actual}",
            related=related,
            vuid=vuid,
        )
        raise RuleAborted

    def check_components(self, operand: OperandView, count: int, *, or_more: bool = False) -> None:
        """Require `count` components in a coordinate, offset or size, or at least `count` if `or_more`."""
        actual = operand.subject_type.count
        if actual is None or actual == count or (or_more and actual > count):
            return
        expected = pluralize(count, "component")
        if or_more:
            expected = f"at least {expected}"
        image_kind = f"arrayed {self.info.dim}" if self.info.arrayed else self.info.dim
        operand.require_condition(False, f"have {expected} for the {image_kind} image {self.operand}")

    def check_sampled_type(self, operand: OperandView, texel: Type, *, allow_void: bool = True) -> None:
        expected = self.info.sampled_type
        if texel.scalar != expected and not (allow_void and expected.is_void):
            operand.require_condition(
                False, f"have texels of {format_type(expected)}, the Sampled Type of {self.operand}"
            )
