"""Chooses the WGSL name of each id and struct member.

A name depends only on the other names of its scope, never on the order of translation, so a hover shows the same name
as the whole translation.

Terms:
    derived name: a module-scope name with a suffix, for something that the translator declares beside it.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Function, Instruction, Symbol
from ..ast.keywords import KEYWORDS, is_identifier
from ..query import QueryDatabase, eager_query, query
from .identifiers import assign_unique_names, is_reserved, make_declarable_name, sanitize_identifier

type GlobalOwner = Symbol | Instruction | tuple[Symbol, int]
"""An id, an OpEntryPoint, or a variable and the index of one of its built-in members."""

_DECLARED_OPS = frozenset(
    {Op.Function, Op.Variable, Op.TypeStruct, Op.ConstantComposite, Op.ConstantCompositeReplicateEXT}
    | {Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse, Op.SpecConstantOp}
    | {Op.SpecConstantComposite, Op.SpecConstantCompositeReplicateEXT}
)
# How the suffix of a derived name begins. None ends in a bare number, so numbering a local always avoids them.
_DERIVED_SUFFIX = re.compile(r"_(sampler|comparison|stored|value|atomic|out|at\d+|for)(?=_|$)")
# A disassembler spells an id whose OpName is empty as %_, %__0 and so on.
_EMPTY_SPELLING = re.compile(r"_(_\d+)?")
_NUMBERED_NAME = re.compile(r"x_\d+_*")
# The variables in which glslang and DXC pass arguments and hold intermediate results.
_COMPILER_TEMPORARY = re.compile(r"param|(param|temp)_var_.+")
_MAX_BATCH_COUNT = 32
_MIN_BATCH_SIZE = 64


class _NamePriority(IntEnum):
    ENTRY_POINT = auto()
    OP_NAME = auto()
    ID_SPELLING = auto()
    ID_NUMBER = auto()


@dataclass(slots=True)
class _NameRequest:
    priority: _NamePriority
    inst: Instruction
    name: str


_get_request_order = attrgetter("priority", "inst.order_key", "name")


def _request_name(
    symbol: Symbol, definition: Instruction, op_names: Sequence[Instruction], default: str = "unnamed"
) -> _NameRequest:
    for inst in op_names:
        if name := make_declarable_name(inst.template.operands[1].value):
            return _NameRequest(_NamePriority.OP_NAME, inst, name)
    spelling = symbol.name[1:]
    if spelling.isdigit():
        return _NameRequest(_NamePriority.ID_NUMBER, definition, f"x_{spelling}")
    name = default if _EMPTY_SPELLING.fullmatch(spelling) else make_declarable_name(spelling) or default
    return _NameRequest(_NamePriority.ID_SPELLING, definition, name)


def _request_id_name(
    database: QueryDatabase, symbol: Symbol, definition: Instruction, default: str = "unnamed"
) -> _NameRequest:
    return _request_name(symbol, definition, database.get_annotations(symbol, Op.Name), default)


def _sort_requests[Owner: Hashable](requests: dict[Owner, _NameRequest]) -> list[tuple[Owner, str]]:
    """Sort by priority, and then in text order."""
    keys = dict(zip(requests, map(_get_request_order, requests.values()), strict=True))
    return [(owner, requests[owner].name) for owner in sorted(requests, key=keys.__getitem__)]


# Module scope.


@eager_query
def _group_into_batches(database: QueryDatabase) -> dict[int, list[Instruction]]:
    """Requests are computed in batches, so that one new name among thousands costs only its batch."""
    batches, definitions = defaultdict(list), database.find_globals(*_DECLARED_OPS)
    # A power of two, so that the count rarely changes.
    batch_count = min(1 << (len(definitions) // (2 * _MIN_BATCH_SIZE)).bit_length(), _MAX_BATCH_COUNT)
    for inst in definitions:
        batches[hash(inst.result and inst.result.name) % batch_count].append(inst)
    return batches


@eager_query
def _get_batch(database: QueryDatabase, number: int) -> list[Instruction]:
    return _group_into_batches(database).get(number, [])


@eager_query
def _collect_batch_requests(database: QueryDatabase, number: int) -> dict[GlobalOwner, _NameRequest]:
    requests: dict[GlobalOwner, _NameRequest] = {}
    for inst in _get_batch(database, number):
        # The function of exactly one entry point has that entry point's name.
        if (symbol := inst.result) and len(database.get_annotations(symbol, Op.EntryPoint)) != 1:
            requests[symbol] = _request_id_name(database, symbol, inst)
            if inst.op == Op.Variable:
                requests |= _collect_block_requests(database, inst, symbol)
    return requests


def _collect_block_requests(
    database: QueryDatabase, inst: Instruction, variable: Symbol
) -> dict[GlobalOwner, _NameRequest]:
    """An unnamed block variable is named after its type, and each member of a block of built-ins is a variable."""
    block = inst.type.pointee.symbol if inst.type.pointee.is_struct else None
    if block is None:
        return {}
    type_name = _request_id_name(database, block, inst).name
    default = make_declarable_name(type_name.lower() if type_name.isupper() else type_name[0].lower() + type_name[1:])
    requests: dict[GlobalOwner, _NameRequest] = {variable: _request_id_name(database, variable, inst, default)}
    built_ins = [decoration for decoration in database.get_decorations(block) if decoration.name == Decoration.BuiltIn]
    member_names = _read_member_names(database, block) if built_ins else {}
    for decoration in built_ins:
        if decoration.member is not None:
            name = make_declarable_name(member_names.get(decoration.member) or f"gl_{decoration.value}")
            requests[variable, decoration.member] = _NameRequest(_NamePriority.ID_SPELLING, inst, name)
    return requests


@eager_query
def _collect_global_requests(database: QueryDatabase) -> dict[GlobalOwner, _NameRequest]:
    requests: dict[GlobalOwner, _NameRequest] = {}
    for entry in database.find_by_opcode(Op.EntryPoint):
        text = entry.operands[2]
        name = text if is_identifier(text) and not is_reserved(text) else make_declarable_name(text) or "main"
        requests[entry] = _NameRequest(_NamePriority.ENTRY_POINT, entry, name)
    for number in _group_into_batches(database):
        requests |= _collect_batch_requests(database, number)
    return requests


class _AssignedNames[Owner](NamedTuple):
    by_owner: dict[Owner, str]
    taken: frozenset[str]


@eager_query
def _assign_global_names(database: QueryDatabase) -> _AssignedNames[GlobalOwner]:
    """Any new name changes this result, so translations use narrower queries, whose results mostly stay the same."""
    names = assign_unique_names(_sort_requests(_collect_global_requests(database)))
    return _AssignedNames(names, frozenset(names.values()))


@eager_query
def get_global_name(database: QueryDatabase, owner: GlobalOwner) -> str:
    if isinstance(owner, Symbol) and len(entries := database.get_annotations(owner, Op.EntryPoint)) == 1:
        owner = entries[0]
    if name := _assign_global_names(database).by_owner.get(owner):
        return name
    if isinstance(owner, Symbol):
        return _request_id_name(database, owner, database.get_definition(owner)).name
    return "unnamed"


@eager_query
def derive_name(database: QueryDatabase, base: str, suffix: str) -> str:
    """Return a derived name. No local name shadows it."""
    assert _DERIVED_SUFFIX.match(f"_{suffix}")
    name, taken = f"{base}_{suffix}", _assign_global_names(database).taken
    while name in taken:
        name += "_"
    return name


def _may_shadow(global_names: frozenset[str], name: str) -> bool:
    """Return whether a local called `name` could shadow one of `global_names`, or a name derived from one."""
    if name in global_names or "_" not in name or name.rpartition("_")[2].isdigit():
        return name in global_names
    return any(name[: suffix.start()] in global_names for suffix in _DERIVED_SUFFIX.finditer(name))


@eager_query
def _may_shadow_global(database: QueryDatabase, name: str) -> bool:
    return _may_shadow(_assign_global_names(database).taken, name)


@eager_query
def _get_numbered_global_names(database: QueryDatabase) -> frozenset[str]:
    return frozenset(filter(_NUMBERED_NAME.fullmatch, _assign_global_names(database).taken))


# Function scope.


@eager_query
def _collect_local_requests(database: QueryDatabase, function: Function) -> list[tuple[Symbol, str]]:
    return _sort_requests(
        {
            inst.result: _request_name(inst.result, inst, op_names)
            for inst, op_names in database.get_named_locals(function).items()
            if inst.result and inst.op != Op.Label
        }
    )


@eager_query
def _assign_local_names(database: QueryDatabase, function: Function) -> _AssignedNames[Symbol]:
    is_taken = partial(_may_shadow, _assign_global_names(database).taken)
    names = assign_unique_names(_collect_local_requests(database, function), is_taken)
    return _AssignedNames(names, frozenset(names.values()))


@eager_query
def _get_source_names(database: QueryDatabase, function: Function) -> dict[Symbol, str]:
    """Shared, because the preview of each instruction creates a `LocalNames`."""
    return dict(_collect_local_requests(database, function))


class LocalNames:
    """The names in one function. Most ids are numbered, and those are named only on request."""

    def __init__(self, database: QueryDatabase, function: Function | None) -> None:
        self._database, self._function = database, function
        self._names, self._taken = _assign_local_names(database, function) if function else ({}, frozenset())
        self.source_names = _get_source_names(database, function) if function else {}
        """The ids that the author named, each with that name, which may not be unique."""
        self._numbered_globals = _get_numbered_global_names(database)
        self._last_numbers: dict[str, int] = {}
        self._allocated: set[str] = set()

    def get_name(self, symbol: Symbol) -> str:
        if name := self._names.get(symbol):
            return name
        definition = self._database.find_definition(symbol)
        if definition and definition.function is not self._function and self._database.is_named(symbol):
            return _request_id_name(self._database, symbol, definition).name
        spelling = symbol.name[1:]
        name = f"x_{spelling}" if spelling.isdigit() else make_declarable_name(spelling) or "unnamed"
        while name in self._taken or name in self._numbered_globals:
            name += "_"
        return name

    def get_source_name(self, symbol: Symbol) -> str:
        """Return the name that the author gave `symbol`, which may not be unique, or an empty string."""
        name = self.source_names.get(symbol, "")
        is_temporary = _COMPILER_TEMPORARY.fullmatch(name) and self._database.get_id_info(symbol).op == Op.Variable
        return "" if is_temporary else name

    def allocate_name(self, prefix: str) -> str:
        """Return a new name for a temporary."""
        name = prefix
        while not self.is_available(name):
            number = self._last_numbers[prefix] = self._last_numbers.get(prefix, 0) + 1
            name = f"{prefix}_t{number}" if prefix == "x" else f"{prefix}_{number}"
        self._allocated.add(name)
        return name

    def is_available(self, name: str) -> bool:
        is_taken = name in self._taken or name in self._allocated or _NUMBERED_NAME.fullmatch(name)
        return not is_taken and not _may_shadow_global(self._database, name)


# Struct members.


def _read_member_names(database: QueryDatabase, struct: Symbol) -> dict[int, str]:
    """Return the OpMemberName names of `struct` as identifiers, in text order."""
    names: dict[int, str] = {}
    for inst in database.get_annotations(struct, Op.MemberName):
        _, index, text = inst.operands
        if name := sanitize_identifier(text):
            names.setdefault(index, f"{name}_" if name in KEYWORDS else name)
    return names


@query
def get_member_names(database: QueryDatabase, struct: Symbol) -> dict[int, str]:
    count = len(database.get_definition(struct).template.operands)
    named = {index: name for index, name in _read_member_names(database, struct).items() if index < count}
    unnamed = {index: f"field{index}" for index in range(count) if index not in named}
    return assign_unique_names([*named.items(), *unnamed.items()])
