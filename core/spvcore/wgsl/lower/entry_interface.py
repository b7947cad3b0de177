"""What the inputs and the outputs of an entry point share while they are lowered."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...grammar.names import ExecutionModel
from ...model import Instruction, Symbol, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..analysis.built_ins import STAGE_NAMES, BuiltInValue
from ..ast.declarations import Attribute
from ..ast.expressions import Expression
from ..ast.types import WgslType
from ..errors import UNSUPPORTED_BUILT_IN, TranslationError
from ..globals.locations import VaryingSlot, WgslLocation, get_slots
from ..globals.varyings import Varying
from ..memory.emitter import Emitter
from ..memory.varyings import get_global_reference
from ..printer import format_wgsl_type

ENTRY_POINT_CHANGED = Code(
    "wgsl-entry-point", "An entry point's name, inputs or outputs differ from those in the SPIR-V.", "hint"
)


class EntryVariable(NamedTuple):
    """An input or output of a WGSL entry point. It has either `built_in` or `location`."""

    type: WgslType
    symbols: dict[Symbol, Instruction]
    """The SPIR-V variables that it holds, each with its OpVariable. There are none if the translator adds it."""
    built_in: str | None = None
    location: int | None = None
    interpolation: tuple[str, ...] = ()
    blend_source: int | None = None

    @property
    def origin(self) -> Instruction | None:
        return next(iter(self.symbols.values()), None)


@dataclass
class EntryInterface:
    emitter: Emitter
    entry: Instruction
    execution_model: str
    name: str
    notes: list[UnresolvedDiagnostic] = field(default_factory=list)
    inputs: list[EntryVariable] = field(default_factory=list)
    outputs: list[EntryVariable] = field(default_factory=list)
    locals_by_name: dict[str, Expression] = field(default_factory=dict)
    """The varyings that are parameters or locals of the entry point."""
    reached_variables: set[Symbol] = field(default_factory=set)
    """The Input and Output variables that a function in its call tree uses."""
    _slots_by_name: dict[str, list[VaryingSlot]] = field(default_factory=dict)

    def get_slots(self, varying: Varying) -> list[VaryingSlot]:
        if varying.name not in self._slots_by_name:
            self._slots_by_name[varying.name] = get_slots(self.emitter.database, varying)
        return self._slots_by_name[varying.name]

    def get_reference(self, varying: Varying) -> Expression:
        return self.locals_by_name.get(varying.name) or get_global_reference(varying)

    def add_note(self, message: str) -> None:
        self.notes.append(UnresolvedDiagnostic(ENTRY_POINT_CHANGED, message, TokenSpan(self.entry)))

    def add_diagnostics(self, diagnostics: Iterable[UnresolvedDiagnostic]) -> None:
        for diagnostic in diagnostics:
            (self.notes if diagnostic.code.severity == "hint" else self.emitter.diagnostics).append(diagnostic)

    def check_stage(self, built_in: str, value: BuiltInValue) -> None:
        if self.execution_model not in value.execution_models:
            message = (
                f"A WGSL {STAGE_NAMES[self.execution_model]} shader has no {built_in}; rewrite the shader without it"
            )
            raise TranslationError(UNSUPPORTED_BUILT_IN, message, self.entry)

    def add_built_in(self, value: BuiltInValue, type: WgslType, varying: Varying | None, is_output: bool) -> Attribute:
        """Describe a built-in input or output, and return its attribute."""
        (self.outputs if is_output else self.inputs).append(EntryVariable(type, _get_variables([varying]), value.name))
        return Attribute("builtin", (value.name,))

    def add_location(
        self, location: WgslLocation, is_output: bool, blend_source: int | None = None
    ) -> tuple[Attribute, ...]:
        """Describe a user-defined input or output, and return its attributes."""
        is_interpolated = self.execution_model == (ExecutionModel.Vertex if is_output else ExecutionModel.Fragment)
        interpolation = location.interpolation if is_interpolated else ()
        symbols = _get_variables([slot.varying for slot in location.slots])
        variable = EntryVariable(location.type, symbols, None, location.number, interpolation, blend_source)
        (self.outputs if is_output else self.inputs).append(variable)
        if any(slot.component for slot in location.slots):
            type_name = format_wgsl_type(location.type)
            self.add_note(f"Location {location.number} is a {type_name}, as WGSL has no Component decoration")
        attribute = Attribute("location", (location.number,))
        return (attribute, Attribute("interpolate", interpolation)) if interpolation else (attribute,)


def _get_variables(varyings: Iterable[Varying | None]) -> dict[Symbol, Instruction]:
    return {varying.variable: varying.declaration for varying in varyings if varying}
