"""Fragment inputs that differ between Vulkan and WGSL when the shader runs once for each sample.

Vulkan's FragCoord is then the sample's location, and WGSL's `position` may be the pixel center. The location depends on
the pipeline's sample count, which a WGSL shader cannot query.
"""

from collections.abc import Iterable, Iterator

from ...grammar import Op
from ...grammar.names import BuiltIn, Decoration, StorageClass
from ...model import Instruction, Symbol
from ..errors import UNSUPPORTED_BUILT_IN, TranslationError
from ..opcodes import get_instruction_key, make_glsl_key
from ..query import QueryDatabase, query
from .usage import get_parameters

_FLAG = "--sample-count"
_TRUNCATING_KEYS = frozenset({Op.ConvertFToS, Op.ConvertFToU, make_glsl_key("Floor"), make_glsl_key("Trunc")})
"""These give the same result for every location within a pixel."""


def has_sample_shading(database: QueryDatabase, interface: Iterable[Symbol]) -> bool:
    """Return whether a variable in a fragment entry point's `interface` makes it run once for each sample."""
    for variable in interface:
        decorations = database.get_decorations(variable)
        if variable.type.storage_class != StorageClass.Input:
            continue
        if decorations.get_value(Decoration.BuiltIn) in (BuiltIn.SampleId, BuiltIn.SamplePosition):
            return True
        block = variable.type.pointee.innermost.symbol
        member_decorations = database.get_decorations(block) if block else ()
        if any(decoration.name == Decoration.Sample for decoration in (*decorations, *member_decorations)):
            return True
    return False


def needs_sample_location(database: QueryDatabase, frag_coord: Symbol) -> bool:
    """Return whether `frag_coord` must be moved from the pixel center. Raises TranslationError if that is unknown."""
    if not _is_fraction_used(database, frag_coord):
        return False
    if database.options.sample_count is None:
        message = (
            "With sample shading, FragCoord is the sample's location, which WGSL can compute only from the "
            f"pipeline's sample count; give it with {_FLAG} 1 or {_FLAG} 4"
        )
        raise TranslationError(UNSUPPORTED_BUILT_IN, message, database.find_definition(frag_coord), f"{_FLAG} 4")
    return database.options.sample_count > 1


@query
def _is_fraction_used(database: QueryDatabase, frag_coord: Symbol) -> bool:
    """Return whether a result may depend on the fractional part of the x or y component of `frag_coord`."""
    worklist = [(frag_coord, 0), (frag_coord, 1)]
    visited = set(worklist)
    while worklist:
        symbol, component = worklist.pop()
        for user in sorted(database.get_users(symbol)):
            for copy in _iter_copies(database, user, symbol, component):
                if copy is None:
                    return True
                if copy not in visited:
                    visited.add(copy)
                    worklist.append(copy)
    return False


def _iter_copies(
    database: QueryDatabase, user: Instruction, symbol: Symbol, component: int
) -> Iterator[tuple[Symbol, int] | None]:
    """Yield each id and component into which `user` copies `component` of `symbol`, or None for any other use."""
    operands, result = user.operands, user.result
    infos = {operand: database.get_id_info(operand) for operand in user.ids}
    if get_instruction_key(user) in _TRUNCATING_KEYS:
        return
    if user.op == Op.Store:
        target = operands[0]
        is_local = infos[target].op == Op.Variable and target.type.storage_class == StorageClass.Function
        if operands[1] is symbol:
            yield (target, component) if is_local else None
    elif user.op == Op.FunctionCall:
        # A callee that copies from one pointer parameter to another is caught at its OpStore.
        pairs = zip(get_parameters(database, operands[0]), operands[1:], strict=False)
        yield from ((parameter, component) for parameter, argument in pairs if argument is symbol)
    elif result and user.op in (Op.Load, Op.CopyObject):
        yield result, component
    elif result and user.op == Op.CompositeExtract:
        if operands[1] == component:
            yield result, 0
    elif result and user.op == Op.AccessChain and len(operands) == 2:
        index = infos[operands[1]]
        if index.op != Op.Constant or index.value == component:
            yield result, 0
    elif result and user.op == Op.VectorShuffle:
        first, second, *indexes = operands
        starts = [start for vector, start in ((first, 0), (second, first.type.count)) if vector is symbol]
        yield from ((result, position) for position, index in enumerate(indexes) if index - component in starts)
    else:
        yield None
