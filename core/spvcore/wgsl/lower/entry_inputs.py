"""Gives an entry point its parameters, and copies them into its input varyings."""

from collections.abc import Sequence
from itertools import chain

from ...grammar.names import BuiltIn, ExecutionModel
from ..analysis.built_ins import BUILT_IN_INPUTS
from ..analysis.interface import find_implicit_inputs
from ..analysis.sample_shading import has_sample_shading, needs_sample_location
from ..ast.constructors import cast_signedness, make_binary, make_composite, make_swizzle, make_u32, make_zero
from ..ast.declarations import Attribute, FunctionParameter
from ..ast.expressions import Expression, Local, Storage
from ..ast.types import BOOL, U32, WgslType
from ..globals.locations import WgslLocation, assign_locations, check_interpolation
from ..globals.stage_interfaces import drop_unread_slots
from ..globals.stage_linking import check_fragment_inputs
from ..globals.varyings import Varying
from ..memory.helper_invocations import find_retrying_entry_points, get_helper_flag
from ..memory.varyings import LANE_MASKS
from ..operators.integers import normalize_integer
from ..operators.polyfills import IMPLICIT_INPUT_VARIABLES, call_polyfill, get_implicit_input
from .entry_interface import EntryInterface

type _SlotValues = dict[tuple[str, tuple[int, ...]], Expression]
"""By the name of a varying and the path of a slot in it."""


class InputLowering:
    def __init__(self, interface: EntryInterface) -> None:
        self.parameters: list[FunctionParameter] = []
        self._interface = interface
        self._emitter = interface.emitter
        self._database = interface.emitter.database
        self._built_ins: dict[str, Expression] = {}
        self._is_fragment = interface.execution_model == ExecutionModel.Fragment
        self._has_sample_shading = self._is_fragment and has_sample_shading(
            self._database, interface.entry.operands[3:]
        )

    def lower_inputs(self, inputs: Sequence[Varying]) -> None:
        slot_values = self._add_location_parameters([varying for varying in inputs if not varying.built_in])
        # SampleId comes first, as other inputs are computed from its parameter.
        for varying in sorted(inputs, key=lambda varying: varying.built_in != BuiltIn.SampleId):
            if varying.built_in and varying.built_in_value:
                self._assign_varying(varying, self._read_built_in(varying.built_in, varying))
            elif not varying.built_in and varying.variable in self._interface.reached_variables:
                self._assign_varying(varying, _assemble_value(varying.name, (), varying.type, slot_values))
        self._emitter.begin_instruction(self._interface.entry)
        if self._has_sample_shading and not any("sample" in one.interpolation for one in self._interface.inputs):
            # The input that asks for sample shading was dropped or is flat, and this one has the same effect.
            self._get_built_in(BuiltIn.SampleId)
        self._assign_implicit_inputs(has_lane_mask=any(varying.built_in in LANE_MASKS for varying in inputs))

    def _add_parameter(
        self, type: WgslType, attributes: tuple[Attribute, ...], prefix: str, varying: Varying | None = None
    ) -> Expression:
        """If `varying` is given, the parameter is that varying, and otherwise a temporary named after `prefix`."""
        local = Local(type, Storage.IMMUTABLE, None if varying else prefix, name=prefix, is_declared=True)
        self.parameters.append(FunctionParameter(local, attributes))
        identifier = self._emitter.add_local(local)
        if varying:
            self._interface.locals_by_name[varying.name] = identifier
        return identifier

    def _find_read_locations(self, inputs: Sequence[Varying]) -> list[WgslLocation]:
        """The others are dropped, as WebGPU needs a vertex attribute or a vertex output for each input."""
        database, entry, locations = self._database, self._interface.entry, []
        for declared in assign_locations(chain.from_iterable(map(self._interface.get_slots, inputs))):
            if (location := drop_unread_slots(database, entry, declared)).slots:
                locations.append(location)
                if self._is_fragment:
                    check_interpolation(declared)
        if self._is_fragment:
            self._interface.add_diagnostics(check_fragment_inputs(database, entry, locations))
        return locations

    def _add_location_parameters(self, inputs: Sequence[Varying]) -> _SlotValues:
        values: _SlotValues = {}
        for location in self._find_read_locations(inputs):
            attributes, varying = self._interface.add_location(location, is_output=False), location.slots[0].varying
            if location.is_whole and not location.slots[0].path and varying.is_local and not varying.type.is_narrow:
                parameter = self._add_parameter(location.type, attributes, varying.name, varying)
            else:
                prefix = f"{location.name}_in" if location.name == varying.name else location.name
                parameter = self._add_parameter(location.type, attributes, prefix)
            for slot in location.slots:
                components = range(slot.component, slot.component + slot.type.length)
                value = make_swizzle(parameter, components)
                if slot.type.is_narrow:
                    # The vertex format or the previous stage may be wider.
                    value = normalize_integer(self._database, value, slot.type.source_scalar)
                values[slot.varying.name, slot.path] = value
        return values

    def _get_built_in(self, built_in: str, origin: Varying | None = None, can_be_origin: bool = False) -> Expression:
        """Return the parameter for `built_in`. With `can_be_origin`, a new one is the varying `origin` itself."""
        if built_in not in self._built_ins:
            value = BUILT_IN_INPUTS[built_in]
            type, varying = value.type or U32, origin if can_be_origin else None
            attribute = self._interface.add_built_in(value, type, origin, is_output=False)
            name = varying.name if varying else value.name
            self._built_ins[built_in] = self._add_parameter(type, (attribute,), name, varying)
        return self._built_ins[built_in]

    def _read_built_in(self, built_in: str, varying: Varying) -> Expression:
        """Return the value that Vulkan gives `varying`."""
        type = varying.type
        if built_in == BuiltIn.SampleMask:
            value = self._read_coverage(varying)
        elif (
            built_in == BuiltIn.FragCoord
            and self._has_sample_shading
            and needs_sample_location(self._database, varying.variable)
        ):
            position, sample_index = self._get_built_in(built_in, varying), self._get_built_in(BuiltIn.SampleId)
            value = call_polyfill(self._database, "position_at_sample", position.type, position, sample_index)
        else:
            value = self._get_built_in(built_in, varying, varying.is_local and type.is_scalar_or_vector)
        if type.is_scalar_or_vector:
            return value
        # SPIR-V's sample mask is an array, of which WebGPU's sample counts fill only the first word.
        other_words = [make_zero(type.element)] * (type.length - 1)
        return make_composite(type, [cast_signedness(value, type.element.scalar), *other_words])

    def _read_coverage(self, origin: Varying | None = None) -> Expression:
        """Return this invocation's covered samples. With sample shading, WGSL may give those of the whole fragment."""
        mask = self._get_built_in(BuiltIn.SampleMask, origin)
        if not self._has_sample_shading:
            return mask
        return make_binary("&", U32, mask, make_binary("<<", U32, make_u32(1), self._get_built_in(BuiltIn.SampleId)))

    def _assign_varying(self, varying: Varying, value: Expression) -> None:
        emitter, interface = self._emitter, self._interface
        if varying.name in interface.locals_by_name or not self._database.get_referrers(varying.variable):
            return
        emitter.sources = [interface.entry, varying.declaration]
        if varying.is_local:
            local = Local(varying.type, Storage.IMMUTABLE, None, emitter.sources, varying.name)
            interface.locals_by_name[varying.name] = emitter.add_local(local)
        emitter.emit_assignment(interface.get_reference(varying), value)

    def _assign_implicit_inputs(self, has_lane_mask: bool) -> None:
        database, entry = self._database, self._interface.entry
        readers = find_implicit_inputs(database)
        for built_in in IMPLICIT_INPUT_VARIABLES:
            if entry in readers[built_in] or (has_lane_mask and built_in != BuiltIn.FragCoord):
                self._interface.check_stage(BUILT_IN_INPUTS[built_in].name, BUILT_IN_INPUTS[built_in])
                self._emitter.emit_assignment(get_implicit_input(database, built_in), self._get_built_in(built_in))
        if entry in find_retrying_entry_points(database):
            is_helper = make_binary("==", BOOL, self._read_coverage(), make_zero(U32))
            self._emitter.emit_assignment(get_helper_flag(database), is_helper)


def _assemble_value(name: str, path: tuple[int, ...], type: WgslType, values: _SlotValues) -> Expression:
    if type.is_scalar_or_vector:
        return values.get((name, path)) or make_zero(type)
    parts = [
        _assemble_value(name, (*path, index), type.get_part_type(index), values) for index in range(type.part_count)
    ]
    return make_composite(type, parts)
