"""The category of id that an operand takes, such as a label, a type or a value, by its name in the grammar."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ...grammar import CORE, Op
from ...model import CONSTANT_OPS, VARIABLE_OPS, Instruction
from ...model.sections import MODULE_LEVEL_SECTION, Section
from ..common.operands import OperandSlot

_TYPE_OPS = frozenset(name for name, spec in CORE.by_name.items() if spec.declares_type)


class IdFilter(NamedTuple):
    is_match: Callable[[Instruction], bool]
    """Takes the definition of an id."""
    global_ops: Collection[str] = ()
    """The opcodes of the matching definitions that can be far from the cursor."""
    is_forward_reference_allowed: bool = False


def _match_opcodes(ops: Collection[str], *, is_forward_reference_allowed: bool = False) -> IdFilter:
    return IdFilter(lambda inst: inst.op in ops, ops, is_forward_reference_allowed)


def _is_value(inst: Instruction) -> bool:
    return inst.template.result_type is not None and inst.op != Op.Function and not inst.type.is_void


LABELS = IdFilter(lambda inst: inst.op == Op.Label, is_forward_reference_allowed=True)
_ALL_IDS = IdFilter(lambda _: True, {Op.TypeStruct, Op.Function, *VARIABLE_OPS}, is_forward_reference_allowed=True)
_GLOBAL_VARIABLES = IdFilter(
    lambda inst: inst.op in VARIABLE_OPS and not inst.function, VARIABLE_OPS, is_forward_reference_allowed=True
)
_FUNCTIONS = _match_opcodes({Op.Function}, is_forward_reference_allowed=True)
_STRUCTS = _match_opcodes({Op.TypeStruct}, is_forward_reference_allowed=True)
_CONSTANTS = _match_opcodes(CONSTANT_OPS)
_TYPES = _match_opcodes(_TYPE_OPS)
_VALUES = IdFilter(_is_value, CONSTANT_OPS | VARIABLE_OPS | {Op.Undef})

_FILTERS_BY_TITLE = {
    **dict.fromkeys(["Merge Block", "Continue Target", "Target Label", "True Label", "False Label", "Parent"], LABELS),
    "Entry Point": _FUNCTIONS,
    "Function Type": _match_opcodes({Op.TypeFunction}),
    "Structure Type": _STRUCTS,
    "Set": _match_opcodes({Op.ExtInstImport}),
    "File": _match_opcodes({Op.String}),
    "Decoration Group": _match_opcodes({Op.DecorationGroup}),
    "Interface": _GLOBAL_VARIABLES,
}
_FILTERS_BY_OPCODE_AND_TITLE = {
    (Op.Switch, "Default"): LABELS,
    (Op.Switch, "Target"): LABELS,
    (Op.FunctionCall, "Function"): _FUNCTIONS,
    (Op.MemberName, "Type"): _STRUCTS,
    (Op.TypeArray, "Length"): _CONSTANTS,
}


def get_id_filter(inst: Instruction, slot: OperandSlot) -> IdFilter:
    kind = slot.spec.kind.name
    title = slot.spec.title
    is_module_level = inst.op in MODULE_LEVEL_SECTION
    if kind == "IdResultType":
        return _TYPES
    if kind in ("IdScope", "IdMemorySemantics") or (slot.parent_enumerant and is_module_level):
        return _CONSTANTS._replace(is_forward_reference_allowed=is_module_level)
    if id_filter := _FILTERS_BY_OPCODE_AND_TITLE.get((inst.op, title)) or _FILTERS_BY_TITLE.get(title):
        return id_filter
    if inst.op in _TYPE_OPS:
        return _TYPES
    if is_module_level and MODULE_LEVEL_SECTION[inst.op] < Section.DECLARATIONS:
        return _ALL_IDS
    return _VALUES._replace(is_forward_reference_allowed=inst.op == Op.Phi)
