"""Debug instructions: OpMemberName, OpLine and OpSourceContinued."""

from ...grammar import Op
from ..checks.section_order import LAYOUT_ORDER
from ..codes import OPERAND_KIND, OPERAND_VALUE
from ..registry import rule
from ..views import InstructionView, RuleContext


@rule(Op.MemberName)
def check_member_name_index(inst: InstructionView, _: RuleContext) -> None:
    """Type must be a struct type, and Member the index of one of its members."""
    struct, member = inst.operands[:2]
    struct.require_condition(struct.is_type and struct.declared_type.is_struct, "be a struct type", OPERAND_KIND)
    member_count = len(struct.declared_type.members)
    if member.value >= member_count:
        requirement = f"be less than {member_count}, the member count of {struct}"
        member.require_condition(
            False, requirement, OPERAND_VALUE, related=[(struct.definition, f"{struct} is defined here")]
        )


@rule(Op.Line)
def check_line_file(inst: InstructionView, _: RuleContext) -> None:
    file = inst.operands[0]
    file.require_condition(file.info.op == Op.String, "be an OpString", OPERAND_KIND)


@rule(Op.SourceContinued)
def check_source_continued_position(inst: InstructionView, _: RuleContext) -> None:
    previous = inst.previous
    if not (previous and (previous.op in (Op.Source, Op.SourceContinued) or previous.is_malformed)):
        inst.fail(LAYOUT_ORDER, "OpSourceContinued must immediately follow an OpSource or another OpSourceContinued")
