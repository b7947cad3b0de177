"""Vulkan's requirements on the declaration of a built-in, which apply even if no entry point uses it."""

from ....grammar import Op
from ....model import DecorationInfo
from ....support.messages import format_list
from ...checks.built_in_table import BUILT_INS
from ...checks.built_ins import (
    BUILT_IN_DECLARATION,
    BUILT_IN_STORAGE,
    BuiltInDeclaration,
    get_member_built_ins,
    get_variable_built_ins,
    iter_built_in_decorations,
)
from ...registry import rule
from ...views import IdView, InstructionView, OperandView, RuleContext

_PER_PATCH_BUILT_INS = ("TessLevelOuter", "TessLevelInner")
_HEAP_STORAGE_VUIDS = {"SamplerHeapEXT": 11239, "ResourceHeapEXT": 11241}


def _check_declaration(built_in: BuiltInDeclaration) -> None:
    spec = built_in.spec
    name = built_in.name
    if not spec.arrayed_stages and not spec.constraint.matches(built_in.type):
        built_in.report_type_mismatch(spec.constraint.description, spec.vuids.type)
    if name in _PER_PATCH_BUILT_INS and not any(
        decoration.name == "Patch" for decoration in built_in.target.decorations
    ):
        built_in.target.context.report(
            built_in.decoration,
            BUILT_IN_DECLARATION,
            f"{built_in.target} must be decorated Patch, because the built-in {name} is per patch",
            related=[(built_in.target, f"{built_in.target} is declared here")],
            vuid="StandaloneSpirv-TessLevelInner-10880",
        )


def _check_storage_class(built_ins: list[BuiltInDeclaration], storage: OperandView) -> None:
    """Report the first of `built_ins` that no execution model allows in the storage class `storage`."""
    for built_in in built_ins:
        spec = built_in.spec
        allowed = [name for name, stages in [("Input", spec.inputs), ("Output", spec.outputs)] if stages]
        if storage.value not in allowed:
            message = f"The built-in {built_in.name} must have the storage class {format_list(allowed)}, not {storage}"
            built_in.report(storage, BUILT_IN_STORAGE, message, spec.vuids.storage)
            return


def _report_decoration(decoration: DecorationInfo, target: IdView, predicate: str) -> None:
    message = f"BuiltIn {decoration.value} {predicate}"
    target.context.report(decoration, BUILT_IN_DECLARATION, message, related=[(target, f"{target} is declared here")])


def _check_decoration_targets(target: IdView) -> None:
    """Vulkan has no VertexId, and does not allow some built-ins on struct members."""
    for decoration in iter_built_in_decorations(target.decorations):
        name = decoration.value
        spec = BUILT_INS.get(name)
        if name == "VertexId":
            _report_decoration(decoration, target, "is not allowed in Vulkan; use VertexIndex")
        elif decoration.member is not None and name == "WorkgroupSize":
            _report_decoration(decoration, target, "must decorate a constant, not a struct member")
        elif decoration.member is not None and (name in _HEAP_STORAGE_VUIDS or (spec and not spec.may_be_member)):
            _report_decoration(decoration, target, "must decorate a variable, not a struct member")


@rule(Op.Variable)
def check_built_in_variable(inst: InstructionView, context: RuleContext) -> None:
    """A built-in variable must have the type, decorations and storage class that Vulkan specifies."""
    if context.env.is_vulkan and inst.type.pointee and inst.result.has_decoration("BuiltIn"):
        _check_decoration_targets(inst.result)
        built_ins = get_variable_built_ins(inst.result)
        for built_in in built_ins:
            _check_declaration(built_in)
        _check_storage_class(built_ins, inst.operands[0])


@rule(Op.DecorationGroup)
def check_built_in_decoration_group(inst: InstructionView, context: RuleContext) -> None:
    """Only a built-in that may be arrayed can be applied through a decoration group."""
    if context.env.is_vulkan:
        for decoration in iter_built_in_decorations(inst.result.decorations):
            spec = BUILT_INS.get(decoration.value)
            if decoration.value == "WorkgroupSize" or (spec and not spec.arrayed_stages):
                _report_decoration(decoration, inst.result, "cannot be applied through a decoration group")


@rule(Op.UntypedVariableKHR)
def check_heap_storage_class(inst: InstructionView, context: RuleContext) -> None:
    name = inst.result.decorations.get_value("BuiltIn")
    storage = inst.operands[0]
    if context.env.is_vulkan and name in _HEAP_STORAGE_VUIDS and storage.value != "UniformConstant":
        message = f"The built-in {name} must have the storage class UniformConstant, not {storage}"
        context.report(storage, BUILT_IN_STORAGE, message, vuid=f"{name}-{name}-{_HEAP_STORAGE_VUIDS[name]}")


@rule(Op.TypeStruct)
def check_built_in_members(inst: InstructionView, context: RuleContext) -> None:
    """A built-in struct member must have the type and decorations that Vulkan specifies."""
    if context.env.is_vulkan:
        _check_decoration_targets(inst.result)
        for built_in in get_member_built_ins(inst.result.declared_type, context):
            _check_declaration(built_in)


@rule(Op.TypePointer)
def check_built_in_block_storage_class(inst: InstructionView, context: RuleContext) -> None:
    """A pointer to a struct must have a storage class that each of its built-in members allows."""
    if context.env.is_vulkan:
        storage, pointee = inst.operands
        _check_storage_class(get_member_built_ins(pointee.declared_type.innermost, context), storage)
