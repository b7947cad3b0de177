"""The keywords, reserved words and predeclared names of WGSL."""

import re

from .unicode import can_continue_identifier


def _split_names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The specification's keywords and reserved words. Nothing may have these names.
KEYWORDS = _split_names("""
    alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if let
    loop override requires return struct switch true var while
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast
    catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
    export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
    readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
    static static_assert static_cast std subroutine super target template this thread_local throw trait try type
    typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
    writeonly yield
""")

# Types, enumerants and functions. A declaration may have one of these names, but then hides what it stands for.
_PREDECLARED = _split_names("""
    array atomic bool f16 f32 i32 ptr sampler sampler_comparison u32
    function immediate private read read_write storage uniform workgroup write
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh bitcast ceil clamp cos cosh countLeadingZeros
    countOneBits countTrailingZeros cross degrees determinant distance dot dot4I8Packed dot4U8Packed exp exp2
    extractBits faceForward firstLeadingBit firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length
    log log2 max min mix modf normalize pow quantizeToF16 radians reflect refract reverseBits round saturate select
    sign sin sinh smoothstep sqrt step tan tanh transpose trunc
    storageBarrier textureBarrier workgroupBarrier workgroupUniformLoad
""")
SUBGROUP_FUNCTIONS = _split_names("""
    quadBroadcast quadSwapDiagonal quadSwapX quadSwapY subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot
    subgroupBroadcast subgroupBroadcastFirst subgroupElect subgroupExclusiveAdd subgroupExclusiveMul
    subgroupInclusiveAdd subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle
    subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor subgroupXor
""")
_PREDECLARED_FAMILIES = re.compile(
    r"""
    vec[234][fhiu]? | mat[234]x[234][fh]?
    | texture_(depth_|storage_)?(multisampled_)?([123]d|cube)(_array)? | texture_external
    | (r|rg|rgba|bgra|rgb10a2|rg11b10)(8|16|32)?([us]norm|[us]int|u?float)
    | (dpdx|dpdy|fwidth)(Coarse|Fine)? | (un)?pack[24]x\w+
    | atomic(Load|Store|Add|Sub|Max|Min|And|Or|Xor|Exchange|CompareExchangeWeak)
    | texture(Dimensions|Gather(Compare)?|Load|Num(Layers|Levels|Samples)|Store)
    | textureSample(BaseClampToEdge|Bias|Compare|CompareLevel|Grad|Level)?
    """,
    re.VERBOSE,
)


def is_predeclared(name: str) -> bool:
    return name in _PREDECLARED or name in SUBGROUP_FUNCTIONS or bool(_PREDECLARED_FAMILIES.fullmatch(name))


def is_identifier(name: str) -> bool:
    is_well_formed = name.isidentifier() and can_continue_identifier(name)
    return is_well_formed and name != "_" and not name.startswith("__") and name not in KEYWORDS
