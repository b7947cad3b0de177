"""Generates textures with random texels."""

from typing import Any

import numpy as np

from tests.support.gpu import TextureResource


def generate_random_texture(
    rng: np.random.Generator,
    binding: int,
    size: tuple[int, int, int],
    *,
    levels: int = 1,
    format: str = "rgba8unorm",
    **fields: Any,
) -> TextureResource:
    """Return a texture with `levels` mip levels. `fields` are passed on to `TextureResource`."""
    width, height, layer_count = size
    texel_size = 2 if format == "depth16unorm" else 4
    texel_counts = [max(width >> level, 1) * max(height >> level, 1) * layer_count for level in range(levels)]
    data = [rng.bytes(texel_count * texel_size) for texel_count in texel_counts]
    return TextureResource(binding, size, data, format=format, **fields)
