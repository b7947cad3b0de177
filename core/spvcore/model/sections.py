"""The logical layout of a module (specification section 2.4): its sections, and the positions within a function."""

from enum import IntEnum
from typing import Final

from ..grammar import CORE, Op
from .opcodes import CONSTANT_OPS, DECORATE_OPS, GROUP_DECORATE_OPS, VARIABLE_OPS


class Section(IntEnum):
    UNORDERED = 0
    """An instruction that has no fixed section, or is at the wrong scope, is excluded from the section order."""
    CAPABILITIES = 1
    EXTENSIONS = 2
    IMPORTS = 3
    MEMORY_MODEL = 4
    SAMPLER_ADDRESSING = 5
    ENTRY_POINTS = 6
    EXECUTION_MODES = 7
    SOURCES = 8
    NAMES = 9
    PROCESSES = 10
    ANNOTATIONS = 11
    DECLARATIONS = 12
    FUNCTIONS = 13
    GRAPHS = 14


_DECLARATION_OPS = CONSTANT_OPS | {name for name in CORE.by_name if name.startswith("OpType")}
_LOCAL_DECLARATION_OPS = frozenset(
    {op for op in _DECLARATION_OPS if op.startswith(("OpTypeAvc", "OpTypeVme")) or op.endswith("ContinuedINTEL")}
    | {Op.ConstantPipeStorage, Op.TypeBufferSurfaceINTEL, Op.PoisonKHR, Op.Undef, *VARIABLE_OPS}
)
"""Declarations that spirv-val also accepts inside a block."""

_ALIAS_OPS = (Op.AliasDomainDeclINTEL, Op.AliasScopeDeclINTEL, Op.AliasScopeListDeclINTEL)

_OPS_BY_SECTION = {
    Section.CAPABILITIES: [Op.Capability, Op.ConditionalCapabilityINTEL],
    Section.EXTENSIONS: [Op.Extension, Op.ConditionalExtensionINTEL],
    Section.IMPORTS: [Op.ExtInstImport],
    Section.MEMORY_MODEL: [Op.MemoryModel],
    Section.SAMPLER_ADDRESSING: [Op.SamplerImageAddressingModeNV],
    Section.ENTRY_POINTS: [Op.EntryPoint, Op.ConditionalEntryPointINTEL],
    Section.EXECUTION_MODES: [Op.ExecutionMode, Op.ExecutionModeId],
    Section.SOURCES: [Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension],
    Section.NAMES: [Op.Name, Op.MemberName],
    Section.PROCESSES: [Op.ModuleProcessed],
    Section.ANNOTATIONS: [Op.DecorationGroup, *DECORATE_OPS, *GROUP_DECORATE_OPS, *_ALIAS_OPS],
    Section.DECLARATIONS: [
        *(_DECLARATION_OPS - _LOCAL_DECLARATION_OPS),
        Op.GraphConstantARM,
        Op.AsmTargetINTEL,
        Op.AsmINTEL,
    ],
    Section.GRAPHS: [Op.GraphEntryPointARM],
}
MODULE_LEVEL_SECTION: dict[str, Section] = {op: section for section, ops in _OPS_BY_SECTION.items() for op in ops}
"""The section of each opcode that cannot appear inside a function."""

LINE_OPS = frozenset({Op.Line, Op.NoLine})
MODULE_OR_FUNCTION_LEVEL_OPS = _LOCAL_DECLARATION_OPS | LINE_OPS | {Op.ExtInst, Op.ExtInstWithForwardRefsKHR}
"""Opcodes that can appear inside a function or among the declarations."""

SECTION_OUTSIDE_FUNCTIONS = MODULE_LEVEL_SECTION | dict.fromkeys(_LOCAL_DECLARATION_OPS, Section.DECLARATIONS)

MERGE_OPS = frozenset({Op.SelectionMerge, Op.LoopMerge})
BRANCH_OPS = frozenset({Op.Branch, Op.BranchConditional, Op.Switch})
TERMINATOR_OPS = BRANCH_OPS | {
    Op.Return,
    Op.ReturnValue,
    Op.Kill,
    Op.Unreachable,
    Op.TerminateInvocation,
    Op.IgnoreIntersectionKHR,
    Op.TerminateRayKHR,
    Op.EmitMeshTasksEXT,
    Op.AbortKHR,
}
FUNCTION_START_OPS = frozenset({Op.Function, Op.GraphARM})
FUNCTION_END_OPS = frozenset({Op.FunctionEnd, Op.GraphEndARM})
CFG_OPS = MERGE_OPS | TERMINATOR_OPS | FUNCTION_START_OPS | FUNCTION_END_OPS | {Op.Label}
"""Only these can change a function's control-flow graph."""


class LayoutState:
    """The position of an instruction within a function, as determined by the instructions before it."""

    MODULE_LEVEL: Final = "outside any function"
    PARAMETERS: Final = "among a function's parameters"
    VARIABLES: Final = "at the top of a function's first block"
    PHIS: Final = "at the top of a later block"
    BODY: Final = "in the body of a block"
    AFTER_SELECTION_MERGE: Final = "after OpSelectionMerge"
    AFTER_LOOP_MERGE: Final = "after OpLoopMerge"
    AFTER_TERMINATOR: Final = "after a block's terminator"
    GRAPH: Final = "in a graph"
    INVALID: Final = "after an instruction that is unknown or in no block"
