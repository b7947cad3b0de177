"""The names of extended instruction sets, and checks on the version that ends a name."""

from ...support.diagnostics import Code
from ..views import InstructionView, OperandView

GLSL = "GLSL.std.450"
OPENCL = "OpenCL.std"
SET_VERSION = Code(
    "set-version",
    "The version of an imported instruction set is malformed, unknown, or too old for an instruction. The version, "
    "which ends the set's name, determines the instructions and operands that it has.",
)
SHADER_DEBUG_INFO = "NonSemantic.Shader.DebugInfo."
CLSPV_REFLECTION = "NonSemantic.ClspvReflection."
GRAPH_DEBUG_INFO = "NonSemantic.Graph.DebugInfo."
SET_VERSION_RANGES: dict[str, tuple[int, int | None]] = {SHADER_DEBUG_INFO: (100, None), GRAPH_DEBUG_INFO: (1, 1)}
"""The minimum and maximum version of each set whose version is checked even if the set is unused."""


def parse_set_version(name: OperandView) -> int | None:
    """Return the version number that ends the set name `name`, or None if there is none."""
    digits = name.value.split(".", 3 if name.value.startswith(tuple(SET_VERSION_RANGES)) else 2)[-1]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else None


def expect_set_version(name: OperandView, min_version: int, max_version: int | None) -> None:
    version = parse_set_version(name)
    if max_version is None:
        supported = f"{min_version} or later"
    else:
        supported = str(min_version) if min_version == max_version else f"{min_version} to {max_version}"
    is_supported = version is not None and min_version <= version <= (max_version or version)
    name.require_condition(
        is_supported, f"end with a supported version ({supported})", SET_VERSION, cause=(SET_VERSION, name.inst.raw)
    )


def require_set_version(inst: InstructionView, min_version: int, feature: OperandView | None = None) -> None:
    """Report an error if the set of `inst` is older than `min_version`, at the operand `feature` if given."""
    name = inst.operands[0].definition.operands[0]
    version = parse_set_version(name)
    if version is not None and version < min_version:
        description = feature.title if feature else inst.name
        actual = f"{inst.operands[0]} imports version {version}"
        message = f"{description} requires version {min_version} of its instruction set, but {actual}"
        inst.context.report(feature or inst.operands[1], SET_VERSION, message, related=[(name, "imported here")])
