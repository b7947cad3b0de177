"""Builds the interface JSON."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...model import Instruction
from ..ast.declarations import ConstantDeclaration, Declaration, VariableDeclaration
from ..ast.types import ScalarKind, WgslType
from ..lower.entry_interface import EntryVariable
from ..printer import format_expression, format_wgsl_type
from ..query import QueryDatabase, ResultCache
from .features import TIER_1, TIER_2, find_feature_uses
from .layouts import build_layouts
from .limits import find_exceeded_limits
from .members import StructLayout, describe_nested_structs, measure_block
from .program import LinkedEntryPoint, LinkedProgram
from .sampled_pairs import find_sampled_pairs
from .workgroup_memory import measure_workgroup_variables

type LineLookup = Callable[[Instruction], int]

_FORMAT_KINDS = {ScalarKind.FLOAT: "float", ScalarKind.SIGNED: "sint", ScalarKind.UNSIGNED: "uint"}


def describe_interface(
    database: QueryDatabase, program: LinkedProgram, get_line: LineLookup, cache: ResultCache
) -> dict[str, Any]:
    """While `get_line` is the same object, it must return the same lines."""
    interface = _describe_requirements(database, program, cache)
    entry_points = cache.map_results(_describe_entry_point, program.entry_points, get_line)
    # While the items are equal this is the same list, whose JSON text a server can then reuse.
    interface["entry_points"] = cache.get_result(list, entry_points)
    resources = [resource for resource in program.resources if resource.origin]
    blocks = {
        one.name: measure_block(database, one.origin.result)
        for one in resources
        if type(one) is VariableDeclaration and one.address_space and one.origin and one.origin.result
    }
    pairs = find_sampled_pairs(program.declarations, cache)
    return interface | cache.get_result(_describe_resources, resources, program.users, pairs, blocks, get_line)


def _describe_resources(
    resources: Sequence[Declaration],
    users: Mapping[str, Sequence[str]],
    sampled_pairs: set[tuple[str, str]],
    blocks: Mapping[str, StructLayout | None],
    get_line: LineLookup,
) -> dict[str, Any]:
    """`blocks` has that of each buffer, by its name."""
    layouts = build_layouts(resources, sampled_pairs)
    items: dict[str, list[dict[str, Any]]] = {"bindings": [], "immediates": [], "overrides": []}
    for declaration in resources:
        assert declaration.interface
        item = {
            **declaration.interface,
            "origin": _describe_origin(declaration.origin, get_line) | declaration.interface.get("origin", {}),
            "used_by": list(users.get(declaration.name, ())),
        }
        if declaration.name in layouts:
            item["layout"] = layouts[declaration.name]
        if declaration.name in blocks:
            item["members"] = block.describe_members() if (block := blocks[declaration.name]) else []
        is_override = isinstance(declaration, ConstantDeclaration)
        items["overrides" if is_override else "bindings" if "binding" in item else "immediates"].append(item)
    return items | {"structs": describe_nested_structs(filter(None, blocks.values()))}


def _describe_requirements(database: QueryDatabase, program: LinkedProgram, cache: ResultCache) -> dict[str, Any]:
    uses = find_feature_uses(database, program, cache)
    features = {use.name for use in uses if not use.is_language_extension}
    exceeded_limits = cache.map_results(find_exceeded_limits, program.entry_points)
    limits = sorted((use.name, use.value) for limit_uses in exceeded_limits for use in limit_uses)
    return {
        # Requesting tier 2 also enables tier 1.
        "required_features": sorted(features - {TIER_1} if TIER_2 in features else features),
        # The highest value of each limit comes last.
        "required_limits": dict(limits),
        "required_language_extensions": sorted({use.name for use in uses if use.is_language_extension}),
    }


def _describe_origin(inst: Instruction | None, get_line: LineLookup) -> dict[str, Any]:
    symbol = inst and (inst.result or inst.ids[0])
    return {"id": symbol.name, "line": get_line(inst)} if inst and symbol else {}


def _describe_entry_point(entry_point: LinkedEntryPoint, get_line: LineLookup) -> dict[str, Any]:
    interface, entry = entry_point.function.interface, entry_point.function.origin
    assert interface
    assert entry
    is_vertex = interface["stage"] == "vertex"
    item = {
        "name": interface["name"],
        "stage": interface["stage"],
        "inputs": [_describe_variable(variable, get_line, is_vertex) for variable in interface["inputs"]],
        "outputs": [_describe_variable(variable, get_line, False) for variable in interface["outputs"]],
    }
    if sizes := interface.get("workgroup_size"):
        item["workgroup_size"] = [format_expression(size) if size.value is None else size.value for size in sizes]
        byte_counts = measure_workgroup_variables(entry_point.declarations).values()
        item["workgroup_storage_size"] = None if None in byte_counts else sum(filter(None, byte_counts))
    return item | {"origin": _describe_origin(entry, get_line) | {"name": entry.operands[2]}}


def _describe_variable(variable: EntryVariable, get_line: LineLookup, is_vertex_input: bool) -> dict[str, Any]:
    type_name = format_wgsl_type(variable.type)
    item: dict[str, Any] = {"builtin": variable.built_in, "type": type_name}
    if variable.location is not None:
        item = {
            "location": variable.location,
            "type": type_name,
            "interpolate": ", ".join(variable.interpolation) or None,
        }
        if is_vertex_input:
            item["format"] = _get_vertex_format(variable.type)
        if variable.blend_source is not None:
            item["blend_src"] = variable.blend_source
    return item | {"origin": [_describe_origin(symbol.definition, get_line) for symbol in variable.symbols]}


def _get_vertex_format(type: WgslType) -> str:
    """Return the GPUVertexFormat that holds `type` without conversion. Only 32-bit formats have three components."""
    scalar = min(type.scalar, type.source_scalar, key=lambda scalar: scalar.width)
    length = 4 if type.length == 3 and scalar.width < 32 else type.length
    return f"{_FORMAT_KINDS[scalar.kind]}{scalar.width}{f'x{length}' if length > 1 else ''}"
