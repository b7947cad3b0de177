"""A conservative alias analysis: the memory that each instruction may read and write."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....grammar import Op
from ....grammar.names import Decoration
from ....model import SPEC_CONSTANT_OPS, VARIABLE_OPS, Instruction, Module, Symbol
from ....model.pointers import ACCESS_CHAIN_OPS, COPY_OPS, get_base_symbol, iter_base_pointers
from .effects import is_non_semantic, is_pure, iter_users

_ADDRESS_OPS = ACCESS_CHAIN_OPS | COPY_OPS | VARIABLE_OPS | {Op.Phi, Op.Select, Op.ArrayLength, Op.FunctionParameter}
"""These take a pointer without accessing its pointee."""
_PATH_OPS = COPY_OPS | {Op.AccessChain, Op.InBoundsAccessChain}
_BUFFER = "StorageBuffer"
_ALIASING_CLASSES = {"Uniform": _BUFFER, "PhysicalStorageBuffer": _BUFFER}
_GENERIC = "Generic"


type _Path = tuple[int | None, ...]
type _Origin = tuple[Symbol, _Path | None]
"""The root of a pointer, and the indexes from it if they are known."""


class Location(NamedTuple):
    storage_class: str
    variable: Symbol | None = None
    """None if it may be any variable of `storage_class`."""
    path: _Path = ()
    """The indexes into `variable`; None for one that is not constant."""

    def can_overlap(self, other: Location) -> bool:
        if self.variable and other.variable:
            pairs = zip(self.path, other.path, strict=False)
            return self.variable is other.variable and all(None in pair or pair[0] == pair[1] for pair in pairs)
        return self.storage_class == other.storage_class or _GENERIC in (self.storage_class, other.storage_class)


_IMAGES = Location("Image")


class MemoryIndex:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._locations: dict[Symbol, set[Location]] = {}
        self._origins: dict[Symbol, _Origin] = {}
        self._writers: defaultdict[Symbol | None, defaultdict[Location, list[Instruction]]]
        self._writers = defaultdict(lambda: defaultdict(list))

    def add_writes(self, inst: Instruction) -> None:
        for location in self._iter_writes(inst):
            self._writers[location.variable][location].append(inst)

    def pop_writers(self, read: Location) -> Iterator[Instruction]:
        """Yield the instructions that may write to `read`, and remove those writes from the index."""
        for variable in (read.variable, None) if read.variable else [*self._writers]:
            writers = self._writers[variable]
            for location in [*filter(read.can_overlap, writers)]:
                yield from writers.pop(location)

    def iter_reads(self, inst: Instruction) -> Iterator[Location]:
        if inst.op in (Op.ImageRead, Op.ImageSparseRead):
            yield _IMAGES
        elif inst.op not in _ADDRESS_OPS and inst.op != Op.Store:
            yield from self._iter_operand_locations(inst, inst.operands)

    def _iter_writes(self, inst: Instruction) -> Iterator[Location]:
        if inst.op == Op.ImageWrite:
            yield _IMAGES
        elif inst.op in (Op.Store, Op.CopyMemory, Op.CopyMemorySized):
            yield from self._iter_operand_locations(inst, inst.operands[:1])
        elif not (inst.op in (Op.Load, Op.AtomicLoad, Op.ReturnValue) or is_pure(inst) or is_non_semantic(inst)):
            yield from self._iter_operand_locations(inst, inst.operands)

    def _iter_operand_locations(self, inst: Instruction, operands: list[object]) -> Iterator[Location]:
        """A call accesses memory only through the callee's instructions, unless the callee is imported."""
        callee = inst.operands[0].definition if inst.op == Op.FunctionCall else None
        if not (callee and callee.function and self._module.get_cfg(callee.function).blocks):
            for operand in operands:
                if isinstance(operand, Symbol) and operand.type.is_pointer:
                    yield from self._resolve_pointer(operand)

    def _resolve_pointer(self, pointer: Symbol) -> set[Location]:
        if pointer not in self._locations:
            self._locations[pointer] = self._compute_locations(pointer)
        return self._locations[pointer]

    def _compute_locations(self, pointer: Symbol) -> set[Location]:
        storage_class = pointer.type.storage_class or _GENERIC
        storage_class = _ALIASING_CLASSES.get(storage_class, storage_class)
        locations: set[Location] = set()
        worklist, visited = [pointer], {pointer}
        while worklist:
            root, path = self._find_origin(current := worklist.pop())
            if root.definition and root.definition.op in VARIABLE_OPS and not _can_alias(root):
                locations.add(Location(storage_class, root, path if path and current is pointer else ()))
            elif arguments := self._find_arguments(root):
                worklist += arguments - visited
                visited |= arguments
            else:
                locations.add(Location(storage_class))
        return locations

    def _find_origin(self, pointer: Symbol) -> _Origin:
        """The walk stops at a pointer that was resolved before, so a chain of any length takes linear time."""
        *derived, base = iter_base_pointers(
            pointer, lambda other: None if other in self._origins else get_base_symbol(other)
        )
        root, path = self._origins.get(base, (base, ()))
        for symbol in reversed(derived):
            path = _extend_path(path, symbol.definition)
            self._origins[symbol] = root, path
        return root, path

    def _find_arguments(self, symbol: Symbol) -> set[Symbol]:
        """Return what the calls of its function pass for `symbol`, if it is a parameter."""
        parameter = symbol.definition
        if not (parameter and parameter.op == Op.FunctionParameter and parameter.function):
            return set()
        header, source = parameter.function.header, self._module.source
        preceding = self._module.instructions[source.get_index(header) : source.get_index(parameter) + 1]
        position = sum(inst.op == Op.FunctionParameter for inst in preceding)
        calls = (inst for inst in iter_users(header.result) if inst.op == Op.FunctionCall) if header.result else ()
        return {argument for call in calls for argument in call.operands[position : position + 1]}


def _can_alias(variable: Symbol) -> bool:
    is_workgroup_block = variable.type.storage_class == "Workgroup" and variable.type.pointee.is_block
    return is_workgroup_block or variable.decorations.has(Decoration.Aliased)


def _extend_path(path: _Path | None, inst: Instruction | None) -> _Path | None:
    """A pointer offset or a reinterpretation has no known path."""
    if path is None or inst is None or inst.op not in _PATH_OPS:
        return None
    indexes = () if inst.op in COPY_OPS else (index.info for index in inst.operands[1:])
    return (*path, *(None if index.op in SPEC_CONSTANT_OPS else index.value for index in indexes))
