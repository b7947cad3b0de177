"""The nodes of the model. They refer to each other in cycles, so they share one file.

An `Instruction` refers to each of its ids through a `Symbol`, and belongs to a `Block` and a `Function`. A symbol's
`IdInfo` holds what its users can know about it: its opcode, `Type` and constant value. A type holds the symbol that
declares it and that symbol's `DecorationSet`, whose entries refer back to instructions.

`IdInfo`, `Type` and `DecorationSet` are immutable. An edit replaces them, so identity shows whether one has changed.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, Final, NamedTuple

from ..grammar import InstructionSet, Op, get_core_set
from ..syntax.numbers import NumberType
from ..syntax.templates import ID_PLACEHOLDER, InstructionTemplate, ParsedOperand
from .opcodes import (
    ARRAY_OPS,
    COOPERATIVE_MATRIX_OPS,
    DECORATE_OPS,
    DIRECT_OR_GROUP_DECORATE_OPS,
    MEMBER_DECORATE_OPS,
    POINTER_OPS,
    SCALAR_OPS,
    SPEC_CONSTANT_OPS,
    VECTOR_OPS,
)
from .sections import LayoutState

_PLAIN_DATA_OPS = SCALAR_OPS | VECTOR_OPS | ARRAY_OPS | {Op.TypeMatrix, Op.TypeStruct}
_SCALAR_COMPOSITE_OPS = VECTOR_OPS | COOPERATIVE_MATRIX_OPS | {Op.TypeMatrix}
_OPAQUE_OPS = POINTER_OPS | {Op.TypeFunction, Op.TypeImage, Op.TypeSampledImage}

get_order_key = attrgetter("order_key")


class Symbol:
    """An id, interned by name. It exists as long as an instruction refers to it."""

    __slots__ = ("_decorations", "annotations", "definition", "info", "name", "occurrences", "redefinitions")

    def __init__(self, name: str) -> None:
        self.name = name
        self.info: IdInfo = UNKNOWN
        self.definition: Instruction | None = None
        """The first defining instruction in text order."""
        self.redefinitions: Sequence[Instruction] = ()
        self.occurrences: set[Instruction] = set()
        """Every instruction in which it occurs, including its definition."""
        self.annotations: Sequence[Instruction] = ()
        """The names, decorations, entry points, execution modes and forward pointers that target it, in order."""
        self._decorations: DecorationSet | None = NO_DECORATIONS

    @property
    def type(self) -> Type:
        """The type of the value, or NO_TYPE if the id is not a value."""
        type = self.info.type
        return NO_TYPE if type is None else type

    @property
    def declared_type(self) -> Type:
        """The type that the id declares, a function's OpTypeFunction, or NO_TYPE."""
        type = self.info.declared_type
        return NO_TYPE if type is None else type

    @property
    def decorations(self) -> DecorationSet:
        if self._decorations is None:
            self._decorations = DecorationSet.from_symbol(self)
        return self._decorations

    def invalidate_decorations(self) -> None:
        self._decorations = None

    def __repr__(self) -> str:
        return self.name


class Instruction:
    __slots__ = ("block", "function", "ids", "layout_state", "op", "order_key", "result", "template")

    def __init__(self, template: InstructionTemplate, ids: list[Symbol], order_key: int) -> None:
        self.template = template
        self.op = template.op
        self.ids = ids
        """In text order, including the result id."""
        self.result = ids[template.result.id_index or 0] if template.result else None
        self.order_key = order_key
        """Sorts instructions in text order. Edits can reassign keys, so compare them but never store one."""
        self.function: Function | None = None
        self.block: Block | None = None
        self.layout_state = LayoutState.MODULE_LEVEL

    @property
    def type(self) -> Type:
        """Its Result Type, or NO_TYPE."""
        operand = self.template.result_type
        return NO_TYPE if operand is None or operand.id_index is None else self.ids[operand.id_index].declared_type

    @property
    def operands(self) -> list[Any]:
        """The operands after the result id: a Symbol for each id, and `ParsedOperand.value` for each literal."""
        ids = self.ids
        return [
            operand.value if operand.id_index is None else ids[operand.id_index] for operand in self.template.operands
        ]

    @property
    def declares_type(self) -> bool:
        return self.template.spec is not None and self.template.spec.declares_type

    def get_id_tokens(self) -> list[tuple[int, Symbol]]:
        """Return each id with the index of its token, even if the instruction is malformed."""
        resolved = self.template.resolved_words
        token_indexes = (
            index
            for index, token in enumerate(self.template.tokens)
            if token == ID_PLACEHOLDER or index in resolved or (index == 0 and token.startswith(f"{ID_PLACEHOLDER}="))
        )
        return list(zip(token_indexes, self.ids, strict=True))

    def get_symbol(self, parsed_operand: ParsedOperand) -> Symbol | None:
        return None if parsed_operand.id_index is None else self.ids[parsed_operand.id_index]

    def __lt__(self, other: Instruction) -> bool:
        return self.order_key < other.order_key

    def __repr__(self) -> str:
        names = {index: symbol.name for index, symbol in self.get_id_tokens()}
        return " ".join(names.get(index, token) for index, token in enumerate(self.template.tokens))


class Block:
    """A basic block. Its edges and dominance are valid only after `Module.get_cfg` of its function."""

    __slots__ = (
        "dom_tree_end",
        "dom_tree_start",
        "dominator",
        "label",
        "merge",
        "predecessors",
        "successors",
        "terminator",
    )

    def __init__(self, label: Instruction) -> None:
        self.label = label
        self.merge: Instruction | None
        self.terminator: Instruction | None
        self.successors: list[Block]
        """Without duplicates, in the order of the terminator's operands."""
        self.predecessors: list[Block]
        self.dominator: Block | None
        """The immediate dominator. None for the entry block and for unreachable blocks."""
        self.dom_tree_start: int
        """With `dom_tree_end`, its preorder interval in the dominator tree. 0 for an unreachable block."""
        self.dom_tree_end: int

    @property
    def is_reachable(self) -> bool:
        return self.dom_tree_start > 0

    def dominates(self, other: Block) -> bool:
        return self is other or 0 < self.dom_tree_start <= other.dom_tree_start < self.dom_tree_end

    def __repr__(self) -> str:
        return repr(self.label.result)


class Function:
    """A function, or a graph of SPV_ARM_graph, which has no blocks."""

    __slots__ = ("header", "references")

    def __init__(self, header: Instruction) -> None:
        self.header = header
        """Its OpFunction; if that is missing, its first OpFunctionParameter or OpLabel."""
        self.references: set[Symbol] = set()
        """The functions that it calls and the module-scope variables that it uses."""

    def __repr__(self) -> str:
        return repr(self.header.result)


class IdCategory:
    """The part of an IdInfo that suffices for the rules that apply to every opcode."""

    UNKNOWN: Final = "unknown"
    TYPE: Final = "type"
    NARROW_TYPE: Final = "narrow type"
    """A type that `has_narrow_scalar`."""
    FUNCTION_TYPE: Final = "function type"
    VALUE: Final = "value"
    NARROW_VALUE: Final = "narrow value"
    FUNCTION: Final = "function"
    UNTYPED: Final = "untyped"
    """Any other id, such as a label or a string."""


type DecorationNames = frozenset[str] | None
"""The names of an id's decorations. None if one is malformed, repeated or on a member, which names cannot express."""

NO_NAMES: frozenset[str] = frozenset()


class IdInfo:
    """What the users of an id can know about it. Interned, so an id keeps its IdInfo unless a property changes."""

    __slots__ = ("category", "declared_type", "decoration_names", "imported_set", "is_global", "op", "type", "value")

    def __init__(
        self,
        op: str | None,
        type: Type | None = None,
        declared_type: Type | None = None,
        value: int | None = None,
        decoration_names: DecorationNames = NO_NAMES,
        is_global: bool = False,
        imported_set: InstructionSet | None = None,
    ) -> None:
        self.op = op
        """The defining opcode. None for plain data computed at run time, so that such ids share one IdInfo per type."""
        self.type = type
        """The Result Type."""
        self.declared_type = declared_type
        """The type that the id declares, or a function's OpTypeFunction."""
        self.value = value
        """An integer or Boolean constant's value, or a specialization constant's default."""
        self.decoration_names = decoration_names
        """Empty for a type, whose decorations are in `declared_type`."""
        self.is_global = is_global
        """Whether the id is a function or a module-scope variable, which the call graph tracks."""
        self.imported_set = imported_set
        self.category = _categorize_id(op, type, declared_type)


def _categorize_id(op: str | None, type: Type | None, declared_type: Type | None) -> str:
    if type is not None:
        if declared_type is not None:
            return IdCategory.FUNCTION
        return IdCategory.NARROW_VALUE if type.has_narrow_scalar else IdCategory.VALUE
    if declared_type is None:
        return IdCategory.UNTYPED if op else IdCategory.UNKNOWN
    if op == Op.TypeFunction:
        return IdCategory.FUNCTION_TYPE
    return IdCategory.NARROW_TYPE if declared_type.has_narrow_scalar else IdCategory.TYPE


UNKNOWN = IdInfo(None)
"""The IdInfo of an id that is undefined, or whose definition is malformed or depends on an unknown id."""


class DecorationInfo(NamedTuple):
    name: str
    member: int | None
    parameters: tuple[Any, ...]
    instruction: Instruction

    @property
    def value(self) -> Any:
        """The first parameter, such as the offset or the built-in's name; None if there is no parameter."""
        return self.parameters[0] if self.parameters else None


class DecorationSet:
    """The decorations of an id and its members, including those applied through groups. Iterates in text order."""

    __slots__ = ("_decorations", "_first_by_key", "has_repeats", "is_incomplete", "names")

    def __init__(self, decorations: Sequence[DecorationInfo] = (), is_incomplete: bool = False) -> None:
        self._decorations = decorations
        self._first_by_key = {decoration[:2]: decoration for decoration in reversed(decorations)}
        self.is_incomplete = is_incomplete
        """Whether a malformed instruction decorates the id, so that a decoration may be missing."""
        self.has_repeats = len(self._first_by_key) < len(decorations)
        names = frozenset([name for name, member in self._first_by_key if member is None])
        self.names: DecorationNames = names if len(names) == len(decorations) and not is_incomplete else None

    @staticmethod
    def from_symbol(symbol: Symbol) -> DecorationSet:
        decorations: list[DecorationInfo] = []
        is_incomplete = False
        for inst in symbol.annotations:
            if inst.op not in DIRECT_OR_GROUP_DECORATE_OPS:
                continue
            if inst.template.is_malformed:
                is_incomplete = True
            elif inst.op in DECORATE_OPS:
                decorations.append(_parse_decoration(inst))
            else:
                decorations += _iter_group_decorations(inst, symbol)
        return DecorationSet(decorations, is_incomplete) if decorations or is_incomplete else NO_DECORATIONS

    def get(self, name: str, member: int | None = None) -> DecorationInfo | None:
        return self._first_by_key.get((name, member))

    def has(self, name: str, member: int | None = None) -> bool:
        return (name, member) in self._first_by_key

    def has_member_decoration(self, name: str) -> bool:
        """Return whether `name` decorates any member."""
        return self.names is None and any(key[0] == name and key[1] is not None for key in self._first_by_key)

    def get_value(self, name: str, member: int | None = None) -> Any:
        """Return the first parameter of the decoration `name`, or None if it is absent."""
        decoration = self._first_by_key.get((name, member))
        return decoration.value if decoration else None

    def __iter__(self) -> Iterator[DecorationInfo]:
        return iter(self._decorations)

    def __bool__(self) -> bool:
        return bool(self._decorations)


NO_DECORATIONS = DecorationSet()


def _iter_group_decorations(inst: Instruction, target: Symbol) -> Iterator[DecorationInfo]:
    group, *targets = inst.operands
    if inst.op == Op.GroupDecorate:
        members: list[int | None] = [None] * targets.count(target)
    else:
        members = [member for symbol, member in zip(targets[::2], targets[1::2], strict=True) if symbol is target]
    group_decorations = [
        _parse_decoration(annotation)
        for annotation in group.annotations
        if annotation.op in DECORATE_OPS and not annotation.template.is_malformed
    ]
    yield from (decoration._replace(member=member) for member in members for decoration in group_decorations)


def _parse_decoration(inst: Instruction) -> DecorationInfo:
    operands = inst.operands
    if inst.op in MEMBER_DECORATE_OPS:
        return DecorationInfo(operands[2], operands[1], tuple(operands[3:]), inst)
    return DecorationInfo(operands[1], None, tuple(operands[2:]), inst)


class ImageInfo(NamedTuple):
    """The operands of OpTypeImage."""

    sampled_type: Type
    dim: str
    depth: int
    arrayed: int
    multisampled: int
    sampled: int
    format: str
    access: str | None = None

    @staticmethod
    def from_operands(operands: tuple[Any, ...]) -> ImageInfo:
        """Clamp Arrayed and MS to 0 or 1, because coordinate sizes are computed from them."""
        image = ImageInfo(*operands)
        return image._replace(arrayed=min(image.arrayed, 1), multisampled=min(image.multisampled, 1))


class ContainedType(NamedTuple):
    """A summary of a type that is nested in another."""

    op: str
    width: int = 0
    encoding: str | None = None
    storage_class: str | None = None


class Type:
    """Two types are equal if the same id declares them. An inapplicable attribute is NO_TYPE, None, zero or empty."""

    __slots__ = (
        "_value_infos", "contained_types", "contains_block", "count", "decorations", "element", "encoding",
        "has_narrow_scalar", "image", "info", "innermost", "is_array", "is_block", "is_bool", "is_cooperative_matrix",
        "is_float", "is_int", "is_matrix", "is_plain_data", "is_pointer", "is_scalar", "is_struct", "is_vector",
        "is_void", "members", "number_type", "op", "operands", "pointee", "runtime_value_info", "scalar", "signed",
        "storage_class", "struct_depth", "symbol", "width",
    )  # fmt: skip

    def __init__(
        self,
        op: str,
        symbol: Symbol | None,
        operands: tuple[Any, ...] = (),
        decorations: DecorationSet = NO_DECORATIONS,
    ) -> None:
        self.op = op
        self.symbol = symbol
        self.operands = operands
        """A Type for each type id, an IdInfo for any other id, and the value of each literal."""
        self.decorations = decorations

        self.is_void = op == Op.TypeVoid
        self.is_bool = op == Op.TypeBool
        self.is_int = op == Op.TypeInt
        self.is_float = op == Op.TypeFloat
        self.is_scalar = op in SCALAR_OPS
        self.is_vector = op in VECTOR_OPS
        self.is_matrix = op == Op.TypeMatrix
        self.is_array = op in ARRAY_OPS
        """Includes runtime arrays."""
        self.is_struct = op == Op.TypeStruct
        self.is_block = decorations is not NO_DECORATIONS and any(map(decorations.has, ("Block", "BufferBlock")))
        self.is_pointer = op in POINTER_OPS
        """Includes untyped pointers."""
        self.is_cooperative_matrix = op in COOPERATIVE_MATRIX_OPS
        self.is_plain_data = op in _PLAIN_DATA_OPS

        types = [operand for operand in operands if isinstance(operand, Type)]
        self.members: tuple[Type, ...] = _get_members(op, types)
        """A structure's member types, or a function type's parameter types."""
        no_type = NO_TYPE if op else self
        self.element: Type = types[0] if types and not self.is_struct else no_type
        """A component, column or element; a pointee; a sampled image's image; or a function's return type."""
        self.pointee: Type = self.element if self.is_pointer else no_type
        """NO_TYPE for an untyped pointer, and for one that `is_forward`."""
        self.innermost: Type = self.element.innermost if self.is_array else self
        """The element type after stripping every array dimension."""
        self.scalar: Type = self.element.scalar if op in _SCALAR_COMPOSITE_OPS else self
        """The component type of a vector or matrix; for any other type, the type itself."""
        self.width: int = operands[0] if self.is_int or self.is_float else 0
        self.signed: bool = self.is_int and operands[1] != 0
        self.encoding: str | None = operands[1] if self.is_float and len(operands) > 1 else None
        self.number_type = self._compute_number_type() if self.is_int or self.is_float else None
        """Computed now, because an editor request can come while another module's grammar is active."""
        self.storage_class: str | None = operands[0] if self.is_pointer else None
        self.count: int | None = _get_element_count(op, operands)
        """The number of components, columns, elements or members. 1 for a scalar; None unless a constant sets it."""
        self.image: ImageInfo | None = ImageInfo.from_operands(operands) if op == Op.TypeImage else None
        if op == Op.TypeSampledImage:
            self.image = self.element.image

        self.contained_types = _make_contained_types(op, self.width, self.encoding, self.storage_class)
        """This type and every type nested in it, excluding pointees."""
        self.contains_block: bool = self.is_block
        self.has_narrow_scalar: bool = 0 < self.width < 32
        """Whether `contained_types` has an integer or float of fewer than 32 bits."""
        for nested in types if op not in _OPAQUE_OPS else ():
            self.contained_types |= nested.contained_types
            self.contains_block |= nested.contains_block
            self.has_narrow_scalar |= nested.has_narrow_scalar
        self.struct_depth: int = 1 + max([type.struct_depth for type in types], default=0) if self.is_struct else 0
        """The nesting depth of structures directly inside structures; an array resets it."""

        self.info = IdInfo(op, None, self)
        self.runtime_value_info = IdInfo(None, self)
        """The IdInfo of an undecorated value of this type that is computed at run time."""
        self._value_infos: dict[tuple[object, ...], IdInfo] = {}

    @property
    def name(self) -> str:
        return self.symbol.name if self.symbol else "no type"

    @property
    def is_forward(self) -> bool:
        """Whether this is a forward-declared pointer type, of which only the storage class is known."""
        return self.op == Op.TypePointer and self.element is NO_TYPE

    def _compute_number_type(self) -> NumberType:
        encoding = None if self.encoding is None else get_core_set().get_kind("FPEncoding").by_name[self.encoding].value
        return NumberType(self.width, self.is_float, self.signed, encoding)

    def contains_type(self, op: str, width: int | None = None) -> bool:
        return any(nested.op == op and width in (None, nested.width) for nested in self.contained_types)

    def get_value_info(
        self, op: str | None, decoration_names: DecorationNames, value: int | None = None, is_global: bool = False
    ) -> IdInfo:
        """Return the interned IdInfo of a value of this type, or of a function of this type if `op` is OpFunction."""
        key = op, decoration_names, value, is_global
        info = self._value_infos.get(key)
        if info is None:
            type, declared_type = (self.element, self) if op == Op.Function else (self, None)
            info = self._value_infos[key] = IdInfo(op, type, declared_type, value, decoration_names, is_global)
        return info

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self.symbol is other.symbol

    def __hash__(self) -> int:
        return id(self.symbol)

    def __bool__(self) -> bool:
        return self.symbol is not None

    def __repr__(self) -> str:
        return self.name


@lru_cache
def _make_contained_types(op: str, width: int, encoding: str | None, storage: str | None) -> frozenset[ContainedType]:
    return frozenset({ContainedType(op, width, encoding, storage)})


def _get_members(op: str, type_operands: list[Type]) -> tuple[Type, ...]:
    if op == Op.TypeFunction:
        return tuple(type_operands[1:])
    return tuple(type_operands) if op == Op.TypeStruct else ()


def _get_element_count(op: str, operands: tuple[Any, ...]) -> int | None:
    if op in SCALAR_OPS:
        return 1
    if op == Op.TypeStruct:
        return len(operands)
    if op not in (Op.TypeVector, Op.TypeMatrix, Op.TypeArray, Op.TypeVectorIdEXT):
        return None
    length = operands[1]
    if isinstance(length, IdInfo):
        return None if length.op in SPEC_CONSTANT_OPS else length.value
    return length if isinstance(length, int) else None


NO_TYPE: Type = Type("", None)
"""Falsy, with every `is_` attribute False, so that `value.type.pointee.element.is_float` needs no None checks."""
