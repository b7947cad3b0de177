"""Subgroup and quad operations.

Terms:
    lane: an invocation's id in its subgroup.
"""

import math
from collections.abc import Callable
from functools import partial

from ...grammar import Op
from ...grammar.names import BuiltIn, ExecutionModel, GroupOperation
from ...model import CONSTANT_OPS, Symbol
from ..analysis.barriers import SUBGROUP_SCOPE
from ..ast.constructors import (
    cast_signedness,
    extract_parts,
    make_binary,
    make_call,
    make_composite,
    make_concrete,
    make_constant,
    make_conversion,
    make_index_access,
    make_literal,
    make_runtime_call,
    make_splat,
    make_u32,
    make_unary,
    with_type,
)
from ..ast.expressions import Constant, Effect, Expression
from ..ast.types import BOOL, U32, Scalar, TypeKind, WgslType, make_vector_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..memory.emitter import Emitter
from ..memory.operands import get_index_operand, get_typed_operand
from ..operators.arithmetic import ANY_SIGN, SIGNED, UNSIGNED
from ..operators.folding import build_number, defer_to_runtime
from ..operators.integers import (
    build_operator,
    convert_integer,
    convert_signedness,
    get_components,
    join_components,
    make_integer_constant,
)
from ..operators.polyfills import call_polyfill, declare_polyfill, get_implicit_input
from .instructions import LOWERINGS

_MAX_SUBGROUP_SIZE = 128
_QUAD_SIZE = 4
_BALLOT = make_vector_type(Scalar.U32, 4)
_U64 = make_vector_type(Scalar.U64, 1)
_WIDE_SUFFIX = "_u64"
"""Follows the name of an operation in that of the polyfill which reduces 64-bit integers."""

# The operation in the name of the WGSL function, and the signedness of its operand.
_REDUCTIONS = {
    **dict.fromkeys(("IAdd", "FAdd"), ("Add", ANY_SIGN)),
    **dict.fromkeys(("IMul", "FMul"), ("Mul", ANY_SIGN)),
    **{
        f"{prefix}{name}": (name, sign)
        for name in ("Min", "Max")
        for prefix, sign in (("F", ANY_SIGN), ("S", SIGNED), ("U", UNSIGNED))
    },
    **{f"{prefix}{name}": (name, ANY_SIGN) for name in ("And", "Or", "Xor") for prefix in ("Bitwise", "Logical")},
}
_SCAN_PREFIXES = {
    GroupOperation.Reduce: "",
    GroupOperation.InclusiveScan: "Inclusive",
    GroupOperation.ExclusiveScan: "Exclusive",
}
_IDENTITIES = {"Add": 0, "Mul": 1, "And": -1, "Or": 0, "Xor": 0}
_SHUFFLE_OPERATORS = {"ShuffleXor": "^", "ShuffleUp": "-", "ShuffleDown": "+"}
_QUAD_SWAPS = ("quadSwapX", "quadSwapY", "quadSwapDiagonal")


def _call_convergent(function: str, type: WgslType, *arguments: Expression) -> Expression:
    return make_runtime_call(function, type, *arguments, effect=Effect.CONVERGENT)


def _call_on_value(function: str, value: Expression, *arguments: Expression) -> Expression:
    """Call a `function` whose result has the type of `value`. WGSL's subgroup functions take no Booleans."""
    if value.type.kind is TypeKind.ARRAY:
        return make_composite(value.type, [_call_on_value(function, one, *arguments) for one in extract_parts(value)])
    if value.type.scalar is not Scalar.BOOL:
        return _call_convergent(function, value.type, make_concrete(value), *arguments)
    integer = value.type.with_scalar(Scalar.U32)
    return make_conversion(value.type, _call_convergent(function, integer, make_conversion(integer, value), *arguments))


def _get_unsigned(emitter: Emitter, operand: Symbol) -> Expression:
    return cast_signedness(get_index_operand(emitter, operand), UNSIGNED)


def _get_lane_id(emitter: Emitter) -> Expression:
    return get_implicit_input(emitter.database, BuiltIn.SubgroupLocalInvocationId)


def _get_lane_count(emitter: Emitter) -> Expression:
    return get_implicit_input(emitter.database, BuiltIn.SubgroupSize)


# Votes and reductions.


def _lower_vote(function: str, emitter: Emitter, *predicate: Symbol) -> Expression:
    type = emitter.result_type
    call_type = type.with_scalar(UNSIGNED) if type.is_integer else type
    return cast_signedness(_call_convergent(function, call_type, *map(emitter.get_operand, predicate)), type.scalar)


def _lower_all_equal(emitter: Emitter, operand: Symbol) -> Expression:
    value = get_typed_operand(emitter, operand)
    first = emitter.spill_to_let(_call_on_value("subgroupBroadcastFirst", value), "first")
    boolean = make_vector_type(Scalar.BOOL, value.type.component_count)
    if value.type.is_wide:
        is_equal = build_operator(emitter.database, Op.IEqual, boolean, [value, first])
    else:
        is_equal = make_binary("==", boolean, value, first)
    return _call_convergent("subgroupAll", BOOL, is_equal if boolean is BOOL else make_call("all", BOOL, is_equal))


def _lower_reduction(
    name: str, sign: Scalar, emitter: Emitter, operation: str, operand: Symbol, *cluster_size: Symbol
) -> Expression:
    if operation not in _SCAN_PREFIXES and operation != GroupOperation.ClusteredReduce:
        message = f"The group operation {operation} is not supported in WGSL; use Reduce, a scan or ClusteredReduce"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    database, type, value = emitter.database, emitter.result_type, get_typed_operand(emitter, operand)
    if sign is not ANY_SIGN:
        value = convert_signedness(database, value, sign.kind)
    reduce_value = partial(_build_reduction, emitter, operation, cluster_size)
    if type.is_wide:
        return join_components(type, [_reduce_wide(emitter, reduce_value, name, one) for one in get_components(value)])
    result = reduce_value(name, value)
    if not type.is_integer:
        return result
    # A sum or product of narrow integers may be any 32-bit value.
    range_type = value.type.with_scalar(value.type.scalar) if name in ("Add", "Mul") else value.type
    return convert_integer(database, with_type(result, range_type), type.source_scalar)


def _build_reduction(
    emitter: Emitter, operation: str, cluster_size: tuple[Symbol, ...], name: str, value: Expression
) -> Expression:
    prefix = _SCAN_PREFIXES.get(operation)
    if prefix is None:
        return _emulate_reduction(emitter, "subgroup_cluster", name, value, _get_unsigned(emitter, cluster_size[0]))
    if prefix and name not in ("Add", "Mul"):
        return _emulate_reduction(emitter, "subgroup_scan", name, value, make_literal(prefix == "Inclusive", BOOL))
    return _call_on_value(f"subgroup{prefix}{name}", value)


def _reduce_wide(
    emitter: Emitter, reduce_value: Callable[[str, Expression], Expression], name: str, value: Expression
) -> Expression:
    """Every minimum and maximum is an unsigned minimum, once the bits that order the other way are flipped."""
    if name in ("And", "Or", "Xor"):
        return reduce_value(name, value)
    scalar = value.type.source_scalar
    flipped_bits = {"Min": scalar.minimum, "Max": scalar.maximum}.get(name, 0)

    def flip_bits(operand: Expression) -> Expression:
        return make_binary("^", _U64, operand, make_integer_constant(flipped_bits, _U64)) if flipped_bits else operand

    operation = f"{'Min' if name == 'Max' else name}{_WIDE_SUFFIX}"
    declare_polyfill(emitter.database, f"subgroup{operation}", U32)
    return flip_bits(reduce_value(operation, flip_bits(with_type(value, _U64))))


def _emulate_reduction(
    emitter: Emitter, template: str, name: str, value: Expression, argument: Expression
) -> Expression:
    """Call a polyfill that reduces the whole subgroup several times, with the identity in the excluded lanes."""
    type = value.type.with_scalar(UNSIGNED) if value.type.scalar is Scalar.BOOL else value.type
    function = declare_polyfill(emitter.database, template, type, name)
    return _call_on_value(function, value, _build_identity(emitter, name.removesuffix(_WIDE_SUFFIX), type), argument)


def _build_identity(emitter: Emitter, name: str, type: WgslType) -> Expression:
    if not type.is_float:
        extremes = {"Min": type.source_scalar.maximum, "Max": type.source_scalar.minimum}
        return make_integer_constant((_IDENTITIES | extremes)[name], type)
    if name in _IDENTITIES:
        return make_constant(float(_IDENTITIES[name]), type)
    infinity = math.inf if name == "Min" else -math.inf
    return make_splat(build_number(emitter.database, infinity, make_vector_type(type.scalar, 1)), type.length)


# Shuffles.


def _lower_rotation(emitter: Emitter, operand: Symbol, delta: Symbol, cluster_size: Symbol | None = None) -> Expression:
    value, distance = emitter.get_operand(operand), _get_unsigned(emitter, delta)
    size = _get_unsigned(emitter, cluster_size) if cluster_size else _get_lane_count(emitter)
    return _call_on_value(
        "subgroupShuffle", value, call_polyfill(emitter.database, "rotated_lane", U32, distance, size)
    )


def _lower_shuffle(function: str, emitter: Emitter, operand: Symbol, lane_id: Symbol | None = None) -> Expression:
    value = emitter.get_operand(operand)
    if lane_id is None:
        return _call_on_value(function, value)
    lane = _get_unsigned(emitter, lane_id)
    if isinstance(lane, Constant) and lane.value < _MAX_SUBGROUP_SIZE:
        return _call_on_value(function, value, lane)
    function = "subgroupShuffle" if function == "subgroupBroadcast" else function
    return _call_on_value(function, value, defer_to_runtime(emitter.database, lane))


def _lower_relative_shuffle(name: str, emitter: Emitter, operand: Symbol, delta: Symbol) -> Expression:
    """WGSL's relative shuffles are indeterminate unless `delta` is uniform, which SPIR-V does not require."""
    if emitter.database.get_id_info(delta).op in CONSTANT_OPS:
        return _lower_shuffle(f"subgroup{name}", emitter, operand, delta)
    lane = make_binary(_SHUFFLE_OPERATORS[name], U32, _get_lane_id(emitter), _get_unsigned(emitter, delta))
    return _call_on_value("subgroupShuffle", emitter.get_operand(operand), lane)


def _lower_quad_broadcast(emitter: Emitter, operand: Symbol, index: Symbol) -> Expression:
    value, lane = emitter.get_operand(operand), _get_unsigned(emitter, index)
    if isinstance(lane, Constant) and lane.value < _QUAD_SIZE:
        return _call_on_value("quadBroadcast", value, lane)
    quad_start = make_binary("&", U32, _get_lane_id(emitter), make_unary("~", make_u32(_QUAD_SIZE - 1)))
    return _call_on_value("subgroupShuffle", value, make_binary("+", U32, quad_start, lane))


def _lower_quad_swap(emitter: Emitter, operand: Symbol, direction: Symbol) -> Expression:
    function = _QUAD_SWAPS[emitter.get_constant_operand(direction, "a quad swap's direction")]
    return _call_on_value(function, emitter.get_operand(operand))


# Ballots.


def _lower_bit_extraction(emitter: Emitter, ballot: Symbol, index: Symbol | None = None) -> Expression:
    lane = _get_unsigned(emitter, index) if index else _get_lane_id(emitter)
    word_index, bit_index = (make_binary(operator, U32, lane, make_u32(32)) for operator in "/%")
    if lane.value is None or lane.value >= _MAX_SUBGROUP_SIZE:
        word_index = defer_to_runtime(emitter.database, word_index)
    word = make_index_access(_get_unsigned(emitter, ballot), word_index)
    return make_conversion(BOOL, make_call("extractBits", U32, word, bit_index, make_u32(1)))


def _mask_ballot(emitter: Emitter, ballot: Symbol, operation: str) -> Expression:
    """Return the bits of `ballot` that the group `operation` covers."""
    count = _get_lane_count(emitter) if operation == GroupOperation.Reduce else _get_lane_id(emitter)
    if operation == GroupOperation.InclusiveScan:
        count = make_binary("+", U32, count, make_u32(1))
    mask = call_polyfill(emitter.database, "lanes_below", _BALLOT, count)
    return make_binary("&", _BALLOT, emitter.get_operand(ballot), mask)


def _lower_bit_count(emitter: Emitter, operation: str, ballot: Symbol) -> Expression:
    counts = make_call("countOneBits", _BALLOT, _mask_ballot(emitter, ballot, operation))
    total = make_call("dot", U32, counts, make_constant(1, _BALLOT))
    return convert_integer(emitter.database, total, emitter.result_type.source_scalar)


def _lower_bit_search(template: str, emitter: Emitter, ballot: Symbol) -> Expression:
    lane = call_polyfill(emitter.database, template, U32, _mask_ballot(emitter, ballot, GroupOperation.Reduce))
    return convert_integer(emitter.database, lane, emitter.result_type.source_scalar)


# By the opcode's name after `OpGroupNonUniform`.
_OPERATIONS: dict[str, Callable[..., Expression]] = {
    **{name: partial(_lower_vote, f"subgroup{name}") for name in ("Elect", "All", "Any", "Ballot")},
    **{name: partial(_lower_reduction, *reduction) for name, reduction in _REDUCTIONS.items()},
    **{name: partial(_lower_shuffle, f"subgroup{name}") for name in ("Broadcast", "BroadcastFirst", "Shuffle")},
    **{name: partial(_lower_relative_shuffle, name) for name in _SHUFFLE_OPERATORS},
    "AllEqual": _lower_all_equal,
    "QuadBroadcast": _lower_quad_broadcast,
    "QuadSwap": _lower_quad_swap,
    "RotateKHR": _lower_rotation,
    "InverseBallot": _lower_bit_extraction,
    "BallotBitExtract": _lower_bit_extraction,
    "BallotBitCount": _lower_bit_count,
    "BallotFindLSB": partial(_lower_bit_search, "lowest_lane"),
    "BallotFindMSB": partial(_lower_bit_search, "highest_lane"),
}
# The same operations in SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote, which have no Execution operand.
_UNSCOPED_OPS = {
    Op.SubgroupBallotKHR: "Ballot",
    Op.SubgroupFirstInvocationKHR: "BroadcastFirst",
    Op.SubgroupReadInvocationKHR: "Broadcast",
    Op.SubgroupAllKHR: "All",
    Op.SubgroupAnyKHR: "Any",
    Op.SubgroupAllEqualKHR: "AllEqual",
}


def _lower_unscoped(name: str, emitter: Emitter, *operands: object) -> Expression:
    if ExecutionModel.Vertex in emitter.database.get_execution_models([emitter.function]):
        message = "A WGSL vertex shader has no subgroup operations; move them to a compute or fragment shader"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    return _OPERATIONS[name](emitter, *operands)


def _lower_scoped(name: str, emitter: Emitter, scope: Symbol, *operands: object) -> Expression:
    if emitter.get_constant_operand(scope, "a scope") != SUBGROUP_SCOPE:
        message = "WGSL has group operations only with Subgroup scope; combine subgroups through workgroup memory"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    return _lower_unscoped(name, emitter, *operands)


LOWERINGS.update({f"OpGroupNonUniform{name}": partial(_lower_scoped, name) for name in _OPERATIONS})
LOWERINGS.update({op: partial(_lower_unscoped, name) for op, name in _UNSCOPED_OPS.items()})
