"""Reference documentation for instructions and enumerants: syntax, summary, requirements and specification URL."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
lazy import tomllib

from ...grammar import CORE, Enumerant, InstructionSet, InstructionSpec, OperandKind, OperandSpec, Requirement
from ...support.messages import format_list
from .markdown import Property

_SPECIFICATIONS_URL = "https://registry.khronos.org/SPIR-V/specs/unified1"
_REGISTRY_URL = "https://registry.khronos.org/SPIR-V/"
_EXTENSIONS_URL = "https://github.khronos.org/SPIRV-Registry"

_SET_URLS = {
    "GLSL.std.450": f"{_SPECIFICATIONS_URL}/GLSL.std.450.html",
    "OpenCL.std": f"{_SPECIFICATIONS_URL}/OpenCL.ExtendedInstructionSet.100.html",
    "DebugInfo": f"{_SPECIFICATIONS_URL}/DebugInfo.html",
    "OpenCL.DebugInfo.100": f"{_SPECIFICATIONS_URL}/OpenCL.DebugInfo.100.html",
    "NonSemantic.Shader.DebugInfo.": f"{_EXTENSIONS_URL}/nonsemantic/NonSemantic.Shader.DebugInfo.html",
    "NonSemantic.DebugPrintf": f"{_EXTENSIONS_URL}/nonsemantic/NonSemantic.DebugPrintf.html",
    "NonSemantic.ClspvReflection.": f"{_EXTENSIONS_URL}/nonsemantic/NonSemantic.ClspvReflection.html",
}
_KIND_ANCHORS = {
    "BuiltIn": "BuiltIn",
    "MemoryAccess": "Memory_Operands",
    "MemorySemantics": "Memory_Semantics_-id-",
    "Scope": "Scope_-id-",
}
_CAMEL_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_PAIR_TITLES = {"PairLiteralIntegerIdRef": "Literal, Target", "PairIdRefLiteralInteger": "Target, Member"}
_LABELS_BY_QUANTIFIER = {"": "<{}>", "?": "[{}]", "*": "[{}]..."}


@cache
def _load_summaries() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("summaries.toml").read_text("utf-8"))


def get_summary(instruction: InstructionSpec, instruction_set: InstructionSet = CORE) -> str | None:
    """Return one line of Markdown that describes `instruction`."""
    return _load_summaries().get(instruction_set.name, {}).get(instruction.name)


def get_trailing_operands(entry: InstructionSpec | Enumerant) -> list[OperandSpec]:
    """Return the operands that are written after the name of `entry`."""
    return [spec for spec in entry.operands if spec.kind.name != "IdResult"]


def format_operand_label(spec: OperandSpec) -> str:
    title = _PAIR_TITLES.get(spec.kind.name) or " ".join(spec.title.split()).removesuffix(", ...")
    return _LABELS_BY_QUANTIFIER[spec.quantifier].format(title)


def format_synopsis(entry: InstructionSpec | Enumerant, operands: Iterable[OperandSpec] | None = None) -> str:
    """Return text such as `%result = OpLoad <Result Type> <Pointer> [MemoryAccess]`."""
    assignment = ["%result ="] if isinstance(entry, InstructionSpec) and entry.has_result else []
    if operands is None:
        operands = get_trailing_operands(entry)
    return " ".join([*assignment, entry.name, *map(format_operand_label, operands)])


def describe_requirement(requirement: Requirement, *, is_capability: bool = False) -> list[Property]:
    capabilities, extensions, first_version, last_version = requirement
    properties: list[Property] = []
    if names := [f"`{name}`" for name in capabilities]:
        properties.append(("Implies", ", ".join(names)) if is_capability else ("Capability", format_list(names)))
    providers = [f"SPIR-V {first_version}"] if first_version and first_version > (1, 0) else []
    providers += (f"`{name}`" for name in extensions)
    if providers:
        properties.append(("Needs", format_list(providers)))
    if last_version:
        properties.append(("Removed after", f"SPIR-V {last_version}"))
    return properties


def get_instruction_url(instruction: InstructionSpec, instruction_set: InstructionSet = CORE) -> str:
    if instruction_set is CORE:
        return f"{_SPECIFICATIONS_URL}/SPIRV.html#{instruction.name}"
    if instruction_set.name not in _SET_URLS:
        return _REGISTRY_URL
    # The GLSL.std.450 page has no anchors for its instructions, so the URL uses a text fragment.
    prefix = ":~:text=" if instruction_set.name == "GLSL.std.450" else ""
    return f"{_SET_URLS[instruction_set.name]}#{prefix}{instruction.name}"


def get_operand_kind_url(kind: OperandKind, instruction_set: InstructionSet | None = None) -> str:
    if instruction_set and kind.name in instruction_set.kinds:
        return _SET_URLS.get(instruction_set.name, _REGISTRY_URL)
    anchor = _KIND_ANCHORS.get(kind.name) or _CAMEL_CASE_BOUNDARY.sub("_", kind.name)
    return f"{_SPECIFICATIONS_URL}/SPIRV.html#{anchor}"
