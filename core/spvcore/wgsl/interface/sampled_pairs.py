"""Finds which textures are used with which samplers, through function calls too."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..ast.declarations import Declaration, FunctionDeclaration
from ..ast.expressions import Call, Expression, Global, Identifier, Local
from ..globals.textures import SAMPLER
from ..printer import print_declaration
from ..query import ResultCache

type _Handle = str | int | None
"""The name of a module-scope variable, or the index of a parameter. None for any other argument."""
type _Pair = tuple[_Handle, _Handle]
"""A texture and a sampler."""


class _HandleCall(NamedTuple):
    callee: str
    arguments: tuple[_Handle, ...]
    pairs: tuple[_Pair, ...]
    """Those that it forms if `callee` is a built-in function or a polyfill, whose sampler follows its texture."""


def find_sampled_pairs(declarations: Sequence[Declaration], cache: ResultCache) -> set[tuple[str, str]]:
    """Return the names of each texture and non-comparison sampler that are arguments of one built-in function."""
    functions = [one for one in declarations if type(one) is FunctionDeclaration]
    names = [function.name for function in functions]
    return cache.get_result(_propagate_pairs, names, cache.map_results(_find_handle_calls, functions))


def _find_handle_calls(function: FunctionDeclaration) -> set[_HandleCall]:
    """Return the calls that have a texture or sampler among their arguments."""
    indexes = {parameter.local: index for index, parameter in enumerate(function.parameters)}
    calls = print_declaration(function).calls
    return {_describe_call(call, indexes) for call in calls if any(map(_is_handle, call.operands))}


def _is_handle(node: Expression) -> bool:
    return node.type.kind is SAMPLER.kind


def _describe_call(call: Call, parameter_indexes: Mapping[Local, int]) -> _HandleCall:
    def get_handle(argument: Expression) -> _Handle:
        if not isinstance(argument, Identifier):
            return None
        symbol = argument.symbol
        return symbol.name if isinstance(symbol, Global) else parameter_indexes.get(symbol)

    arguments = tuple(map(get_handle, call.operands))
    adjacent = zip(pairwise(arguments), call.operands[1:], strict=True)
    return _HandleCall(call.function, arguments, tuple(pair for pair, second in adjacent if second.type == SAMPLER))


def _propagate_pairs(function_names: Sequence[str], calls: Sequence[set[_HandleCall]]) -> set[tuple[str, str]]:
    """`calls` has those of each function. Each function follows its callees."""
    found: set[tuple[str, str]] = set()
    # For each function so far, the pairs that involve its parameters.
    open_pairs: dict[str, set[_Pair]] = {}
    for name, own_calls in zip(function_names, calls, strict=True):
        pairs = {pair for call in own_calls for pair in _iter_pairs(call, open_pairs.get(call.callee))}
        complete = {(first, second) for first, second in pairs if isinstance(first, str) and isinstance(second, str)}
        found |= complete
        open_pairs[name] = pairs - complete
    return found


def _iter_pairs(call: _HandleCall, callee_pairs: set[_Pair] | None) -> Iterator[_Pair]:
    """`callee_pairs` is None for a built-in function or a polyfill."""
    if callee_pairs is None:
        yield from call.pairs
        return
    arguments: dict[_Handle, _Handle] = dict(enumerate(call.arguments))
    for pair in callee_pairs:
        texture, sampler = (handle if isinstance(handle, str) else arguments.get(handle) for handle in pair)
        yield texture, sampler
