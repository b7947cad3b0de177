"""The operands of an image instruction.

SPIR-V packs the array layer and the projective divisor into the coordinate, and WGSL takes each separately.
"""

from typing import NamedTuple

from ...grammar.names import Dim, ImageOperands
from ...model import Symbol
from ..ast.constructors import cast_signedness, extract_part, make_i32, make_runtime_call, make_swizzle
from ..ast.expressions import Constant, Effect, Expression
from ..ast.types import F32, I32, U32, Scalar, TypeKind, make_vector_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..globals.textures import TextureInfo
from ..memory.emitter import Emitter
from ..memory.handles import HandleLValue
from ..operators.folding import build_operation, convert_number

COORDINATE_COUNTS = {"1D": 1, "2D": 2, "3D": 3, Dim.Cube: 3, Dim.SubpassData: 2}


class Coordinates(NamedTuple):
    position: Expression
    layer: Expression | None = None
    divisor: Expression | None = None
    """Of a projection. `position` is already divided by it."""


class ImageAccess(NamedTuple):
    """An image instruction, with its texture and sampler resolved."""

    emitter: Emitter
    texture_info: TextureInfo
    texture: Expression
    samplers: HandleLValue
    image_operands: dict[str, list[Symbol]]
    """The parameters of each Image Operand."""

    def get_image_operand(self, name: str) -> Expression | None:
        parameters = self.image_operands.get(name)
        return self.emitter.get_operand(parameters[0]) if parameters else None

    def get_offset(self) -> Expression | None:
        offset = self.get_image_operand(ImageOperands.ConstOffset) or self.get_image_operand(ImageOperands.Offset)
        return offset and cast_signedness(offset, Scalar.I32)

    def get_sampler(self, is_comparing: bool) -> Expression:
        sampler = self.samplers.comparison_sampler if is_comparing else self.samplers.sampler
        if sampler is None:
            raise TypeError("the image has no sampler")
        return sampler

    def make_error(self, action: str, advice: str) -> TranslationError:
        return TranslationError(
            UNSUPPORTED_INSTRUCTION, f"WGSL cannot {action} a {self.texture_info.type.name}; {advice}"
        )

    def call_texel_function(
        self, function: str, *arguments: Expression | None, effect: Effect = Effect.NONE
    ) -> Expression:
        """Call a function that returns a whole texel, with those of `arguments` that are not None."""
        type = (
            F32
            if self.texture_info.is_depth and "Gather" not in function
            else make_vector_type(self.texture_info.scalar, 4)
        )
        return make_runtime_call(function, type, *filter(None, arguments), effect=effect)

    def call_count_function(self, function: str) -> Expression:
        return make_runtime_call(function, U32, self.texture)

    def split_coordinate(self, coordinate: Symbol, is_projected: bool = False) -> Coordinates:
        database, info = self.emitter.database, self.texture_info
        count, has_layer = COORDINATE_COUNTS[info.dim], info.is_arrayed
        if info.dim == Dim.Cube and info.access:
            count, has_layer = 2, True
        packed = self.emitter.get_operand(coordinate)
        if packed.type.is_float:
            packed = convert_number(database, packed, packed.type.with_scalar(Scalar.F32))
        position = make_swizzle(packed, range(count)) if packed.type.kind is TypeKind.VECTOR else packed
        if is_projected:
            divisor = extract_part(packed, count)
            return Coordinates(build_operation(database, "/", position.type, position, divisor), divisor=divisor)
        if not has_layer:
            return Coordinates(position)
        layer = extract_part(packed, count)
        return Coordinates(position, round_to_integer(self.emitter, layer) if layer.type.is_float else layer)


def round_to_integer(emitter: Emitter, value: Expression) -> Expression:
    if isinstance(value, Constant) and abs(value.value) < 2**31:
        return make_i32(round(value.value))
    return convert_number(emitter.database, build_operation(emitter.database, "round", F32, value), I32)
