"""Finds the WebGPU limits that an entry point needs above their defaults."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

from ...model import Instruction
from ..analysis.resources import BufferKind
from ..ast.declarations import Declaration, VariableDeclaration
from ..lower.entry_interface import EntryVariable
from .override_values import evaluate_defaults, evaluate_expression
from .program import LinkedEntryPoint
from .workgroup_memory import measure_workgroup_variables


class Limit(NamedTuple):
    default: int
    workaround: str


_STORAGE_BUFFERS = Limit(8, "merge some buffers")
_STORAGE_TEXTURES = Limit(4, "merge some images into an array image")
_SMALLER_WORKGROUP = "use a smaller workgroup"
_RUNTIME_ARRAY = "use a runtime-sized array"
LIMITS = {
    "maxBindGroups": Limit(4, "move the set to a lower group with --bind SET=GROUP"),
    "maxSampledTexturesPerShaderStage": Limit(16, "merge some textures into an array texture"),
    "maxSamplersPerShaderStage": Limit(16, "use separate images that share a sampler"),
    "maxUniformBuffersPerShaderStage": Limit(12, "merge some buffers"),
    "maxStorageBuffersPerShaderStage": _STORAGE_BUFFERS,
    "maxStorageBuffersInVertexStage": _STORAGE_BUFFERS,
    "maxStorageBuffersInFragmentStage": _STORAGE_BUFFERS,
    "maxStorageTexturesPerShaderStage": _STORAGE_TEXTURES,
    "maxStorageTexturesInVertexStage": _STORAGE_TEXTURES,
    "maxStorageTexturesInFragmentStage": _STORAGE_TEXTURES,
    "maxUniformBufferBindingSize": Limit(2**16, "use a read-only storage buffer"),
    "maxStorageBufferBindingSize": Limit(2**27, _RUNTIME_ARRAY),
    "maxBufferSize": Limit(2**28, _RUNTIME_ARRAY),
    "maxVertexAttributes": Limit(16, "use lower locations, or read the data from a storage buffer"),
    "maxInterStageShaderVariables": Limit(16, "use lower locations, and pack values into four-component vectors"),
    "maxColorAttachments": Limit(8, "use lower locations, or render in several passes"),
    "maxComputeWorkgroupStorageSize": Limit(2**14, "shrink the Workgroup variables"),
    "maxComputeInvocationsPerWorkgroup": Limit(256, _SMALLER_WORKGROUP),
    "maxComputeWorkgroupSizeX": Limit(256, _SMALLER_WORKGROUP),
    "maxComputeWorkgroupSizeY": Limit(256, _SMALLER_WORKGROUP),
    "maxComputeWorkgroupSizeZ": Limit(64, _SMALLER_WORKGROUP),
}
# For each kind of binding: the stem of the limits that count it, and its plural noun.
_COUNTED_KINDS: dict[str, tuple[str, str]] = {
    "texture": ("maxSampledTextures", "sampled textures"),
    "storage-texture": ("maxStorageTextures", "storage textures"),
    **dict.fromkeys(("sampler", "comparison-sampler"), ("maxSamplers", "samplers")),
    BufferKind.UNIFORM: ("maxUniformBuffers", "uniform buffers"),
    **dict.fromkeys((BufferKind.READ_ONLY, BufferKind.READ_WRITE), ("maxStorageBuffers", "storage buffers")),
}
_SIZE_LIMITS = {"uniform": "maxUniformBufferBindingSize", "storage": "maxStorageBufferBindingSize"}
_INTER_STAGE_LIMIT = "maxInterStageShaderVariables"
_LOCATION_LIMITS = {
    ("vertex", "inputs"): "maxVertexAttributes",
    ("vertex", "outputs"): _INTER_STAGE_LIMIT,
    ("fragment", "inputs"): _INTER_STAGE_LIMIT,
    ("fragment", "outputs"): "maxColorAttachments",
}
_CLIP_DISTANCES_PER_VARIABLE = 4


class LimitUse(NamedTuple):
    name: str
    value: int
    inst: Instruction | None
    reason: str
    """A sentence about `inst`."""


def find_exceeded_limits(entry_point: LinkedEntryPoint) -> list[LimitUse]:
    """Overrides count at their defaults."""
    interface, declarations = entry_point.function.interface or {}, entry_point.declarations
    uses = [*_iter_binding_uses(interface, declarations)]
    if interface["stage"] == "compute":
        uses += [*_iter_size_uses(interface, declarations), *_iter_memory_uses(interface, declarations)]
    else:
        uses += [*_iter_location_uses(interface, "inputs"), *_iter_location_uses(interface, "outputs")]
    return [use for use in uses if use.value > LIMITS[use.name].default]


def _iter_binding_uses(interface: Mapping[str, Any], declarations: Sequence[Declaration]) -> Iterator[LimitUse]:
    counted: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
    for variable in declarations:
        if not isinstance(variable, VariableDeclaration) or not variable.interface or "group" not in variable.interface:
            continue
        counted[_COUNTED_KINDS[variable.interface["kind"]]].append(variable)
        group, size = variable.interface["group"], variable.type.size
        yield LimitUse("maxBindGroups", group + 1, variable.origin, f"{variable.name} is in group {group}")
        if variable.address_space:
            for name in (_SIZE_LIMITS[variable.address_space], "maxBufferSize"):
                yield LimitUse(name, size, variable.origin, f"{variable.name} takes {size} bytes")
    for (stem, noun), variables in counted.items():
        for name in (f"{stem}PerShaderStage", f"{stem}In{interface['stage'].title()}Stage"):
            if name in LIMITS and (excess := variables[LIMITS[name].default :]):
                reason = f"{interface['name']} uses {len(variables)} {noun}"
                yield LimitUse(name, len(variables), excess[0].origin, reason)


def _iter_size_uses(interface: Mapping[str, Any], declarations: Sequence[Declaration]) -> Iterator[LimitUse]:
    defaults, inst = evaluate_defaults(declarations), interface["workgroup_size_origin"]
    sizes = [evaluate_expression(size, defaults) or 1 for size in interface["workgroup_size"]]
    reason = f"The workgroup size is {' x '.join(map(str, sizes))}"
    yield LimitUse("maxComputeInvocationsPerWorkgroup", prod(sizes), inst, reason)
    for axis, size in zip("XYZ", sizes, strict=False):
        yield LimitUse(f"maxComputeWorkgroupSize{axis}", size, inst, reason)


def _iter_memory_uses(interface: Mapping[str, Any], declarations: Sequence[Declaration]) -> Iterator[LimitUse]:
    name = "maxComputeWorkgroupStorageSize"
    sizes = {variable: size or 0 for variable, size in measure_workgroup_variables(declarations).items()}
    total, added = sum(sizes.values()), sum(size for variable, size in sizes.items() if not variable.origin)
    reason = f"{interface['name']} uses {total} bytes of workgroup memory"
    reason += f", including {added} that the translation adds for uniform barriers" if added else ""
    declared = [variable for variable in sizes if variable.origin]
    for variable, end in zip(declared, accumulate(map(sizes.__getitem__, declared)), strict=True):
        if added + end > LIMITS[name].default:
            yield LimitUse(name, total, variable.origin, reason)
            return


def _iter_location_uses(interface: Mapping[str, Any], side: str) -> Iterator[LimitUse]:
    name = _LOCATION_LIMITS[interface["stage"], side]
    variables: list[EntryVariable] = interface[side]
    locations = {variable.location: variable for variable in variables if variable.location is not None}
    if not locations:
        return
    highest = max(locations)
    inst, reason = locations[highest].origin, f"The {side} of {interface['name']} reach location {highest}"
    built_ins = [variable for variable in variables if variable.built_in not in (None, "position")]
    if name != _INTER_STAGE_LIMIT or not built_ins:
        yield LimitUse(name, highest + 1, inst, reason)
    elif side == "outputs":
        # Clip distances take the highest locations.
        reserved = -(-built_ins[0].type.length // _CLIP_DISTANCES_PER_VARIABLE)
        yield LimitUse(name, highest + 1 + reserved, inst, f"{reason}, and its clip distances take {reserved} more")
    elif (count := len(locations) + len(built_ins)) > highest + 1:
        yield LimitUse(
            name, count, inst, f"{interface['name']} has {count} inputs, counting built-ins but not position"
        )
    else:
        yield LimitUse(name, highest + 1, inst, reason)
