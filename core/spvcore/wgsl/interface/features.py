"""Finds the enable-extensions, WebGPU features and WGSL language extensions that a program needs."""

import re
from collections.abc import Container, Iterator, Sequence, Set
from typing import NamedTuple

from ...grammar import Op
from ...model import Instruction
from ..ast.declarations import Attribute, Declaration, FunctionDeclaration, VariableDeclaration
from ..ast.keywords import SUBGROUP_FUNCTIONS
from ..opcodes import SUBGROUP_OPS
from ..query import QueryDatabase, ResultCache, query
from .program import LinkedProgram, iter_entry_variables

TIER_1, TIER_2 = "texture-formats-tier1", "texture-formats-tier2"


class FeatureUse(NamedTuple):
    name: str
    """A GPUFeatureName, or the name of a language extension."""
    inst: Instruction | None
    subject: str
    workaround: str
    is_language_extension: bool = False
    flag: str | None = None
    """It applies the workaround."""


class _EnableExtension(NamedTuple):
    feature: str
    subject: str
    workaround: str
    triggers: Set[str | Attribute]
    """The references and attributes that need it."""


def _make_built_in_attributes(*names: str) -> set[str | Attribute]:
    return {Attribute("builtin", (name,)) for name in names}


_SUBGROUP_ID_BUILT_INS = ("subgroup_id", "num_subgroups")
_ENABLE_EXTENSIONS = {
    "f16": _EnableExtension("shader-f16", "A 16-bit float", "use 32-bit floats", {"f16"}),
    "clip_distances": _EnableExtension(
        "clip-distances",
        "ClipDistance",
        "pass the distance in a Location output, and discard the fragments where it is negative",
        _make_built_in_attributes("clip_distances"),
    ),
    "dual_source_blending": _EnableExtension(
        "dual-source-blending", "An output with Index 1", "blend in two passes", {Attribute("blend_src")}
    ),
    "primitive_index": _EnableExtension(
        "primitive-index",
        "PrimitiveId",
        "pass the index from the vertex shader in a Flat input",
        _make_built_in_attributes("primitive_index"),
    ),
    "subgroups": _EnableExtension(
        "subgroups",
        "A subgroup operation or built-in",
        "exchange the values through workgroup memory",
        _make_built_in_attributes("subgroup_size", "subgroup_invocation_id", *_SUBGROUP_ID_BUILT_INS)
        | SUBGROUP_FUNCTIONS,
    ),
}
_CORE_STORAGE_FORMAT = re.compile(r"rgba8\w+|rgba16([su]int|float)|(r|rg|rgba)32\w+")
_CORE_FORMAT_ADVICE = "use a format such as rgba8unorm, rgba16float or r32float"


def find_enable_extensions(used: Set[str | Attribute]) -> list[str]:
    """`used` has the references and attributes of all declarations."""
    return [name for name, extension in _ENABLE_EXTENSIONS.items() if not used.isdisjoint(extension.triggers)]


def find_feature_uses(database: QueryDatabase, program: LinkedProgram, cache: ResultCache) -> list[FeatureUse]:
    """Language extensions that every browser has are left out."""
    resource_uses = cache.get_result(_find_resource_uses, program.resources, program.users)
    return [*_iter_extension_uses(database, program), *resource_uses]


def _iter_extension_uses(database: QueryDatabase, program: LinkedProgram) -> Iterator[FeatureUse]:
    entry_points = [entry_point.function for entry_point in program.entry_points]
    for name in program.extensions:
        feature, subject, workaround, _ = _ENABLE_EXTENSIONS[name]
        yield FeatureUse(feature, _find_extension_origin(database, name, entry_points), subject, workaround)
    for entry_point in entry_points if "subgroups" in program.extensions else ():
        for variable in iter_entry_variables(entry_point):
            if variable.built_in in _SUBGROUP_ID_BUILT_INS:
                workaround = "number the subgroups with an atomic counter in workgroup memory"
                yield FeatureUse("subgroup_id", variable.origin, f"@builtin({variable.built_in})", workaround, True)


def _find_resource_uses(resources: Sequence[Declaration], used_names: Container[str]) -> list[FeatureUse]:
    uses = []
    for declaration in resources:
        if type(declaration) is not VariableDeclaration or not declaration.interface:
            continue
        if declaration.address_space == "immediate":
            flag = "--push-constant-binding"
            subject, workaround = f"var<immediate> {declaration.name}", f"make it a uniform buffer with {flag}"
            use = FeatureUse("immediate_address_space", declaration.origin, subject, workaround, True, f"{flag} 0:499")
            uses.append(use)
        elif declaration.interface["kind"] == "storage-texture":
            uses += _iter_format_uses(declaration, is_used=declaration.name in used_names)
    return uses


def _iter_format_uses(texture: VariableDeclaration, is_used: bool) -> Iterator[FeatureUse]:
    """The name of a format matters when the module is compiled, and its feature only in a pipeline layout."""
    texel_format, access = map(str, texture.type.arguments)
    subject = f"The storage format {texel_format}"
    is_tier_1 = texel_format != "bgra8unorm" and not _CORE_STORAGE_FORMAT.fullmatch(texel_format)
    if is_tier_1:
        yield FeatureUse("texture_formats_tier1", texture.origin, subject, _CORE_FORMAT_ADVICE, True)
    if not is_used:
        return
    if access == "read_write" and not texel_format.startswith("r32"):
        workaround = "use r32float, r32uint or r32sint, or read and write separate images"
        yield FeatureUse(TIER_2, texture.origin, f"read_write access to {texel_format}", workaround)
    elif is_tier_1:
        yield FeatureUse(TIER_1, texture.origin, subject, _CORE_FORMAT_ADVICE)
    elif texel_format == "bgra8unorm":
        yield FeatureUse("bgra8unorm-storage", texture.origin, subject, "use rgba8unorm")


def _find_extension_origin(
    database: QueryDatabase, name: str, entry_points: list[FunctionDeclaration]
) -> Instruction | None:
    """Return the first instruction that needs the enable-extension `name`, or else the first such variable."""
    if inst := _find_extension_instruction(database, name):
        return inst
    triggers = _ENABLE_EXTENSIONS[name].triggers
    for entry_point in entry_points:
        for variable in iter_entry_variables(entry_point):
            attribute = (
                Attribute("blend_src") if variable.blend_source else Attribute("builtin", (variable.built_in or "",))
            )
            if attribute in triggers:
                return variable.origin or entry_point.origin
    return None


@query
def _find_extension_instruction(database: QueryDatabase, name: str) -> Instruction | None:
    if name == "f16":
        return next((inst for inst in database.find_by_opcode(Op.TypeFloat) if inst.operands == [16]), None)
    return next(iter(database.find_by_opcode(*SUBGROUP_OPS)), None) if name == "subgroups" else None
