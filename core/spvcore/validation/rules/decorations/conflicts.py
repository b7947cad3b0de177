"""Rules against repeated and mutually exclusive decorations on one target."""

from ....grammar import Op
from ....grammar.names import Decoration
from ....model import DecorationInfo
from ...checks.applied_decorations import AppliedDecoration, parse_annotation
from ...checks.decorations import DECORATION_CONFLICT
from ...registry import rule
from ...specification import report_violation
from ...views import DiagnosticSite, InstructionView, RuleContext

_REPEATABLE = (Decoration.UserSemantic, Decoration.FuncParamAttr)
_EXCLUSIVE = (
    (Decoration.Block, Decoration.BufferBlock),
    (Decoration.RowMajor, Decoration.ColMajor),
    (Decoration.Offset, Decoration.OffsetIdEXT),
    (Decoration.Restrict, Decoration.Aliased),
    (Decoration.RestrictPointer, Decoration.AliasedPointer),
    (Decoration.FPFastMathMode, Decoration.NoContraction),
)
_EXCLUDED_BY = {name: other for pair in _EXCLUSIVE for name, other in (pair, pair[::-1])}
_EXCLUSIVE_IN_SHADERS = {
    name: [other for other in names if other != name]
    for names in (
        (Decoration.Flat, Decoration.NoPerspective),
        (Decoration.Patch, Decoration.Centroid, Decoration.Sample),
    )
    for name in names
}
"""spirv-val accepts any combination of these."""


@rule(Op.Decorate, Op.MemberDecorate)
def check_interpolation_is_unambiguous(annotation: InstructionView, context: RuleContext) -> None:
    applied = parse_annotation(annotation)
    target, member = applied.target, applied.member
    for name in _EXCLUSIVE_IN_SHADERS.get(applied.name, ()):
        other = target.has_decoration(name, member) and target.decorations.get(name, member)
        if other and context.get_view(other.instruction).is_before(annotation):
            message = f"{applied.name} and {name} must not both decorate {applied.subject}"
            related = [(other, f"{name} is applied here")]
            report_violation(context, applied.decoration, message, "SPIR-V 2.16.2", related=related)


@rule(Op.Decorate, Op.MemberDecorate, Op.MemberDecorateIdEXT)
def check_decoration_conflicts(annotation: InstructionView, context: RuleContext) -> None:
    applied = parse_annotation(annotation)
    target, excluded_name = applied.target, _EXCLUDED_BY.get(applied.name, "")
    if applied.name in _REPEATABLE or not (
        target.has_repeated_decoration or target.has_decoration(excluded_name, applied.member)
    ):
        return
    for name in (applied.name, excluded_name):
        other = target.decorations.get(name, applied.member)
        if other and _is_applied_earlier(other, annotation, applied):
            related: list[tuple[DiagnosticSite, str]] = [
                (other, f"{name} is applied here"),
                (context.get_id(applied.target.symbol), f"{applied.target} is defined here"),
            ]
            excluded = "" if name == applied.name else f", which excludes {applied.name}"
            message = f"{applied.subject[:1].upper()}{applied.subject[1:]} already has {name}{excluded}"
            context.report(applied.decoration, DECORATION_CONFLICT, message, related=related)
            return


def _is_applied_earlier(other: DecorationInfo, annotation: InstructionView, applied: AppliedDecoration) -> bool:
    """Return whether `other` is applied directly, before `annotation`. A decoration from a group may be repeated."""
    other_annotation = annotation.context.get_view(other.instruction)
    return other_annotation.is_before(annotation) and other_annotation.operands[0].symbol is applied.target.symbol
