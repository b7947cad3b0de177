"""Functions, their parameters and linkage, and calls."""

from ...grammar import Op
from ...model import DECORATE_OPS, VARIABLE_OPS, IdCategory, Type, is_debug_or_non_semantic_set
from ...model.call_graph import ENTRY_POINT_OPS
from ...model.sections import LINE_OPS, LayoutState
from ...support.diagnostics import Code, FixHint
from ...support.messages import format_list, pluralize
from ..checks.logical_match import iter_type_differences
from ..checks.logical_pointers import are_logical_pointers_restricted
from ..checks.neighbors import find_first_unskipped, is_debug_info, iter_following, iter_preceding
from ..checks.pointers import is_logical
from ..checks.requirements import require_capability
from ..checks.section_order import LAYOUT_ORDER
from ..codes import OPERAND_KIND
from ..formatting import format_type
from ..registry import rule
from ..views import IdView, InstructionView, OperandView, RuleContext

PARAMETER_COUNT = Code(
    "parameter-count",
    "A function has more OpFunctionParameter instructions than its function type has parameters. Calls follow the "
    "type, so the extra parameters would have no arguments.",
)
MISSING_PARAMETER = Code(
    "missing-parameter",
    "A function has fewer OpFunctionParameter instructions than its function type has parameters. The specification "
    "requires one for each, although spirv-val accepts fewer.",
    "warning",
)
ARGUMENT_COUNT = Code(
    "argument-count",
    "OpFunctionCall passes a different number of arguments than the function has parameters. SPIR-V has no default "
    "or variadic arguments.",
)
POINTER_ARGUMENT = Code(
    "pointer-argument",
    "A logical pointer argument has a storage class that cannot be passed, or is not a memory object declaration. "
    "Without variable pointers, a driver must be able to resolve each argument to a whole variable.",
)
LINKAGE = Code(
    "linkage",
    "An imported function or variable has a body or initializer, or a function without a body is not imported. Each "
    "needs exactly one definition, in this module or in one linked to it.",
)

_PASSABLE_STORAGE = (
    "Function",
    "Private",
    "Workgroup",
    "UniformConstant",
    "StorageBuffer",
    "AtomicCounter",
    "TileImageEXT",
)
_VARIABLE_POINTER_CAPABILITIES = {"StorageBuffer": "VariablePointersStorageBuffer", "Workgroup": "VariablePointers"}

_FUNCTION_OPERAND_OPS = frozenset(
    {Op.Name, *DECORATE_OPS, Op.GroupDecorate, *ENTRY_POINT_OPS, Op.ExecutionMode, Op.ExecutionModeId, Op.FunctionCall}
    | {Op.EnqueueKernel, Op.GetKernelNDrangeSubGroupCount, Op.GetKernelNDrangeMaxSubGroupSize}
    | {Op.GetKernelWorkGroupSize, Op.GetKernelPreferredWorkGroupSizeMultiple, Op.GetKernelMaxNumSubgroups}
    | {Op.GetKernelLocalSizeForSubgroupCount, Op.ConstantFunctionPointerINTEL, Op.CooperativeMatrixPerElementOpNV}
    | {Op.CooperativeMatrixReduceNV, Op.CooperativeMatrixLoadTensorNV}
)


def _is_imported(target: IdView) -> bool:
    linkage = target.decorations.get("LinkageAttributes")
    return linkage is not None and linkage.parameters[-1] == "Import"


@rule()
def check_function_id_uses(inst: InstructionView, context: RuleContext) -> None:
    """A function is not a value: only `_FUNCTION_OPERAND_OPS` and non-semantic instructions may refer to one."""
    if inst.op in _FUNCTION_OPERAND_OPS:
        return
    for operand in inst.operands:
        if operand.category is IdCategory.FUNCTION:
            is_allowed = is_debug_or_non_semantic_set(inst.imported_set)
            operand.require_condition(is_allowed, "be a value", OPERAND_KIND, actual=f"{operand} is a function")


@rule(Op.Function)
def check_function_return_type(inst: InstructionView, _: RuleContext) -> None:
    """Function Type must be an OpTypeFunction whose Return Type is the Result Type."""
    signature = inst.operands[1]
    signature.require_condition(signature.info.op == Op.TypeFunction, "be an OpTypeFunction", OPERAND_KIND)
    inst.result_type.expect_type(signature.declared_type.element, f"the Return Type of {signature}")


@rule(Op.Function)
def check_function_parameters_and_linkage(inst: InstructionView, context: RuleContext) -> None:
    """The parameters must match the Function Type, and a function has a body unless it is imported."""
    signature = inst.result.declared_type
    parameters: list[InstructionView] = []
    for following in iter_following(inst):
        if following.op == Op.FunctionParameter:
            parameters.append(following)
        elif following.op not in LINE_OPS and not is_debug_info(following):
            with context.isolate_failure():
                _check_parameters(inst, parameters, signature, is_complete=following.op in (Op.Label, Op.FunctionEnd))
            if following.op == Op.FunctionEnd:
                _check_declaration(inst, following)
            elif following.op == Op.Label and _is_imported(inst.result):
                message = f"{inst.result} has the linkage type Import, so it cannot have a body"
                inst.fail(LINKAGE, message, related=[(following, "the body begins here")])
            return


def _check_parameters(
    function: InstructionView, parameters: list[InstructionView], signature: Type, is_complete: bool
) -> None:
    """`is_complete` is false if a misplaced instruction may have cut the parameter list short."""
    context = function.context
    expected = signature.members
    related = [(signature, f"{signature} is defined here")]
    message = (
        f"{function.result} has {pluralize(len(parameters), 'parameter')}, but its type {signature} has {len(expected)}"
    )
    if len(parameters) > len(expected):
        parameters[len(expected)].fail(PARAMETER_COUNT, message, related=related)
    if len(parameters) < len(expected) and is_complete:
        context.report(function.operands[1], MISSING_PARAMETER, message, related=related)
    for number, (parameter, type) in enumerate(zip(parameters, expected, strict=False), 1):
        with context.isolate_failure():
            if parameter.type != type:
                parameter.result_type.expect_type(type, f"the type of parameter {number} of {signature}")


def _check_declaration(function: InstructionView, end: InstructionView) -> None:
    """A function without a body must be imported, and must precede all function definitions."""
    if not _is_imported(function.result):
        message = f"{function.result} has no body, so it must be decorated LinkageAttributes with Import"
        function.context.report(function.result, LINKAGE, message)
    preceding = find_first_unskipped(iter_preceding(function), lambda inst: not inst.is_in_function)
    if preceding and preceding.op == Op.FunctionEnd and preceding.layout_state is not LayoutState.PARAMETERS:
        message = f"The function declaration {function.result} must precede all function definitions"
        related = [(preceding.function, "this definition precedes it"), (end, "the declaration ends here")]
        function.fail(LAYOUT_ORDER, message, related=related)


@rule(Op.Variable)
def check_imported_variable_initializer(inst: InstructionView, _: RuleContext) -> None:
    if not inst.is_in_function and (initializer := inst.get_operand("Initializer")):
        actual = f"{inst.result} is initialized to {initializer}"
        initializer.require_condition(
            not _is_imported(inst.result), "be omitted for an imported variable", LINKAGE, actual=actual
        )


@rule(Op.FunctionCall)
def check_function_call(inst: InstructionView, context: RuleContext) -> None:
    """The Result Type and the arguments must match the type of Function."""
    callee, *arguments = inst.operands
    callee.require_condition(callee.info.op == Op.Function, "be a function", OPERAND_KIND)
    signature = callee.declared_type
    with context.isolate_failure():
        inst.result_type.expect_type(signature.element, f"the return type of {callee}")
    if len(arguments) != len(signature.members):
        message = (
            f"{callee} takes {pluralize(len(signature.members), 'argument')}, but the call passes {len(arguments)}"
        )
        context.report(callee, ARGUMENT_COUNT, message, related=[(callee.definition, f"{callee} is defined here")])
        return
    for number, (argument, type) in enumerate(zip(arguments, signature.members, strict=True), 1):
        with context.isolate_failure():
            if argument.type != type and not _is_legalizable_argument(argument.type, type, context):
                argument.require_condition(False, f"be {format_type(type)}, the type of parameter {number} of {callee}")
            if is_logical(type) and are_logical_pointers_restricted(context):
                _check_pointer_argument(argument, type.storage_class or "", context)


def _is_legalizable_argument(actual: Type, expected: Type, context: RuleContext) -> bool:
    """Before legalization, DXC passes pointers whose pointee differs from the parameter's only in its layout."""
    if not (context.options.before_hlsl_legalization and actual.pointee and expected.pointee):
        return False
    pairs = [(actual, expected, True), *iter_type_differences(actual.pointee, expected.pointee, context)]
    return all(
        is_logical_match and _get_decoration_keys(parameter_type) <= _get_decoration_keys(argument_type)
        for argument_type, parameter_type, is_logical_match in pairs
    )


def _get_decoration_keys(type: Type) -> set[object]:
    return {(decoration.name, decoration.member, decoration.parameters) for decoration in type.decorations}


def _check_pointer_argument(argument: OperandView, storage: str, context: RuleContext) -> None:
    """A logical pointer argument must be a memory object declaration, unless it may be a variable pointer."""
    requirement = f"have the storage class {format_list(_PASSABLE_STORAGE)}"
    actual = f"{argument} has the storage class {storage}"
    argument.require_condition(storage in _PASSABLE_STORAGE, requirement, POINTER_ARGUMENT, actual=actual)
    if storage == "StorageBuffer":
        require_capability(argument, context, "Passing a StorageBuffer pointer", "VariablePointersStorageBuffer")
    if argument.op in VARIABLE_OPS or argument.op == Op.FunctionParameter or storage == "UniformConstant":
        return
    requirement = "be a variable or parameter"
    fix_hint = None
    if capability := _VARIABLE_POINTER_CAPABILITIES.get(storage):
        if context.has_capability(capability):
            return
        requirement += f" without the capability {capability}"
        fix_hint = FixHint("capability", capability)
    actual = f"{argument} is the result of {argument.op}"
    argument.require_condition(False, requirement, POINTER_ARGUMENT, actual=actual, fix_hint=fix_hint)
