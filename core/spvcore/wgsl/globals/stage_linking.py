"""Makes a vertex stage and a fragment stage agree on their locations and buffers.

WebGPU needs the same type and interpolation on both sides of a location. Vulkan takes the interpolation from the
fragment stage alone, and lets it read fewer components. So only the vertex stage's locations change, and one fragment
interface serves every vertex shader.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ...grammar.names import ExecutionModel
from ...model import Instruction, Symbol, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..analysis.resources import BufferKind, get_buffer_kind, get_set_and_binding
from ..analysis.usage import collect_user_opcodes, find_atomic_targets
from ..errors import TranslationError
from ..opcodes import WRITING_OPS
from ..printer import format_wgsl_type
from ..query import QueryDatabase, query
from .locations import WgslLocation
from .stage_interfaces import (
    BAD_LINK,
    LinkedStage,
    StageLocation,
    describe_location,
    find_declared_locations,
    load_linked_stages,
)

LOCATION_LINKED = Code(
    "wgsl-linked-location", "A vertex output was changed to match a fragment input, or still has to be.", "hint"
)
MISSING_OUTPUT = Code(
    "wgsl-missing-output", "The fragment stage reads a location that the vertex stage does not write.", "warning"
)


def link_vertex_outputs(
    database: QueryDatabase, entry: Instruction, outputs: Sequence[WgslLocation]
) -> tuple[list[WgslLocation], list[UnresolvedDiagnostic]]:
    """Return `outputs` as the fragment stage needs them, and diagnostics.

    The fragment stage is that of `--link-with`, or else any in the module. The latter may be unrelated to `entry`, so
    there a location that is missing or has another component type is no mistake.
    """
    stages, diagnostics = _find_linked_stages(database, entry, ExecutionModel.Fragment)
    inputs = _index_linked_locations(stages) if stages else _index_fragment_inputs(database)
    linked = {output.number: output for output in outputs}
    for output in outputs:
        candidates = [one for one in inputs.get(output.number, ()) if one.type.scalar is output.type.scalar]
        candidates = [one for one in candidates if one.type == output.type] or candidates
        if len(candidates) > 1:
            message = (
                f"Location {output.number} is not linked, as the fragment entry points declare it both as "
                f"{_format_location(candidates[0])} and as {_format_location(candidates[1])}; make them agree"
            )
            diagnostics.append(UnresolvedDiagnostic(LOCATION_LINKED, message, _get_span(output)))
        elif candidates and (expected := candidates[0]) != describe_location(output):
            linked[output.number] = output._replace(type=expected.type, fixed_interpolation=expected.interpolation)
            message = f"Location {output.number} is {_format_location(expected)}, to match the fragment stage's input"
            diagnostics.append(UnresolvedDiagnostic(LOCATION_LINKED, message, _get_span(output)))
    for expected in stages[0].locations if len(stages) == 1 else ():
        if expected.number not in linked:
            linked[expected.number] = WgslLocation(expected.number, expected.type, [], expected.interpolation)
            diagnostics.append(_make_missing_output_warning(expected.number, TokenSpan(entry)))
        elif (output := linked[expected.number]).type.scalar is not expected.type.scalar:
            diagnostics.append(_make_type_error(describe_location(output), expected, _get_span(output)))
    return [linked[number] for number in sorted(linked)], diagnostics


def check_fragment_inputs(
    database: QueryDatabase, entry: Instruction, inputs: Sequence[WgslLocation]
) -> list[UnresolvedDiagnostic]:
    """Report each of `inputs` that the vertex stage of `--link-with` does not match."""
    stages, diagnostics = _find_linked_stages(database, entry, ExecutionModel.Vertex)
    outputs = _index_linked_locations(stages)
    for location in inputs if stages else ():
        expected, candidates = describe_location(location), outputs.get(location.number, [])
        if not candidates:
            diagnostics.append(_make_missing_output_warning(location.number, _get_span(location)))
        elif all(one.type.scalar is not expected.type.scalar for one in candidates):
            diagnostics.append(_make_type_error(candidates[0], expected, _get_span(location)))
        elif expected not in candidates:
            message = (
                f"Location {location.number} is {_format_location(expected)}, so the vertex stage must also be "
                "translated with --link-with"
            )
            diagnostics.append(UnresolvedDiagnostic(LOCATION_LINKED, message, _get_span(location)))
    return diagnostics


def get_linked_buffer_kind(database: QueryDatabase, variable: Symbol) -> BufferKind:
    """Both stages share one layout entry, so a storage buffer that the linked vertex stage uses is read-only."""
    kind = get_buffer_kind(database, variable)
    if kind is not BufferKind.READ_WRITE or get_set_and_binding(database, variable) not in _find_vertex_buffers(
        database
    ):
        return kind
    if ExecutionModel.Fragment not in database.get_execution_models(database.get_referrers(variable)):
        return kind
    is_atomic = variable in find_atomic_targets(database).variables
    if is_atomic or not WRITING_OPS.isdisjoint(collect_user_opcodes(database, variable)):
        message = (
            f"{variable.name} is written, but the vertex stage uses its binding, which WebGPU then makes read-only"
        )
        raise TranslationError(BAD_LINK, f"{message}; write to a separate buffer", database.find_definition(variable))
    return BufferKind.READ_ONLY


@query
def _find_vertex_buffers(database: QueryDatabase) -> frozenset[tuple[int, int]]:
    # Each entry point reports an unusable linked module.
    with suppress(TranslationError):
        stages = [one for one in load_linked_stages(database) or () if one.execution_model == ExecutionModel.Vertex]
        return frozenset().union(*(stage.storage_buffers for stage in stages))
    return frozenset()


def _find_linked_stages(
    database: QueryDatabase, entry: Instruction, model: str
) -> tuple[list[LinkedStage], list[UnresolvedDiagnostic]]:
    """Return the entry points of `--link-with` that have the execution `model`, or an error at `entry`."""
    try:
        stages = load_linked_stages(database)
    except TranslationError as error:
        return [], [error.reason.to_diagnostic(entry)]
    matching = [stage for stage in stages or () if stage.execution_model == model]
    # In a module with both stages, the linked module need be the partner of only one.
    if stages is not None and not matching and not (stages and _has_entry_point(database, model)):
        message = f"The module of --link-with has no {model} entry point; name the pipeline's other stage"
        return [], [UnresolvedDiagnostic(BAD_LINK, message, TokenSpan(entry))]
    return matching, []


def _has_entry_point(database: QueryDatabase, model: str) -> bool:
    return any(entry.operands[0] == model for entry in database.find_all_entry_points())


@query
def _index_fragment_inputs(database: QueryDatabase) -> dict[int, list[StageLocation]]:
    """This counts unread inputs too, so that an edit of a fragment shader's body leaves the vertex shaders valid."""
    locations: list[StageLocation] = []
    for entry in database.find_all_entry_points():
        if entry.operands[0] == ExecutionModel.Fragment:
            with suppress(TranslationError):
                locations += map(describe_location, find_declared_locations(database, entry))
    return _index_locations(locations)


def _index_linked_locations(stages: Iterable[LinkedStage]) -> dict[int, list[StageLocation]]:
    return _index_locations(location for stage in stages for location in stage.locations)


def _index_locations(locations: Iterable[StageLocation]) -> dict[int, list[StageLocation]]:
    """Return the distinct `locations` by number."""
    index = defaultdict(list)
    for location in dict.fromkeys(locations):
        index[location.number].append(location)
    return dict(index)


def _format_location(location: StageLocation) -> str:
    return f"{format_wgsl_type(location.type)} ({', '.join(location.interpolation) or 'perspective'})"


def _get_span(location: WgslLocation) -> TokenSpan:
    return TokenSpan.from_result(location.slots[0].varying.declaration)


def _make_missing_output_warning(number: int, span: TokenSpan) -> UnresolvedDiagnostic:
    message = f"The fragment stage reads Location {number}, which the vertex stage does not write"
    return UnresolvedDiagnostic(MISSING_OUTPUT, f"{message}; translated with --link-with, it outputs zero there", span)


def _make_type_error(output: StageLocation, input: StageLocation, span: TokenSpan) -> UnresolvedDiagnostic:
    message = (
        f"Location {output.number} is {format_wgsl_type(output.type)} in the vertex stage and "
        f"{format_wgsl_type(input.type)} in the fragment stage; give both the same component type"
    )
    return UnresolvedDiagnostic(BAD_LINK, message, span)
