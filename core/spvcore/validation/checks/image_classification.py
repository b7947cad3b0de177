"""Classification of image opcodes and image formats."""

from ...grammar import CORE, Op

_SAMPLE_OPS = [
    op for op in CORE.by_name if op.startswith((Op.Image + "Sample", Op.Image + "SparseSample")) and "Lod" in op
]
GATHER_OPS = (Op.ImageGather, Op.ImageDrefGather, Op.ImageSparseGather, Op.ImageSparseDrefGather)
FETCH_OPS = (Op.ImageFetch, Op.ImageSparseFetch)
READ_OPS = (Op.ImageRead, Op.ImageSparseRead)
RESERVED_SAMPLE_OPS = [op for op in _SAMPLE_OPS if "SparseSampleProj" in op]
TEXEL_OPS = frozenset({*_SAMPLE_OPS, *GATHER_OPS, *FETCH_OPS, *READ_OPS, Op.ImageWrite}.difference(RESERVED_SAMPLE_OPS))
BLOCK_MATCH_WINDOW_OPS = (Op.ImageBlockMatchWindowSSDQCOM, Op.ImageBlockMatchWindowSADQCOM)
BLOCK_MATCH_OPS = (
    Op.ImageBlockMatchSSDQCOM,
    Op.ImageBlockMatchSADQCOM,
    Op.ImageBlockMatchGatherSSDQCOM,
    Op.ImageBlockMatchGatherSADQCOM,
    *BLOCK_MATCH_WINDOW_OPS,
)
PROCESSING_OPS = (Op.ImageSampleWeightedQCOM, Op.ImageBoxFilterQCOM, *BLOCK_MATCH_OPS)


def get_format_signedness(format: str) -> bool | None:
    """Return whether the integer image format `format` is signed, or None if its texels are read as floats."""
    return not format.endswith("ui") if format.endswith("i") else None
