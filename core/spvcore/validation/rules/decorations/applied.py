"""Runs the decoration rules on each target of an annotation instruction, expanding decoration groups."""

from collections.abc import Iterator

from ....grammar import Op
from ....model import DECORATE_OPS, GROUP_DECORATE_OPS
from ...checks.applied_decorations import DECORATION_RULES, AppliedDecoration, parse_annotation
from ...registry import rule
from ...views import InstructionView, RuleContext


def _iter_applications(annotation: InstructionView) -> Iterator[AppliedDecoration]:
    if annotation.op in DECORATE_OPS:
        if annotation.operands[0].info.op != Op.DecorationGroup:
            yield parse_annotation(annotation)
        return
    group, *targets = annotation.operands
    for applied in map(parse_annotation, group.get_annotations(Op.Decorate) if group.op == Op.DecorationGroup else ()):
        if annotation.op == Op.GroupDecorate:
            yield from (applied._replace(target=target) for target in targets)
        else:
            pairs = zip(targets[::2], targets[1::2], strict=True)
            yield from (applied._replace(target=struct, member=member.value) for struct, member in pairs)


@rule(DECORATE_OPS - {Op.DecorateString, Op.MemberDecorateString}, GROUP_DECORATE_OPS)
def check_applied_decorations(annotation: InstructionView, context: RuleContext) -> None:
    for applied in _iter_applications(annotation):
        with context.isolate_failure():
            for check in DECORATION_RULES.get(applied.name, ()):
                check(applied, context)
