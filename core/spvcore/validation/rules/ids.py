"""Syntax errors, undefined ids, and ids of the wrong kind: a type, a value, a label. `ssa` checks dominance."""

from ...grammar import CORE, Op
from ...model import ChangeKind, IdCategory, TokenSpan
from ...model.numbering import OUT_OF_BOUNDS_PREFIX
from ...model.sections import MODULE_LEVEL_SECTION, Section
from ...model.spans import iter_syntax_diagnostics
from ...syntax.codes import OPERAND_CONTEXT
from ...syntax.decoder import RAW_WORDS
from ..checks.undefined_ids import UNDEFINED_ID
from ..codes import OPERAND_KIND
from ..registry import grammar_rule
from ..views import IdView, InstructionView, OperandView, RuleContext

_ANY_ID_OPERAND_OPS = frozenset(
    {op for op, section in MODULE_LEVEL_SECTION.items() if Section.SOURCES <= section <= Section.ANNOTATIONS}
    | {Op.Line, Op.ExtInst, Op.ExtInstWithForwardRefsKHR, Op.ConditionalCapabilityINTEL, Op.ConditionalExtensionINTEL}
)
_TYPE_OPS = frozenset(name for name in CORE.by_name if name.startswith("OpType"))
_TYPE_OPERAND_OPS = _ANY_ID_OPERAND_OPS | _TYPE_OPS | {
    Op.Function,
    Op.ExecutionModeId,
    Op.CooperativeMatrixLengthNV,
    Op.CooperativeMatrixLengthKHR,
    Op.UntypedVariableKHR,
    Op.UntypedArrayLengthKHR,
    Op.UntypedAccessChainKHR,
    Op.UntypedInBoundsAccessChainKHR,
    Op.UntypedPtrAccessChainKHR,
    Op.UntypedInBoundsPtrAccessChainKHR,
    Op.UntypedImageTexelPointerEXT,
    Op.SizeOf,
    Op.ConstantSizeOfEXT,
    Op.AbortKHR,
    Op.AsmINTEL,
}  # fmt: skip
_FUNCTION_TYPE_OPERAND_OPS = _ANY_ID_OPERAND_OPS | {Op.Function, Op.AsmINTEL}
_UNTYPED_ID_OPERAND_OPS = _TYPE_OPERAND_OPS | {
    Op.Phi,
    Op.Branch,
    Op.BranchConditional,
    Op.Switch,
    Op.SelectionMerge,
    Op.LoopMerge,
    Op.AliasScopeDeclINTEL,
    Op.AliasScopeListDeclINTEL,
}
_ALIAS_LIST_MASKS = ("AliasScopeINTELMask", "NoAliasINTELMask")


@grammar_rule
def check_syntax(inst: InstructionView, context: RuleContext) -> None:
    """Report the parser's diagnostics, except those that follow from an unknown literal type or extended set."""
    raw = inst.raw
    template = raw.template
    if not template.diagnostics:
        return
    diagnostics = list(iter_syntax_diagnostics(raw))
    if template.context_id_index is not None and template.is_malformed:
        context_symbol = context.get_id(raw.ids[template.context_id_index])
        if not context_symbol.is_known:
            # Another error prevents parsing the operands, so report only that error.
            diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic.code is not OPERAND_CONTEXT]
            if not context_symbol.is_defined:
                token_index = raw.get_id_tokens()[template.context_id_index][0]
                _report_undefined(context_symbol, TokenSpan(raw, token_index), context)
            elif not context_symbol.definition.is_before(inst) and not diagnostics:
                diagnostics = list(iter_syntax_diagnostics(raw))
    context.dependencies.add((ChangeKind.INSTRUCTION, raw))
    context.diagnostics += diagnostics


@grammar_rule
def check_ids_are_defined(inst: InstructionView, context: RuleContext) -> None:
    for operand in inst.ids:
        if not operand.is_defined:
            _report_undefined(operand, TokenSpan(inst.raw, operand.token_index), context)


@grammar_rule
def check_raw_result_is_within_bound(inst: InstructionView, context: RuleContext) -> None:
    if inst.raw.template.raw_ids and inst.has_result and inst.result.symbol.name.startswith(OUT_OF_BOUNDS_PREFIX):
        message = f"{inst.result} must be from 1 to the highest number of a named id, which sets the id bound"
        context.report(inst.result, RAW_WORDS, message)


def _report_undefined(operand: IdView, span: TokenSpan, context: RuleContext) -> None:
    # A suggested spelling depends on every other id, so it is added when the diagnostic is displayed.
    context.report(span, UNDEFINED_ID, f"{operand.name} is not defined", cause=operand.symbol)


@grammar_rule
def check_id_kinds(inst: InstructionView, context: RuleContext) -> None:
    """Result Type must be a type. Any other id must be a value, unless the opcode takes types or untyped ids."""
    op = inst.extended if inst.op == Op.SpecConstantOp else inst.op
    for operand in inst.ids:
        category = operand.category
        if category is IdCategory.UNKNOWN:
            continue
        with context.isolate_failure():
            if category is IdCategory.FUNCTION_TYPE:
                _check_function_type_use(operand)
            if operand.kind == "IdResultType":
                operand.require_condition(operand.is_type, "be a type", OPERAND_KIND)
            elif inst.op not in CORE.by_name:
                continue  # The grammar of an added opcode does not say which of its ids are types.
            elif operand.is_type:
                operand.require_condition(
                    op in _TYPE_OPERAND_OPS, "be a value", OPERAND_KIND, actual=f"{operand} is a type"
                )
            elif category is IdCategory.UNTYPED and operand.parent_enumerant not in _ALIAS_LIST_MASKS:
                operand.require_condition(op in _UNTYPED_ID_OPERAND_OPS, "be a value", OPERAND_KIND)


def _check_function_type_use(operand: OperandView) -> None:
    op = operand.inst.op
    is_allowed = operand.kind != "IdResultType" and (
        op in _FUNCTION_TYPE_OPERAND_OPS
        or (op == Op.TypePointer and operand.context.has_capability("FunctionPointersINTEL"))
    )
    operand.require_condition(
        is_allowed, "not be a function type", OPERAND_KIND, actual=f"{operand} is an OpTypeFunction"
    )
