"""Describes the locations between the vertex and fragment stages, in this module or in that of `--link-with`.

A comment in a module can give `--link-with` any path, so no message quotes the linked module.
"""

from contextlib import suppress
from typing import NamedTuple

from ...config.options import Options
from ...grammar import Op
from ...grammar.names import ExecutionModel, StorageClass
from ...model import Instruction, Module
from ...support.diagnostics import Code
from ..analysis.input_reads import is_input_read
from ..analysis.interface import get_built_in_decorations
from ..analysis.resources import get_set_and_binding, is_storage_buffer
from ..ast.types import WgslType
from ..errors import RECOVERABLE_ERRORS, TranslationError
from ..query import QueryDatabase, query
from .definitions import translate_type
from .locations import WgslLocation, assign_locations, get_slots
from .varyings import Varying

BAD_LINK = Code("wgsl-link", "The module that --link-with names is unreadable, or cannot be the other stage.")

_INTER_STAGE_CLASSES = {ExecutionModel.Vertex: StorageClass.Output, ExecutionModel.Fragment: StorageClass.Input}


class StageLocation(NamedTuple):
    """A vertex output or a fragment input, apart from its module."""

    number: int
    type: WgslType
    interpolation: tuple[str, ...]


class LinkedStage(NamedTuple):
    execution_model: str
    locations: list[StageLocation]
    """Of a fragment stage, only those that it reads."""
    storage_buffers: frozenset[tuple[int, int]]
    """The set and binding of each that it uses."""


def describe_location(location: WgslLocation) -> StageLocation:
    return StageLocation(location.number, location.type, location.interpolation)


def find_declared_locations(database: QueryDatabase, entry: Instruction) -> list[WgslLocation]:
    """Return the outputs of a vertex `entry`, or the inputs of a fragment one. This reads no function body."""
    model, _, _, *variables = entry.operands
    slots = []
    for variable in dict.fromkeys(variables):
        pointer = database.get_type(variable)
        if pointer.storage_class != _INTER_STAGE_CLASSES[model]:
            continue
        # A variable that cannot be translated is dropped if it is unused, and otherwise reported by its own stage.
        with suppress(TranslationError):
            if not any(get_built_in_decorations(database, variable).values()):
                type, is_output = translate_type(database, pointer.pointee), model == ExecutionModel.Vertex
                declaration = database.get_definition(variable)
                varying = Varying(variable, declaration, None, "", type, is_output, False, None, None)
                slots += get_slots(database, varying)
    return list(assign_locations(slots))


def drop_unread_slots(database: QueryDatabase, entry: Instruction, location: WgslLocation) -> WgslLocation:
    """Return the input `location` with only the slots that `entry` reads. It keeps its type and interpolation."""
    slots = [slot for slot in location.slots if is_input_read(database, entry, slot.varying.variable, slot.path)]
    if len(slots) == len(location.slots):
        return location
    return location._replace(slots=slots, fixed_interpolation=location.interpolation)


@query
def load_linked_stages(database: QueryDatabase) -> list[LinkedStage] | None:
    """Return the vertex and fragment entry points of the linked module, or None if there is no such option."""
    options = database.options
    if options.linked_module is None:
        if options.link_with is None:
            return None
        message = "The file that --link-with names cannot be read, or is not a SPIR-V module"
        raise TranslationError(BAD_LINK, f"{message}; correct the path, or in Python pass Options(linked_module=...)")
    module = Module(options.linked_module, fallback=Options(spec=options.spec)).run_pending_updates()
    linked = QueryDatabase(module, lambda: False)
    inst = next((inst for inst in module.instructions if inst.template.is_malformed), None)
    if inst is None:
        with suppress(*RECOVERABLE_ERRORS):
            stages = []
            for inst in linked.find_by_opcode(Op.EntryPoint):
                if inst.operands[0] in _INTER_STAGE_CLASSES:
                    stages.append(_describe_stage(linked, inst))
            return stages
    where = f" at line {module.source.get_line_number(inst) + 1}" if inst else ""
    raise TranslationError(BAD_LINK, f"The module of --link-with has an error{where}; translate it alone to see why")


def _describe_stage(database: QueryDatabase, entry: Instruction) -> LinkedStage:
    locations = find_declared_locations(database, entry)
    if entry.operands[0] == ExecutionModel.Fragment:
        locations = [location for location in locations if drop_unread_slots(database, entry, location).slots]
    buffers = frozenset(
        get_set_and_binding(database, variable)
        for variable in database.find_variables(StorageClass.Uniform, StorageClass.StorageBuffer)
        if is_storage_buffer(database, variable)
        if entry in database.get_entry_points(database.get_referrers(variable))
    )
    return LinkedStage(entry.operands[0], list(map(describe_location, locations)), buffers)
