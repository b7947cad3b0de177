"""Assigns group and binding numbers, and declares the variables that have them.

Stages are translated separately but share one pipeline layout, so the number of a binding that the translator adds
depends only on the number that it derives from, never on which numbers are free.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Symbol, TokenSpan, Type, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ...support.messages import format_list
from ..analysis.resources import BufferKind, get_set_and_binding
from ..ast.declarations import Attribute, VariableDeclaration
from ..ast.types import WgslType
from ..errors import LIMIT, UNSUPPORTED_RESOURCE, TranslationError
from ..printer import format_wgsl_type
from ..query import QueryDatabase
from .definitions import get_array_length
from .names import derive_name
from .types import get_type_id

BINDING_CHANGED = Code("wgsl-binding", "A binding was added, moved or changed, and the host must match it.", "hint")

MAX_BINDINGS_PER_GROUP = 1000
"""WebGPU's maxBindingsPerBindGroup. Each binding number must be less."""
_MAX_GROUP = 2**31 - 1
_MAX_RESOURCE_ARRAY_LENGTH = 256
_MAX_RESOURCE_ARRAY_DIMENSIONS = 8
_BIND_FLAG = "--bind"
# The address space and access mode of each kind of buffer.
_ADDRESS_SPACES: dict[str, tuple[str, str]] = {
    BufferKind.UNIFORM: ("uniform", ""),
    BufferKind.READ_ONLY: ("storage", ""),
    BufferKind.READ_WRITE: ("storage", "read_write"),
}


class BindingMove(NamedTuple):
    reason: str
    flag: str
    """It sets the distance."""


class BindingPoint(NamedTuple):
    group: int
    binding: int
    moves: tuple[BindingMove, ...] = ()
    """How it came to differ from the SPIR-V's set and binding."""

    def move_by(self, distance: int, reason: str, flag: str) -> BindingPoint:
        return BindingPoint(self.group, self.binding + distance, (*self.moves, BindingMove(reason, flag)))


def get_binding_point(database: QueryDatabase, variable: Symbol) -> BindingPoint:
    """Apply `--bind` to the decorations of `variable`. A remap of one binding overrides a remap of its set."""
    group, binding = get_set_and_binding(database, variable)
    remaps = dict(database.options.bind)
    target = remaps.get((group, binding)) or (*remaps.get((group,), (group,)), binding)
    if target == (group, binding):
        return BindingPoint(group, binding)
    reason = f"it is remapped from set {group}, binding {binding}"
    return BindingPoint(target[0], target[1]).move_by(0, reason, _BIND_FLAG)


def declare_resource(
    database: QueryDatabase,
    variable: Symbol,
    point: BindingPoint,
    name: str,
    kind: str,
    type: WgslType,
    notes: Sequence[str] = (),
    interface_items: Mapping[str, str] = frozendict(),
) -> None:
    """`kind` is the name of the binding's type in the interface JSON."""
    inst, decorations = database.get_definition(variable), database.get_decorations(variable)
    _check_binding_point(database, variable, point, name)
    if point.moves:
        reasons = ", and ".join(move.reason for move in point.moves)
        notes = [f"{name} is at group {point.group}, binding {point.binding}: {reasons}", *notes]
    interface = {
        "name": name,
        "group": point.group,
        "binding": point.binding,
        "kind": str(kind),
        "type": format_wgsl_type(type),
        **interface_items,
        "moved_by": [move.flag for move in point.moves],
        "origin": {
            "set": decorations.get_value(Decoration.DescriptorSet),
            "binding": decorations.get_value(Decoration.Binding),
        },
    }
    declaration = VariableDeclaration(
        name,
        type,
        *_ADDRESS_SPACES.get(kind, ("", "")),
        origin=inst,
        attributes=(Attribute("group", (point.group,)), Attribute("binding", (point.binding,))),
        notes=tuple(UnresolvedDiagnostic(BINDING_CHANGED, note, TokenSpan.from_result(inst)) for note in notes),
        interface=interface,
    )
    database.add_declaration(declaration)


def _check_binding_point(database: QueryDatabase, variable: Symbol, point: BindingPoint, name: str) -> None:
    """Reject a `point` that no bind group layout can have, naming the flags that move it."""
    is_group_valid = point.group <= _MAX_GROUP
    if point.binding < MAX_BINDINGS_PER_GROUP and is_group_valid:
        return
    flags = [move.flag for move in reversed(point.moves)]
    if database.get_decorations(variable).has(Decoration.Binding):
        # No offset helps if the binding that it is added to is already out of range.
        is_base_valid = get_binding_point(database, variable).binding < MAX_BINDINGS_PER_GROUP and is_group_valid
        flags = [*flags, _BIND_FLAG] if is_base_valid else [_BIND_FLAG]
    limit = f"binding numbers must be below {MAX_BINDINGS_PER_GROUP}" if is_group_valid else "groups must be below 2^31"
    message = f"{name} would be at group {point.group}, binding {point.binding}, but WebGPU's {limit}"
    advice = f"move it with {format_list(dict.fromkeys(flags))}"
    raise TranslationError(LIMIT, f"{message}; {advice}", database.find_definition(variable), flags[0])


def get_resource_array_lengths(database: QueryDatabase, type: Type) -> list[int]:
    """Return the length of each array around a resource, outermost first. Each element needs its own binding."""
    lengths, count = [], 1
    while type.is_array:
        symbol = get_type_id(type)
        if type.op == Op.TypeRuntimeArray:
            message = "Runtime-sized arrays of resources are not supported in WGSL; give the array a length"
            raise TranslationError(UNSUPPORTED_RESOURCE, message, database.get_definition(symbol))
        lengths.append(get_array_length(database, symbol))
        type, count = type.element, count * lengths[-1]
        if count > _MAX_RESOURCE_ARRAY_LENGTH or len(lengths) > _MAX_RESOURCE_ARRAY_DIMENSIONS:
            message = f"Each resource in an array needs its own binding, so the limit is {_MAX_RESOURCE_ARRAY_LENGTH}"
            raise TranslationError(
                LIMIT, f"{message}; use an array texture or one larger buffer", database.find_definition(symbol)
            )
    return lengths


def get_element_binding(
    database: QueryDatabase, name: str, point: BindingPoint, index: int | None
) -> tuple[str, BindingPoint]:
    """Return the name and binding of the element at the flattened `index`, which is None for a sole resource."""
    if index is None:
        return name, point
    reason = f"it is element {index} of the array at binding {point.binding}"
    moved = point.move_by(index * database.options.array_binding_stride, reason, "--array-binding-stride")
    return derive_name(database, name, f"at{index}"), moved if index else point
