"""The registry of decoration rules.

An *applied decoration* is a decoration together with one target, named directly or through a decoration group.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, NoReturn

from ...model import MEMBER_DECORATE_OPS, Type
from ...support.diagnostics import Code, FixHint
from ..base_context import RuleAborted
from ..specification import report_as_warnings
from ..views import InstructionView, OperandView, RuleContext

DECORATION_TARGET = Code(
    "decoration-target",
    "A decoration is applied to an invalid target. Each decoration is defined only for particular kinds of id, types "
    "and storage classes.",
)


class AppliedDecoration(NamedTuple):
    target: OperandView
    member: int | None
    decoration: OperandView
    parameters: list[OperandView]

    @property
    def name(self) -> str:
        return str(self.decoration.value)

    @property
    def is_direct(self) -> bool:
        return self.target.inst is self.decoration.inst

    @property
    def subject(self) -> str:
        return str(self.target) if self.member is None else f"member {self.member} of {self.target}"

    @property
    def member_type(self) -> Type:
        members = self.target.declared_type.members
        if self.member is None or self.member >= len(members):
            raise RuleAborted
        return members[self.member]

    def fail(
        self, message: str, code: Code = DECORATION_TARGET, *, vuid: str | None = None, fix_hint: FixHint | None = None
    ) -> NoReturn:
        """Report `message` at the decoration, or at the target of a group decoration, and abort the rule."""
        context = self.target.context
        related = [(context.get_id(self.target.symbol), f"{self.target} is defined here")]
        if not self.is_direct:
            related.append((self.decoration, f"{self.name} is applied to the decoration group here"))
        site = self.decoration if self.is_direct else self.target
        context.report(site, code, message, related=related, vuid=vuid, fix_hint=fix_hint)
        raise RuleAborted

    def reject_or_warn(self, message: str, is_error: bool, *, vuid: str | None = None) -> None:
        """Like `fail` if `is_error`. Otherwise report a warning, and let the remaining rules run."""
        if is_error:
            self.fail(message, vuid=vuid)
        with report_as_warnings(self.target.context, f"VUID-{vuid}" if vuid else "SPIR-V, Decoration"):
            self.fail(message)

    def require_target(self, condition: object, targets: str, *, vuid: str | None = None) -> None:
        if not condition:
            self.fail(f"{self.name} cannot decorate {self.subject}: its target must be {targets}", vuid=vuid)


DecorationRule = Callable[[AppliedDecoration, RuleContext], None]


DECORATION_RULES: defaultdict[str, list[DecorationRule]] = defaultdict(list)


def decoration_rule(*names: str | Iterable[str]) -> Callable[[DecorationRule], DecorationRule]:
    """Register a rule for each application of the decorations `names`. It is skipped once an earlier rule fails."""

    def register(function: DecorationRule) -> DecorationRule:
        for name_group in names:
            for name in [name_group] if isinstance(name_group, str) else name_group:
                DECORATION_RULES[name].append(function)
        return function

    return register


def parse_annotation(annotation: InstructionView) -> AppliedDecoration:
    target, *operands = annotation.operands
    member = operands.pop(0).value if annotation.op in MEMBER_DECORATE_OPS else None
    return AppliedDecoration(target, member, operands[0], operands[1:])
