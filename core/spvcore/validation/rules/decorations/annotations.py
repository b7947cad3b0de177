"""Rules for the operands of annotation instructions and for decoration groups."""

from ....grammar import Op, get_core_set
from ....grammar.names import Decoration
from ....model import GROUP_DECORATE_OPS, MEMBER_DECORATE_OPS
from ....support.diagnostics import Code, FixHint
from ....support.messages import pluralize
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

ANNOTATION_FORM = Code(
    "annotation-form",
    "An annotation instruction has the wrong opcode or operands for its decoration. A decoration with id parameters "
    "requires OpDecorateId, and those ids must be defined before the target.",
)

_GROUP_USER_OPS = GROUP_DECORATE_OPS | {Op.Name, Op.Decorate, Op.DecorateId}


def _check_member(struct: OperandView, member: OperandView) -> None:
    struct.require_condition(struct.is_type and struct.declared_type.is_struct, "be a struct type", OPERAND_KIND)
    count = len(struct.declared_type.members)
    if member.value >= count:
        requirement = f"be a member index of {struct} ({pluralize(count, 'member')})"
        member.require_condition(
            False, requirement, OPERAND_VALUE, related=[(struct.declared_type, f"{struct} is defined here")]
        )


@rule(MEMBER_DECORATE_OPS - {Op.MemberDecorateString})
def check_decorated_member_index(annotation: InstructionView, context: RuleContext) -> None:
    _check_member(*annotation.operands[:2])


@rule(Op.Decorate, Op.DecorateId)
def check_decorate_opcode(annotation: InstructionView, context: RuleContext) -> None:
    """A decoration must be applied with OpDecorateId if and only if it has id parameters."""
    name = annotation.operands[1].value
    takes_ids = any(spec.kind.is_id for spec in get_core_set().get_kind("Decoration").by_name[name].operands)
    expected = Op.DecorateId if takes_ids and name != Decoration.ConditionalINTEL else Op.Decorate
    if annotation.op != expected:
        message = f"{name} must be applied with {expected}, not {annotation.op}"
        annotation.fail(ANNOTATION_FORM, message, fix_hint=FixHint("replace", expected))


@rule(Op.MemberDecorateIdEXT)
def check_member_id_decoration(annotation: InstructionView, context: RuleContext) -> None:
    decoration = annotation.operands[2]
    decoration.require_condition(decoration.value == Decoration.OffsetIdEXT, "be OffsetIdEXT", ANNOTATION_FORM)


@rule(Op.DecorateId, Op.MemberDecorateIdEXT)
def check_id_parameter_order(annotation: InstructionView, context: RuleContext) -> None:
    """The id parameters of a decoration must be defined before its target, which must not be a decoration group."""
    target, *parameters = annotation.ids
    target.require_condition(
        target.op != Op.DecorationGroup,
        "not be a decoration group",
        OPERAND_KIND,
        actual=f"{target} is an OpDecorationGroup",
    )
    for parameter in parameters:
        is_earlier = parameter.definition.is_before(target.definition)
        parameter.require_condition(
            is_earlier, f"be defined before {target}", ANNOTATION_FORM, actual=f"{parameter} is defined later"
        )


@rule(GROUP_DECORATE_OPS)
def check_group_targets(annotation: InstructionView, context: RuleContext) -> None:
    group, *targets = annotation.operands
    group.require_condition(group.op == Op.DecorationGroup, "be an OpDecorationGroup", OPERAND_KIND)
    if annotation.op == Op.GroupMemberDecorate:
        for struct, member in zip(targets[::2], targets[1::2], strict=True):
            _check_member(struct, member)
        return
    seen = set()
    for target in targets:
        target.require_condition(
            target.op != Op.DecorationGroup,
            "not be a decoration group",
            OPERAND_KIND,
            actual=f"{target} is an OpDecorationGroup",
        )
        target.require_condition(
            target.symbol not in seen, "be unique", ANNOTATION_FORM, actual=f"{target} is listed twice"
        )
        seen.add(target.symbol)


@rule(Op.DecorationGroup)
def check_decoration_group_uses(group: InstructionView, context: RuleContext) -> None:
    for use in group.result.uses:
        imported = use.inst.imported_set
        if use.inst.op not in _GROUP_USER_OPS and not (imported and imported.is_non_semantic):
            message = f"{use} is a decoration group, which {use.inst.name} cannot refer to"
            context.report(use, OPERAND_KIND, message, related=[(group.result, f"{use} is defined here")])
