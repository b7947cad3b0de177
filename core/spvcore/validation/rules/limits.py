"""Universal limits (SPIR-V 2.17). The rules for types, access chains and structured control flow check their own."""

from collections import Counter

from ...grammar import Op, get_core_set
from ...model import VARIABLE_OPS, Instruction
from ..checks.limits import check_limit
from ..registry import module_rule, rule
from ..views import InstructionView, RuleContext


@rule(Op.Switch)
def check_switch_case_count(inst: InstructionView, context: RuleContext) -> None:
    check_limit(inst, context, len(inst.operands) // 2 - 1, "cases", "switch-branches")


@module_rule
def check_global_variable_count(context: RuleContext) -> None:
    max_count = context.options.max_global_variables
    if context.count_by_opcode(*VARIABLE_OPS) > max_count:
        variables = [inst for inst in context.find_by_opcode(*VARIABLE_OPS) if not inst.is_in_function]
        if len(variables) > max_count:
            check_limit(variables[max_count], context, len(variables), "global variables", "global-variables")


@module_rule
def check_local_variable_count(context: RuleContext) -> None:
    max_count = context.options.max_local_variables
    if context.count_by_opcode(*VARIABLE_OPS) > max_count:
        count_by_function: Counter[Instruction] = Counter()
        for inst in context.find_by_opcode(*VARIABLE_OPS):
            with context.isolate_failure():
                function = inst.function.raw
                count_by_function[function] += 1
                if count_by_function[function] == max_count + 1:
                    check_limit(inst, context, max_count + 1, "variables in a function", "local-variables")


@module_rule
def check_id_bound(context: RuleContext) -> None:
    if len(context.sections) >= context.options.max_id_bound:
        result_count = context.count_by_opcode(
            *(spec.name for spec in get_core_set().by_opcode.values() if spec.has_result)
        )
        check_limit(None, context, result_count + 1, "ids (including the reserved id 0)", "id-bound")
