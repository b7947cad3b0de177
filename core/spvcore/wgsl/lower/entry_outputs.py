"""Gives an entry point its result, and builds that from its output varyings at each return."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import chain
from typing import NamedTuple

from ...grammar.names import BuiltIn, Decoration, ExecutionModel
from ...model.locations import COMPONENTS_PER_LOCATION
from ..analysis.built_ins import BUILT_IN_OUTPUTS, BuiltInValue
from ..ast.constructors import cast_signedness, extract_part, extract_parts, make_composite, make_unary, make_zero
from ..ast.declarations import Attribute, StructDeclaration, StructField
from ..ast.expressions import Expression, Local, Storage
from ..ast.types import U32, VOID, Scalar, make_opaque_type
from ..errors import UNSUPPORTED_BUILT_IN, TranslationError
from ..globals.identifiers import assign_unique_names
from ..globals.locations import VaryingSlot, WgslLocation, assign_locations, get_blend_sources
from ..globals.names import derive_name
from ..globals.stage_linking import link_vertex_outputs
from ..globals.varyings import Varying, get_initial_value
from ..printer import format_wgsl_type
from .entry_interface import EntryInterface

_MAX_CLIP_DISTANCES = 8


class _Output(NamedTuple):
    field: StructField
    build_value: Callable[[], Expression]


class OutputLowering:
    def __init__(self, interface: EntryInterface) -> None:
        self.return_type = VOID
        self.return_attributes: tuple[Attribute, ...] = ()
        self._interface = interface
        self._emitter = interface.emitter
        self._database = interface.emitter.database
        self._outputs: list[_Output] = []

    def lower_outputs(self, outputs: Sequence[Varying]) -> None:
        interface = self._interface
        for varying in outputs:
            self._initialize_varying(varying)
            if varying.built_in_value:
                self._add_built_in(varying.built_in_value, varying)
        has_position = any(varying.built_in == BuiltIn.Position for varying in outputs)
        if interface.execution_model == ExecutionModel.Vertex and not has_position:
            self._add_built_in(BUILT_IN_OUTPUTS[BuiltIn.Position], None)
            interface.add_note(f"{interface.name} has no position, which WGSL needs, so it gives zero")
        self._add_locations([varying for varying in outputs if not varying.built_in])
        self._declare_result()

    def build_result(self) -> Expression | None:
        values = [output.build_value() for output in self._outputs]
        if len(values) > 1:
            return make_composite(self.return_type, values)
        return values[0] if values else None

    def _initialize_varying(self, varying: Varying) -> None:
        emitter, database = self._emitter, self._database
        emitter.begin_instruction(varying.declaration)
        initializer = get_initial_value(database, varying)
        is_ignored = varying.built_in == BuiltIn.PointSize and database.options.ignore_point_size
        if varying.built_in and not varying.built_in_value and not is_ignored:
            return
        if varying.is_local:
            local = Local(varying.type, Storage.FUNCTION, None, emitter.sources, varying.name)
            local.is_loop_carried, local.initializer = True, initializer
            self._interface.locals_by_name[varying.name] = emitter.add_local(local)
        elif initializer:
            emitter.emit_assignment(self._interface.get_reference(varying), initializer)

    def _add_built_in(self, value: BuiltInValue, varying: Varying | None) -> None:
        type = value.type or (varying.type if varying else U32)
        is_repeated = any(Attribute("builtin", (value.name,)) in output.field.attributes for output in self._outputs)
        if is_repeated or type.length > _MAX_CLIP_DISTANCES:
            message = f"WGSL has one {value.name} output, of at most {_MAX_CLIP_DISTANCES} values; declare only that"
            raise TranslationError(UNSUPPORTED_BUILT_IN, message, self._interface.entry)
        attributes = [self._interface.add_built_in(value, type, varying, is_output=True)]
        if varying is None:
            self._outputs.append(_Output(StructField(value.name, type, tuple(attributes)), partial(make_zero, type)))
            return
        if varying.built_in == BuiltIn.Position and self._is_invariant(varying):
            attributes.append(Attribute("invariant"))
        field = StructField(varying.name, type, tuple(attributes))
        self._outputs.append(_Output(field, partial(self._read_built_in, varying)))

    def _is_invariant(self, varying: Varying) -> bool:
        if self._database.get_decorations(varying.variable).has(Decoration.Invariant):
            return True
        block = varying.variable.type.pointee
        return varying.member is not None and block.decorations.has(Decoration.Invariant, varying.member)

    def _add_locations(self, outputs: Sequence[Varying]) -> None:
        interface = self._interface
        locations = list(assign_locations(chain.from_iterable(map(interface.get_slots, outputs))))
        is_dual_source = any(location.slots[0].blend_source for location in locations)
        if interface.execution_model == ExecutionModel.Vertex and not is_dual_source:
            locations, diagnostics = link_vertex_outputs(self._database, interface.entry, locations)
            interface.add_diagnostics(diagnostics)
        sources = get_blend_sources(locations, interface.entry) if is_dual_source else locations
        if sources != locations:
            interface.add_note(
                f"Both blend sources are a {format_wgsl_type(sources[0].type)}, as WGSL needs two of one type"
            )
        for index, location in enumerate(sources):
            attributes = interface.add_location(
                location, is_output=True, blend_source=index if is_dual_source else None
            )
            if is_dual_source:
                attributes += (Attribute("blend_src", (index,)),)
            field = StructField(location.name, location.type, attributes)
            self._outputs.append(_Output(field, partial(self._read_location, location)))

    def _declare_result(self) -> None:
        fields = [output.field for output in self._outputs]
        if len(fields) == 1:
            self.return_type, self.return_attributes = fields[0].type, fields[0].attributes
        elif fields:
            name = derive_name(self._database, self._interface.name, "out")
            names = assign_unique_names(enumerate(field.name for field in fields))
            fields = [field._replace(name=names[index]) for index, field in enumerate(fields)]
            self._database.add_declaration(StructDeclaration(name, fields, origin=self._interface.entry))
            self.return_type = make_opaque_type(name)

    def _read_built_in(self, varying: Varying) -> Expression:
        value = self._interface.get_reference(varying)
        if varying.built_in == BuiltIn.Position and self._database.options.flip_y:
            x, y, z, w = extract_parts(value)
            return make_composite(value.type, [x, make_unary("-", y), z, w])
        if varying.built_in == BuiltIn.SampleMask:
            return cast_signedness(extract_part(value, 0), Scalar.U32)
        return value

    def _read_location(self, location: WgslLocation) -> Expression:
        if location.is_whole:
            return self._read_slot(location.slots[0])
        # A linked location may have fewer components than its slots.
        zero = make_zero(location.type.inner or location.type)
        components: list[Expression] = [zero] * COMPONENTS_PER_LOCATION
        for slot in location.slots:
            components[slot.component : slot.component + slot.type.length] = extract_parts(self._read_slot(slot))
        return (
            make_composite(location.type, components[: location.type.length]) if location.type.inner else components[0]
        )

    def _read_slot(self, slot: VaryingSlot) -> Expression:
        return reduce(extract_part, slot.path, self._interface.get_reference(slot.varying))
