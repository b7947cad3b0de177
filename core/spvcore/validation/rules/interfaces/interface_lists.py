"""The Interface operands of OpEntryPoint: which variables it must list, may list, and may list together."""

from collections import defaultdict
from collections.abc import Iterator

from ....grammar import Op
from ....grammar.names import Decoration
from ....grammar.names import StorageClass as Storage
from ....model import VARIABLE_OPS, Symbol
from ....support.diagnostics import Code, FixHint
from ...checks.interface_variables import INPUT_OUTPUT_STORAGE, make_definition_notes
from ...checks.operands import expect_definition
from ...checks.pointers import get_pointee_type, get_storage_class, has_built_in_members
from ...codes import OPERAND_KIND
from ...registry import rule
from ...views import EntryPointView, IdView, InstructionView, RuleContext

INTERFACE_LIST = Code(
    "interface-list",
    "An interface lists a variable twice, which SPIR-V 1.4 and later forbid, or lists a variable that is neither "
    "Input nor Output, which earlier versions forbid.",
)
MISSING_INTERFACE = Code(
    "missing-interface",
    "An entry point's call tree uses a module-scope variable that its interface does not list. The interface must "
    "list every Input and Output variable used, and from SPIR-V 1.4 every module-scope variable used.",
)
INTERFACE_CONFLICT = Code(
    "interface-conflict",
    "An entry point has two variables of a kind that must be unique, such as two push constant blocks or the same "
    "built-in twice. The pipeline provides only one.",
)


_UNIQUE_STORAGE_VUIDS = {
    Storage.PushConstant: "StandaloneSpirv-OpVariable-06673",
    Storage.IncomingRayPayloadKHR: "StandaloneSpirv-IncomingRayPayloadKHR-04700",
    Storage.HitAttributeKHR: "StandaloneSpirv-HitAttributeKHR-04702",
    Storage.IncomingCallableDataKHR: "StandaloneSpirv-IncomingCallableDataKHR-04706",
}
_REPEATED_BUILT_IN_VUIDS = {
    Storage.Input: "StandaloneSpirv-OpEntryPoint-09658",
    Storage.Output: "StandaloneSpirv-OpEntryPoint-09659",
}


@rule(Op.EntryPoint)
def check_interface_operands(inst: InstructionView, context: RuleContext) -> None:
    """Each operand must be a module-scope variable: Input or Output before SPIR-V 1.4, and unique from then on."""
    seen: set[Symbol] = set()
    for operand in inst.get_entry_point().interface:
        with context.isolate_failure():
            storage = operand.type.storage_class
            expect_definition(operand, operand.info.op in VARIABLE_OPS, "a module-scope variable")
            actual = f"{operand} has the storage class {storage}"
            operand.require_condition(
                storage != Storage.Function, "be a module-scope variable", OPERAND_KIND, actual=actual
            )
            if operand.symbol in seen and context.version >= (1, 4):
                operand.require_condition(
                    False, "list each variable once", INTERFACE_LIST, actual=f"{operand} is repeated"
                )
            seen.add(operand.symbol)
            if storage and storage not in INPUT_OUTPUT_STORAGE and context.version < (1, 4):
                operand.require_condition(
                    False,
                    "be an Input or Output variable before SPIR-V 1.4",
                    INTERFACE_LIST,
                    actual=f"{operand} has the storage class {get_storage_class(operand.definition)}",
                    fix_hint=FixHint("version", "1.4"),
                )


@rule(Op.EntryPoint)
def check_interface_is_complete(inst: InstructionView, context: RuleContext) -> None:
    """The interface must list each Input and Output variable used; from SPIR-V 1.4, each module-scope variable."""
    entry = inst.get_entry_point()
    # An operand that is not a variable is most likely a typo for the missing variable, and has its own error.
    if not all(operand.info.op in VARIABLE_OPS for operand in entry.interface):
        return
    listed_symbols = {variable.symbol for variable in entry.interface}

    def is_listing_required(storage: str) -> bool:
        return storage in INPUT_OUTPUT_STORAGE or (storage != Storage.Function and context.version >= (1, 4))

    for variable in entry.find_variables(is_listing_required):
        if variable.symbol not in listed_symbols:
            storage = variable.type.storage_class
            context.report(
                variable,
                MISSING_INTERFACE,
                f"The {storage} variable {variable} is used by {entry}, so its interface must list it",
                related=[(entry.name_operand, "the interface follows this name")],
                fix_hint=FixHint("interface", variable.name),
            )


def _report_duplicate(
    duplicate: IdView, first: IdView, description: str, entry: EntryPointView, vuid: str | None = None
) -> None:
    message = f"{duplicate} and {first} are both {description}, but {entry} can have only one"
    related = [*make_definition_notes(duplicate, first), (entry.function.definition, "its function is defined here")]
    duplicate.context.report(duplicate, INTERFACE_CONFLICT, message, related=related, vuid=vuid)


@rule(Op.EntryPoint)
def check_unique_interface_variables(inst: InstructionView, context: RuleContext) -> None:
    """An interface may have only one push constant block, one variable for each built-in, and so on."""
    entry = inst.get_entry_point()
    variables_by_kind: defaultdict[tuple[str, str | None], list[IdView]] = defaultdict(list)
    for variable in entry.get_interface_variables(
        *INPUT_OUTPUT_STORAGE, *_UNIQUE_STORAGE_VUIDS, Storage.TaskPayloadWorkgroupEXT
    ):
        for kind in _iter_unique_kinds(variable):
            variables_by_kind[kind].append(variable)
    for (description, vuid), (first, *others) in variables_by_kind.items():
        for other in others:
            _report_duplicate(other, first, description, entry, vuid)


def _iter_unique_kinds(variable: IdView) -> Iterator[tuple[str, str | None]]:
    """Yield the description and VUID of each kind that `variable` has and that must be unique in an interface."""
    storage = variable.type.storage_class or ""
    pointee = get_pointee_type(variable)
    is_vulkan = variable.context.env.is_vulkan
    if storage not in INPUT_OUTPUT_STORAGE:
        if is_vulkan or storage not in _UNIQUE_STORAGE_VUIDS:
            yield f"{storage} variables", _UNIQUE_STORAGE_VUIDS.get(storage)
        return
    if has_built_in_members(pointee):
        yield f"{storage} blocks of built-ins", None
    if not is_vulkan:
        return
    for decoration in (*variable.decorations, *pointee.decorations):
        if decoration.name == Decoration.BuiltIn:
            yield f"the {storage} built-in {decoration.value}", _REPEATED_BUILT_IN_VUIDS[storage]


@rule(Op.EntryPoint)
def check_push_constant_count(inst: InstructionView, context: RuleContext) -> None:
    """An entry point may use one PushConstant variable. From SPIR-V 1.4, its interface is checked instead."""
    if context.env.is_vulkan and context.version < (1, 4):
        entry = inst.get_entry_point()
        blocks = entry.find_variables(lambda storage: storage == Storage.PushConstant)
        for other in blocks[1:]:
            _report_duplicate(other, blocks[0], "PushConstant variables", entry, "StandaloneSpirv-OpEntryPoint-06674")
