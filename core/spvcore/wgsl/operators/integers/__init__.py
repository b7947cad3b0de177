"""Legalizes 8-, 16- and 64-bit integers: expresses each operation on them with the 32-bit integers that WGSL has.

The rest of the translator sees only the types that hold them. `WgslType.emulated` says which integer such a type stands
for. Expression constructors may drop it, so each operand goes through `restore_emulated_type` first.

Terms:
    narrow: 8 or 16 bits wide. A narrow integer is held in an i32 or u32, and is always normalized.
    normalized: sign-extended if its type is signed, and zero-extended otherwise.
    wide: 64 bits wide. A wide integer is held in a vec2u, low word first, and a vector of them in an array.
"""

from .bitcasts import build_bitcast
from .legalization import build_operator
from .representation import (
    convert_integer,
    convert_signedness,
    convert_to_index,
    get_components,
    get_known_scalar,
    join_components,
    make_integer_constant,
    normalize_integer,
    restore_emulated_type,
)

__all__ = [
    "build_bitcast",
    "build_operator",
    "convert_integer",
    "convert_signedness",
    "convert_to_index",
    "get_components",
    "get_known_scalar",
    "join_components",
    "make_integer_constant",
    "normalize_integer",
    "restore_emulated_type",
]
