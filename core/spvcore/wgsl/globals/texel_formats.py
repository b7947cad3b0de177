"""Texel formats: which one an image has, and how a texel of it is laid out in a buffer."""

import re
from typing import NamedTuple

from ...grammar.names import Decoration, ImageFormat
from ...model import ImageInfo, Symbol
from ..analysis.resources import get_set_and_binding
from ..analysis.usage import find_pointer_targets
from ..ast.types import U32, Scalar, WgslType, make_array_type, make_vector_type
from ..query import QueryDatabase

STORAGE_FORMAT_FLAG, TEXEL_FORMAT_FLAG = "--storage-format", "--texel-format"

_CHANNEL_KINDS = {"": "unorm", "Snorm": "snorm", "f": "float", "i": "sint", "ui": "uint"}
_PACKED_FORMATS = {"R11fG11fB10f": "rg11b10ufloat", "Rgb10A2": "rgb10a2unorm", "Rgb10a2ui": "rgb10a2uint"}
_WORD_WIDTH = 32


class TexelLayout(NamedTuple):
    kind: str
    """unorm, snorm, float, ufloat, uint or sint."""
    widths: tuple[int, ...]
    """Of each channel, in bits, from the least significant."""
    is_bgra: bool = False

    @property
    def scalar(self) -> Scalar:
        """Of a texel, as the shader sees it."""
        return {"sint": Scalar.I32, "uint": Scalar.U32}.get(self.kind, Scalar.F32)

    @property
    def texels_per_element(self) -> int:
        return max(_WORD_WIDTH // sum(self.widths), 1)

    @property
    def is_packed(self) -> bool:
        return self.widths[0] < _WORD_WIDTH

    @property
    def element_type(self) -> WgslType:
        """Of the array that holds the texels."""
        word_count = sum(self.widths) // _WORD_WIDTH
        if self.is_packed:
            return make_vector_type(Scalar.U32, word_count) if word_count else U32
        # An array of three-component vectors would be padded.
        if word_count == 3:
            return make_array_type(make_vector_type(self.scalar, 1), word_count)
        return make_vector_type(self.scalar, word_count)


TEXTURE_LAYOUTS = {
    **{
        f"{channels}{width}{kind}": TexelLayout(kind, (width,) * len(channels))
        for channels in ("r", "rg", "rgba")
        for kind, widths in {"unorm": (8, 16), "snorm": (8, 16), "float": (16, 32)}.items()
        | dict.fromkeys(("uint", "sint"), (8, 16, 32)).items()
        for width in widths
    },
    "bgra8unorm": TexelLayout("unorm", (8, 8, 8, 8), is_bgra=True),
    "rg11b10ufloat": TexelLayout("ufloat", (11, 11, 10)),
    "rgb10a2unorm": TexelLayout("unorm", (10, 10, 10, 2)),
    "rgb10a2uint": TexelLayout("uint", (10, 10, 10, 2)),
}
"""By the name of each WGSL texel format."""
BUFFER_LAYOUTS = TEXTURE_LAYOUTS | {f"rgb32{kind}": TexelLayout(kind, (32,) * 3) for kind in ("float", "uint", "sint")}


def find_binding_points(database: QueryDatabase, handle: Symbol) -> list[tuple[int, int]]:
    """Return the set and binding of a variable, or of each variable that is passed as a parameter."""
    variables = find_pointer_targets(database, [handle]).variables
    bound = (one for one in variables if database.get_decorations(one).has(Decoration.Binding))
    return sorted(get_set_and_binding(database, variable) for variable in bound)


def find_requested_format(database: QueryDatabase, handle: Symbol) -> str | None:
    """Return the first --texel-format that applies to `handle`."""
    formats = dict(database.options.texel_formats)
    points = find_binding_points(database, handle) if formats else []
    return next((formats[point] for point in points if point in formats), None)


def get_declared_format(image: ImageInfo) -> str | None:
    """Return the WGSL spelling of the Image Format of `image`, which WGSL may lack."""
    if match := re.fullmatch(r"(R|Rg|Rgba)(8|16|32)(\w*)", image.format):
        return match[1].lower() + match[2] + _CHANNEL_KINDS[match[3]]
    return None if image.format == ImageFormat.Unknown else _PACKED_FORMATS.get(image.format, image.format)
