"""Builds the GPUBindGroupLayoutEntry of each binding."""

from collections.abc import Sequence
from typing import Any

from ..ast.declarations import Declaration, VariableDeclaration
from ..ast.types import Scalar, WgslType
from ..globals.textures import COMPARISON_SAMPLER, SAMPLER

_ACCESS_MODES = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
_SAMPLE_TYPES = {Scalar.F32: "float", Scalar.I32: "sint", Scalar.U32: "uint"}
_VIEW_DIMENSIONS = {name: name.replace("_", "-") for name in ("1d", "2d", "2d_array", "3d", "cube", "cube_array")}


def build_layouts(
    declarations: Sequence[Declaration], sampled_pairs: set[tuple[str, str]]
) -> dict[str, dict[str, Any]]:
    """Return each layout by the variable's name. Of the valid layouts, it is the one that accepts most resources."""
    variables = {one.name: one for one in declarations if isinstance(one, VariableDeclaration)}
    pairs = [(texture, sampler) for texture, sampler in sampled_pairs if texture in variables]
    sampled = {texture for texture, _ in pairs}
    non_filtering = {sampler for texture, sampler in pairs if _get_sample_type(variables[texture].type) != "float"}
    layouts: dict[str, dict[str, Any]] = {}
    for name, variable in variables.items():
        type = variable.type
        if not variable.interface or "binding" not in variable.interface:
            continue
        if variable.address_space:
            layouts[name] = {"buffer": {"type": variable.interface["kind"], "minBindingSize": type.size}}
        elif type == COMPARISON_SAMPLER:
            layouts[name] = {"sampler": {"type": "comparison"}}
        elif type == SAMPLER:
            layouts[name] = {"sampler": {"type": "non-filtering" if name in non_filtering else "filtering"}}
        elif variable.interface["kind"] == "storage-texture":
            texel_format, access = map(str, type.arguments)
            layout = {"access": _ACCESS_MODES[access], "format": texel_format}
            layouts[name] = {"storageTexture": layout | {"viewDimension": _get_view_dimension(type)}}
        else:
            layouts[name] = {"texture": _build_texture_layout(type, is_sampled=name in sampled)}
    return layouts


def _build_texture_layout(texture: WgslType, is_sampled: bool) -> dict[str, Any]:
    sample_type = _get_sample_type(texture)
    return {
        "sampleType": "unfilterable-float" if sample_type == "float" and not is_sampled else sample_type,
        "viewDimension": _get_view_dimension(texture),
        "multisampled": "multisampled" in texture.name,
    }


def _get_sample_type(texture: WgslType) -> str:
    """A depth texture has no template argument."""
    return next((_SAMPLE_TYPES[one.scalar] for one in texture.arguments if isinstance(one, WgslType)), "depth")


def _get_view_dimension(texture: WgslType) -> str:
    return next(dimension for suffix, dimension in _VIEW_DIMENSIONS.items() if texture.name.endswith(suffix))
