"""The capabilities, extensions and SPIR-V version that the grammar requires for each opcode and enumerant."""

from collections.abc import Iterator

from ...grammar import CORE, Enumerant, Op, get_core_set
from ...support.diagnostics import Code
from ...syntax.expected_operands import EXTENDED_OPS
from ..checks.requirements import (
    require_capability,
    require_version,
)
from ..registry import grammar_rule, rule
from ..views import InstructionView, OperandView, RuleContext

RESERVED_OPCODE = Code(
    "reserved-opcode",
    "The opcode is listed in the grammar, but the specification reserves it and defines no behavior for it.",
)

_CAPABILITY_EXEMPT_BUILT_INS = frozenset({"PointSize", "ClipDistance", "CullDistance"})
"""Compilers declare every member of gl_PerVertex, so declaring these requires no capability."""

_16_BIT_STORAGE = (
    "StorageBuffer16BitAccess",
    "UniformAndStorageBuffer16BitAccess",
    "StoragePushConstant16",
    "StorageInputOutput16",
)
_AMD_BALLOT = "SPV_AMD_shader_ballot"
_AMD_GROUP_OPERATIONS = ("Reduce", "InclusiveScan", "ExclusiveScan")


@grammar_rule
def check_grammar_requirements(inst: InstructionView, context: RuleContext) -> None:
    """The module's capabilities, extensions and version must enable the opcode and each enumerant."""
    operands = inst.operands  # Aborts the rule if `inst` is malformed.
    _check_opcode(inst, context)
    for operand in operands:
        for enumerant in _iter_enumerants(operand):
            with context.isolate_failure():
                description = f"{operand.kind} {enumerant.name}"
                if operand.kind != "BuiltIn" or enumerant.name not in _CAPABILITY_EXEMPT_BUILT_INS:
                    capabilities = _get_enabling_capabilities(operand.kind, enumerant, context)
                    require_capability(operand, context, description, *capabilities)
                require_version(operand, context, description, enumerant.requirement)


def _check_opcode(inst: InstructionView, context: RuleContext) -> None:
    requirement = get_core_set().by_name[inst.op].requirement
    if not (_AMD_BALLOT in requirement.extensions and context.has_extension(_AMD_BALLOT)):
        require_capability(inst, context, inst.op, *requirement.capabilities)
    # The version check of a capability covers its opcodes, except OpTerminateInvocation, which is newer than Shader.
    if not requirement.capabilities or requirement.last_version or inst.op == Op.TerminateInvocation:
        require_version(inst, context, inst.op, requirement)
    if inst.op in EXTENDED_OPS and inst.imported_set and (extended := inst.imported_set.by_name.get(inst.name)):
        require_capability(inst.operands[1], context, inst.name, *extended.requirement.capabilities)


def _iter_enumerants(operand: OperandView) -> Iterator[Enumerant]:
    kind = operand.spec.kind
    if kind.category in ("ValueEnum", "BitEnum"):
        names = sorted(operand.value) if kind.is_mask else [operand.value]
        yield from (kind.by_name[name] for name in names if name in kind.by_name)


def _get_enabling_capabilities(kind: str, enumerant: Enumerant, context: RuleContext) -> tuple[str, ...]:
    """Return the capabilities of which one must be declared to use `enumerant`."""
    match kind, enumerant.name:
        case "Capability", _:
            return ()
        case "Decoration", "FPRoundingMode" if context.env.is_vulkan:
            return _16_BIT_STORAGE
        case "GroupOperation", name if name in _AMD_GROUP_OPERATIONS and context.has_extension(_AMD_BALLOT):
            return ()
    return enumerant.requirement.capabilities


@rule(name for name in CORE.by_name if name.startswith("OpImageSparseSampleProj"))
def check_reserved_opcode(inst: InstructionView, _: RuleContext) -> None:
    inst.fail(RESERVED_OPCODE, f"{inst.op} is reserved: divide the coordinate, and use {inst.op.replace('Proj', '')}")
