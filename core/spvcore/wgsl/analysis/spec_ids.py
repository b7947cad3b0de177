"""Decides which specialization constants can be overrides.

Terms:
    fixed: a SpecId whose value WGSL needs at compile time, as for an array length, and which takes its default.
    required: a SpecId whose constants have different defaults, so that no value can be assumed.
"""

from collections.abc import Iterator

from ...grammar import CORE, Op
from ...grammar.names import Decoration, ImageOperands
from ...model import SPEC_CONSTANT_OPS, Instruction, Symbol
from ..errors import BAD_SPEC, TranslationError
from ..query import QueryDatabase, query

SPECIALIZABLE_OPS = (Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse)
ARRAY_LENGTH_USE = "an array's length"

_SAMPLE_OPS = tuple(name for name in CORE.by_name if name.startswith("OpImageSample"))


@query
def group_by_spec_id(database: QueryDatabase) -> dict[int, list[Symbol]]:
    """Return the constants that have each SpecId, in text order."""
    groups: dict[int, list[Symbol]] = {}
    for inst in database.find_globals(*SPECIALIZABLE_OPS):
        if inst.result and not inst.template.is_malformed:
            spec_id = database.get_decorations(inst.result).get_value(Decoration.SpecId)
            if spec_id is not None:
                groups.setdefault(spec_id, []).append(inst.result)
    return groups


def _iter_compile_time_operands(database: QueryDatabase) -> Iterator[tuple[Symbol, str]]:
    """Yield each operand whose value WGSL must know at compile time, with a description of its use."""
    for inst in database.find_by_opcode(Op.ImageGather):
        yield inst.operands[2], "a gather's component"
    for inst in database.find_by_opcode(Op.GroupNonUniformQuadSwap):
        yield inst.operands[2], "a quad swap's direction"
    for inst in database.find_by_opcode(*_SAMPLE_OPS):
        for parsed, operand in zip(inst.template.operands, inst.operands, strict=True):
            if parsed.parent_enumerant == ImageOperands.ConstOffset:
                yield operand, "a sample's offset"
    # Last, so that a SpecId is attributed to an array only if nothing else needs it.
    for inst in database.find_by_opcode(Op.TypeArray):
        yield inst.operands[1], ARRAY_LENGTH_USE


@query
def find_compile_time_uses(database: QueryDatabase) -> dict[int, str]:
    """Return the SpecIds whose values WGSL needs at compile time, each with a description of one such use."""
    uses: dict[int, str] = {}
    visited: set[Symbol] = set()
    for symbol, use in _iter_compile_time_operands(database):
        for spec_id in _iter_spec_ids(database, symbol, visited):
            uses.setdefault(spec_id, use)
    return uses


def _iter_spec_ids(database: QueryDatabase, root: Symbol, visited: set[Symbol]) -> Iterator[int]:
    """Yield the SpecIds that `root` depends on, skipping the ids in `visited` and adding to it."""
    worklist = [root]
    while worklist:
        if (symbol := worklist.pop()) not in visited:
            visited.add(symbol)
            if (spec_id := database.get_decorations(symbol).get_value(Decoration.SpecId)) is not None:
                yield spec_id
            if (inst := database.find_definition(symbol)) and inst.op in SPEC_CONSTANT_OPS:
                worklist += inst.ids


@query
def find_required_spec_ids(database: QueryDatabase) -> frozenset[int]:
    """Return the required SpecIds to which --spec gives no value."""

    def get_default_words(symbol: Symbol) -> tuple[int, ...]:
        inst = database.get_definition(symbol)
        operands = inst.template.operands
        return tuple(operands[0].encoded) if operands else (inst.op == Op.SpecConstantTrue,)

    groups = group_by_spec_id(database)
    conflicting = (spec_id for spec_id, group in groups.items() if len(set(map(get_default_words, group))) > 1)
    return frozenset(conflicting).difference(dict(database.options.spec))


def find_required_dependency(database: QueryDatabase, constant: Symbol) -> int | None:
    """Return one of `find_required_spec_ids` that `constant` depends on."""
    required = find_required_spec_ids(database)
    return min(required.intersection(_iter_spec_ids(database, constant, set())), default=None) if required else None


def make_required_value_error(spec_id: int, use: str, inst: Instruction) -> TranslationError:
    flag = f"--spec {spec_id}=VALUE"
    message = f"The constants with SpecId {spec_id} have different defaults, and {use} cannot be an override here"
    return TranslationError(BAD_SPEC, f"{message}; set the value with {flag}", inst, flag, cause=flag)
